"""Trains a sweep's trials on a Ray cluster, whose machines need not share a disk.

A task gets a run's files, trains for a time slice in its own folder, and returns the files. A
resumed run equals an unbroken one, so results do not depend on where the slices end, and a lost
machine or Ctrl-C costs at most one slice of each trial.
"""

import contextlib
import logging
import shutil
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import ray

from inarow.errors import InputError, notify
from inarow.inputs import plugins
from inarow.interrupts import Interrupted
from inarow.outputs import write_atomically
from inarow.storage.checkpoint import own_code
from inarow.storage.labels import opponents_in
from inarow.storage.run import Run
from inarow.sweeps.plan import Trial, attempt, gpus_hidden

SLICE_SECONDS = 120.0
#: How often Ray repeats a slice whose worker or machine died.
RETRIES = 3

#: Contents by relative path. None stands for a file that the sweep has and training never reads.
Files: TypeAlias = dict[str, bytes | None]
_NEVER_READ = ("events.out.tfevents.", "step-")


def run_on_ray(
    trials: list[Trial], address: str, cpus: float | None, gpus: float, workers: int | None
) -> Generator[Trial, None, None]:
    """Yield each trial as it ends. By default, a trial reserves a CPU for each of its threads."""
    waiting, running = trials[::-1], dict[Any, Trial]()
    with _connected(address, trials):
        # A process keeps the first GPU that it used, so with GPUs each slice gets a new one.
        task = ray.remote(max_retries=RETRIES, max_calls=1 if gpus else 0)(_train_slice)
        try:
            while waiting or running:
                while waiting and len(running) < (workers or len(trials)):
                    trial = waiting.pop()
                    needs = {"CPU": cpus or trial.config["threads"], "GPU": gpus}
                    _warn_if_no_node_has(needs)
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


@contextlib.contextmanager
def _runtime_env(trials: list[Trial]) -> Iterator[dict[str, Any]]:
    """Ships what the configs' own code, or the caller, imports from the working folder."""
    for config in (trial.config for trial in trials):
        players = *opponents_in(config), *config["eval"]["against"]
        for text in *own_code(config["learner"]).values(), *players:
            if (prefix := text.partition(":")[0] + ":") in (plugins.PREFIX, "text:"):
                plugins.import_named(text, prefix)
    with tempfile.TemporaryDirectory() as shipped:
        for path in _imported_from(Path.cwd()):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, Path(shipped, path.name))
        yield {"working_dir": shipped} if any(Path(shipped).iterdir()) else {}


def _imported_from(folder: Path) -> set[Path]:
    """The modules and packages in `folder`, be there an `__init__.py` or not."""
    found = set()
    for name, module in sys.modules.copy().items():
        if module and (file := vars(module).get("__file__")):
            top = name.partition(".")[0]
            found |= {folder / top, folder / f"{top}.py"} & {Path(file), *Path(file).parents}
    return found - {folder / "inarow"}


@contextlib.contextmanager
def _connected(address: str, trials: list[Trial]) -> Iterator[None]:
    if ray.is_initialized():  # the caller's own connection stays theirs, with its `runtime_env`
        yield
        return
    if address != "auto":
        _check_reachable(address)
    try:
        with _runtime_env(trials) as modules:
            ray.init(address, runtime_env=modules, log_to_driver=False, logging_level=logging.ERROR)
    except RuntimeError as error:
        raise InputError(
            f"Cannot join the Ray cluster at {address}. Every machine needs the same Ray, and the "
            f"same Python down to its patch version. Ray says: {error}"
        ) from None
    try:
        yield
    finally:
        ray.shutdown()


def _check_reachable(address: str) -> None:
    """Ray itself would keep trying for minutes."""
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise InputError(f"{address!r} is not a Ray address. Write HOST:PORT, or auto.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"No Ray cluster answers at {address}: {error}.") from None


def _warn_if_no_node_has(needs: dict[str, float]) -> None:
    offers = (node["Resources"] for node in ray.nodes() if node["Alive"])
    if not any(all(offer.get(kind, 0) >= need for kind, need in needs.items()) for offer in offers):
        wanted = " and ".join(f"{need:g} {kind}" for kind, need in needs.items() if need)
        notify(f"No node has {wanted}. Waiting for one to join.")
