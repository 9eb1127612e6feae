"""Trains a sweep's trials on a Ray cluster, whose machines need not share a disk.

A task gets a run's files, trains for a time slice in its own folder, and returns the files. A
resumed run equals an unbroken one, so results do not depend on where the slices end, and a lost
machine or Ctrl-C costs at most one slice of each trial.
"""

import contextlib
import signal
import tempfile
import time
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import ray

from inarow.errors import InputError
from inarow.interrupts import Interrupted
from inarow.outputs import write_atomically
from inarow.storage.run import Run
from inarow.sweeps.plan import Trial, attempt, gpus_hidden
from inarow.training.cluster import RETRIES, connected, warn_if_no_node_has

SLICE_SECONDS = 120.0

#: Contents by relative path. None stands for a file that the sweep has and training never reads.
Files: TypeAlias = dict[str, bytes | None]
_NEVER_READ = ("events.out.tfevents.", "step-")


def run_on_ray(
    trials: list[Trial], address: str, cpus: float | None, gpus: float, workers: int | None
) -> Generator[Trial, None, None]:
    """Yield each trial as it ends. By default, a trial reserves one CPU, or its `threads`."""
    waiting, running = trials[::-1], dict[Any, Trial]()
    with connected(address, [trial.config for trial in trials]):
        # A process keeps the first GPU that it used, so with GPUs each slice gets a new one.
        task = ray.remote(max_retries=RETRIES, max_calls=1 if gpus else 0)(_train_slice)
        try:
            while waiting or running:
                while waiting and len(running) < (workers or len(trials)):
                    trial = waiting.pop()
                    needs = {"CPU": cpus or trial.config["threads"] or 1, "GPU": gpus}
                    warn_if_no_node_has(needs)
                    # Ray leaves GPUs in sight of a task that reserved none.
                    hidden = {"env_vars": {} if gpus else gpus_hidden([trial])}
                    sized = task.options(num_cpus=needs["CPU"], num_gpus=gpus, runtime_env=hidden)
                    time_slice = sized.remote(trial.config, _read(trial.path), SLICE_SECONDS)
                    running[time_slice] = trial
                [time_slice], _ = ray.wait(list(running))
                trial = _outcome(time_slice, running.pop(time_slice))
                if trial.error or trial.finished:
                    yield trial
                else:
                    waiting.append(trial)
        finally:
            for time_slice in running:
                ray.cancel(time_slice, force=True)


def _train_slice(config: dict[str, Any], files: Files, seconds: float) -> tuple[Files, str | None]:
    """Runs on the cluster. Returns the run's files, and why it failed, if it did."""
    started: list[float] = []

    def stop_in_time(*_: object) -> None:
        if not started:  # the first call comes before any training
            started.append(time.monotonic())
        elif time.monotonic() > started[0] + seconds:
            raise Interrupted(signal.SIGTERM)  # the loop saves, as for the signal itself

    error = None
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder)
        for name, content in files.items():
            (run / name).parent.mkdir(exist_ok=True)
            (run / name).write_bytes(content or b"")
        with contextlib.suppress(Interrupted):
            error = attempt(Trial(run, config), stop_in_time)
        return {name: file.read_bytes() or None for name, file in _listing(run).items()}, error


def _outcome(time_slice: Any, trial: Trial) -> Trial:
    try:
        files, error = ray.get(time_slice)
        if files:
            _bring_back(files, Run(trial.path))
    except (ray.exceptions.RayError, InputError) as failure:
        error = str(failure)
    return replace(trial, error=error)


def _bring_back(files: Files, run: Run) -> None:
    """Make the folder match `files`, ending as training does with those that mark a whole save."""
    paths = {run.path / name: content for name, content in files.items()}
    with run.locked():
        run.last.parent.mkdir(exist_ok=True)
        for path in sorted(paths, key=lambda path: (path == run.resume_file, path == run.last)):
            if (content := paths[path]) is not None:
                write_atomically(path, content)
        for old in set(run.checkpoints()) - set(paths):
            with contextlib.suppress(PermissionError):  # on Windows, while it is being read
                old.unlink()


def _listing(folder: Path) -> dict[str, Path]:
    files = (file for file in folder.rglob("[!.]*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file for file in files}


def _read(folder: Path) -> Files:
    return {
        name: None if file.name.startswith(_NEVER_READ) else file.read_bytes()
        for name, file in _listing(folder).items()
    }
