"""The training loop that every learner shares."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeAlias

import torch  # noqa: F401 (loaded first, so that its threads are set for any learner)

from inarow.errors import InputError, require_extra
from inarow.evaluation.metrics import Row
from inarow.interrupts import Interrupted, Interrupts
from inarow.kernels.clock import compiling_seconds, working_seconds
from inarow.storage.checkpoint import permission_for
from inarow.storage.config import Config
from inarow.storage.config_loading import ConfigLike, Overrides, load_config, read_overrides
from inarow.storage.ignored_keys import notify_of_ignored_keys
from inarow.storage.run import Run, default_name, is_run
from inarow.threads import thread_count, using_threads
from inarow.training.memory import memory_advice
from inarow.training.recording.advice import advice
from inarow.training.recording.monitor import Monitor
from inarow.training.recording.recorder import Recorder
from inarow.training.recording.saves import CHANGEABLE_ON_RESUME, Save, last_save
from inarow.training.result import TrainingResult
from inarow.training.rounds import LostRoundError
from inarow.training.trainer import Trainer

#: Called after each round with the steps played, the steps to play, and the latest metrics.
Progress: TypeAlias = Callable[[int, int, Row], None]


def train(
    config: ConfigLike = "3x3",
    overrides: Overrides = (),
    *,
    out: str | Path | None = None,
    address: str | None = None,
    progress: Progress | None = None,
) -> TrainingResult:
    """Train a learner in a new run folder.

    Ctrl-C and SIGTERM save the run and then raise a `KeyboardInterrupt`; `resume` continues it.

    Args:
        config: A preset's name, a YAML file, or a mapping of the same keys.
        overrides: Text such as `seed=1` or `learner.hidden=[64,64]`, or a mapping such as
            `{"seed": 1, "learner.hidden": [64, 64]}`.
        out: An empty or new folder. By default, a new one under `runs/`.
        address: Of a Ray cluster, as `HOST:PORT` or `auto`. The games are then played there, to
            the same weights.
        progress: Called after each round with the steps played, the steps to play, and the
            latest metrics.
    """
    checked, interrupts = load_config(config, overrides), Interrupts()
    notify_of_ignored_keys(checked)
    session = _Session(checked, interrupts)  # before any folder, as it may refuse the config
    with session.at_work(address):
        run = Run(Path(out) if out is not None else _new_folder(checked))
        with interrupts.listening(), run.locked():
            with interrupts.held():
                run.create(checked.plain())
            return session.run(run, progress)


def resume(
    folder: str | Path | TrainingResult,
    overrides: Overrides = (),
    *,
    address: str | None = None,
    progress: Progress | None = None,
) -> TrainingResult:
    """Continue a run from its last save, to the same end as if it had never stopped.

    `overrides` may change `steps`, `threads`, `learner.device` and `learner.memory_mb`.
    """
    run = Run(folder.path if isinstance(folder, TrainingResult) else Path(folder))
    overrides = read_overrides(overrides)
    if not (is_run(run.path) or run.resume_file.is_file()):
        raise InputError(f"{folder} is not a run folder, so there is nothing to resume.")
    if not (run.path / "config.yaml").is_file():
        raise InputError(
            f"{run.path / 'config.yaml'} is missing. To write it again, take the `config` that "
            f"this prints: inarow info {run.last} --json"
        )
    for key in overrides:
        if key not in CHANGEABLE_ON_RESUME:
            allowed = ", ".join(CHANGEABLE_ON_RESUME)
            raise InputError(f"A resumed run cannot change {key!r}, only {allowed}.")
    interrupts = Interrupts()
    with interrupts.listening(), run.locked():
        stored = run.read_config(tell=True)
        config = load_config(stored, overrides)
        save = last_save(run, config)
        session = _Session(config, interrupts, save)
        with session.at_work(address):
            if save:
                with memory_advice(config, "saving or loading"):
                    session.trainer.load_state(save.trainer, save.arrays(run))
            run.last.parent.mkdir(exist_ok=True)
            if overrides:  # `threads` is for this machine, and a sweep knows the run by the rest
                run.write_config(config.plain() | {"threads": stored.get("threads")})
            return session.run(run, progress)


class _Session:
    """One process's part of a run."""

    def __init__(self, config: Config, interrupts: Interrupts, save: Save | None = None) -> None:
        started, self._compiled_before = working_seconds(), compiling_seconds()
        self._config, self._interrupts, self._save = config, interrupts, save
        with using_threads(1):  # Ctrl-C could not stop another thread while it compiles
            self._monitor = Monitor(config)
            with memory_advice(config, "training"):
                self.trainer = Trainer(config, save.checkpoint if save else None)
                _warm_up(config)
        self._loading_seconds = working_seconds() - started

    @contextmanager
    def at_work(self, address: str | None) -> Iterator[None]:
        """With the run's threads, and on the cluster at `address`, if there is one."""
        trainer, wanted = self.trainer, self._config.threads
        is_safe = trainer.learner.is_thread_safe
        own, in_torch = (thread_count(wanted), 1) if is_safe else (1, wanted or 1)
        trainer.threads, self._is_on_a_cluster = own * in_torch, address is not None
        with ExitStack() as entered:
            if address is not None:
                _check_fit_for_a_cluster(trainer)
                from inarow.training import cluster

                entered.enter_context(cluster.connected(address, [self._config.plain()]))
                trainer.venue = partial(cluster.on_ray, torch_threads=in_torch)
            entered.enter_context(using_threads(own, in_torch))
            yield

    def run(self, run: Run, progress: Progress | None) -> TrainingResult:
        trainer = self.trainer
        run.write_versions()
        with closing(Recorder(run, trainer, self._monitor, self._save)) as recorder:
            try:
                self._loop(recorder, progress)
            except Interrupted as stop:
                with suppress(Interrupted), self._interrupts.held():
                    recorder.save()
                stop.saved_in = run.path
                raise
            except LostRoundError:
                with self._interrupts.held():
                    recorder.save()
                raise
        last = recorder.history[-1]
        best = recorder.best or last
        return TrainingResult(
            path=run.path,
            checkpoint=run.best,
            best=best,
            last=last,
            warm_up_seconds=self._loading_seconds + compiling_seconds() - self._compiled_before,
            knowledge=trainer.knowledge,
            help=trainer.help,
            init=self._config.init,
            advice=advice(self._config, run, best, last),
            own_code=permission_for(dict(self._config.learner)),
            parent=vars(trainer.parent) if trainer.parent else None,
        )

    def _loop(self, recorder: Recorder, progress: Progress | None) -> None:
        trainer, config = self.trainer, self._config
        while True:
            if not self._is_over(recorder):
                with memory_advice(config, "training"):
                    trainer.let_learner_review()
            if recorder.is_due:
                with memory_advice(config, "evaluating"):
                    row = recorder.evaluate()
                with self._interrupts.held(), memory_advice(config, "saving or loading"):
                    recorder.record(row)
            if progress:
                progress(trainer.step, config.steps, recorder.history[-1])
            if self._is_over(recorder):
                return
            with memory_advice(config, "updating the opponents"):
                trainer.update_opponents()
            # On a cluster the games change nothing here, and may wait long for a machine.
            played = trainer.play_round() if self._is_on_a_cluster else None
            with self._interrupts.held(), memory_advice(config, "training"):
                trainer.learn_from(played or trainer.play_round())

    def _is_over(self, recorder: Recorder) -> bool:
        return self.trainer.finished or recorder.stopped_by_proof


