"""The training loop that every learner shares."""

import itertools
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

import torch

from inarow.errors import InputError
from inarow.storage.config import Config
from inarow.storage.config_loading import ConfigLike, Overrides, load_config, read_overrides
from inarow.storage.run import Run, is_run
from inarow.training.interrupts import Interrupted, Interrupts
from inarow.training.monitor import Monitor, Row, best_row
from inarow.training.recorder import Recorder
from inarow.training.result import TrainingResult
from inarow.training.trainer import Trainer

#: Called after each round with the steps played, the steps to play, and the latest metrics.
Progress: TypeAlias = Callable[[int, int, Row], None]

_CHANGEABLE_ON_RESUME = ("steps", "learner.device", "learner.memory_mb")


def train(
    config: ConfigLike = "3x3",
    overrides: Overrides = (),
    *,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> TrainingResult:
    """Train a learner in a new run folder.

    Ctrl-C and SIGTERM save the run and then raise a `KeyboardInterrupt`; `resume` continues it.

    Args:
        config: A preset's name, a YAML file, or a mapping of the same keys.
        overrides: Text such as `seed=1` or `learner.hidden=[64,64]`, or a mapping such as
            `{"seed": 1, "learner.hidden": [64, 64]}`.
        out: An empty or new folder. By default, a new one under `runs/`.
        progress: Called after each round with the steps played, the steps to play, and the
            latest metrics.
    """
    checked = load_config(config, overrides)
    with _threads(checked.threads):
        session = _Session(checked)  # before any folder exists, as it may refuse the config
        run = Run(Path(out) if out is not None else _new_folder(checked))
        with run.locked():
            run.create(checked.plain())
            return session.run(run, progress)


def resume(
    folder: str | Path, overrides: Overrides = (), *, progress: Progress | None = None
) -> TrainingResult:
    """Continue a run from its last save, to the same end as if it had never stopped.

    `overrides` may change `steps`, `learner.device` and `learner.memory_mb`.
    """
    run, overrides = Run(Path(folder)), read_overrides(overrides)
    if not is_run(run.path):
        raise InputError(f"{folder} is not a run folder, so there is nothing to resume.")
    for key in overrides:
        if key not in _CHANGEABLE_ON_RESUME:
            allowed = ", ".join(_CHANGEABLE_ON_RESUME)
            raise InputError(f"A resumed run cannot change {key!r}, only {allowed}.")
    with run.locked():
        config = load_config(run.config, overrides)
        with _threads(config.threads):
            session = _Session(config)
            if overrides:
                run.write_config(config.plain())
            return session.run(run, progress)


class _Session:
    """One process's part of a run."""

    def __init__(self, config: Config) -> None:
        started = time.perf_counter()
        self._monitor = Monitor(config)
        _warm_up(config)
        self._trainer = Trainer(config)
        self._interrupts = Interrupts()
        self._warm_up_seconds = time.perf_counter() - started

    def run(self, run: Run, progress: Progress | None) -> TrainingResult:
        recorder = Recorder(run, self._trainer, self._monitor)
        with closing(recorder), self._interrupts.listening():
            try:
                self._loop(recorder, progress)
            except Interrupted as stop:
                with suppress(Interrupted), self._interrupts.held():
                    recorder.save()
                stop.saved_in = run.path
                raise
        history, trainer = recorder.history, self._trainer
        return TrainingResult(
            path=run.path,
            checkpoint=run.best,
            best=best_row(history),
            last=history[-1],
            warm_up_seconds=self._warm_up_seconds,
            knowledge=trainer.knowledge,
            help=trainer.help,
        )

    def _loop(self, recorder: Recorder, progress: Progress | None) -> None:
        trainer = self._trainer
        while True:
            if recorder.is_due:
                row = recorder.evaluate()
                with self._interrupts.held():
                    recorder.record(row)
            if progress:
                progress(trainer.step, trainer.config.steps, recorder.history[-1])
            if trainer.finished or recorder.stopped_by_proof:
                return
            trainer.prepare()
            with self._interrupts.held():
                trainer.train_round()


def _warm_up(config: Config) -> None:
    """Train a throwaway learner for one small round, so that compiling is not timed as training."""
    narrow = config.exploiter.model_copy(update={"width": 64})
    trainer = Trainer(config.model_copy(update={"parallel_games": 16, "exploiter": narrow}))
    trainer.prepare()
    trainer.train_round()


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _new_folder(config: Config) -> Path:
    name = re.sub(r"[^\w+]+", "-", f"{config.game!s:.60}-{config.learner.name}-seed{config.seed}")
    for number in itertools.count(1):
        folder = Path("runs", name if number == 1 else f"{name}-{number}")
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            break
    return folder