def _warm_up(config: Config) -> None:
    """Train a throwaway learner a little, so that a faulty one fails before it has a folder."""
    narrow = config.exploiter.model_copy(update={"width": 64})
    small = {"parallel_games": 16, "exploiter": narrow, "init": None}
    # With more steps than it takes, so that its schedules stay within their range.
    trainer = Trainer(config.model_copy(update=small | {"steps": 10**6}))
    trainer.advance()
    if trainer.learner.found_rules:  # in its first round it had none to search
        trainer.advance()


def _check_fit_for_a_cluster(trainer: Trainer) -> None:
    require_extra("ray", "ray")
    if trainer.learner.games_per_shard is None:
        raise InputError(
            f"{trainer.config.learner.name} plays each round whole, so it cannot use --address. "
            "That takes a neural learner on the CPU, or one of your own with `games_per_shard`."
        )
    if unsafe := trainer.unsafe_opponents:
        raise InputError(
            f"The opponent {unsafe[0]} may depend on what it was asked before, so copies of it "
            "cannot play on a cluster. Leave out --address, or that opponent."
        )


def _new_folder(config: Config) -> Path:
    name = default_name(config.game.name, config.learner.name, config.seed)
    for number in itertools.count(1):
        folder = Path("runs", name if number == 1 else f"{name}-{number}")
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            break
    return folder
