"""Joins a Ray cluster, and plays the shards of a run's rounds on it."""

import contextlib
import logging
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import ray

from inarow.errors import InputError, notify
from inarow.inputs import plugins
from inarow.storage.checkpoint import own_code
from inarow.storage.labels import opponents_in
from inarow.threads import using_threads
from inarow.training.rounds import LostRoundError, PlayedShard, RoundPlan, Shard

#: How often Ray repeats a task whose worker or machine died.
RETRIES = 3


def on_ray(plan: RoundPlan, shards: Sequence[Shard], torch_threads: int) -> list[PlayedShard]:
    """The plan, with the learner in it, goes once to each machine. A task plays one shard."""
    warn_if_no_node_has({"CPU": torch_threads})
    try:
        sent, task = ray.put(plan), _play.options(num_cpus=torch_threads)
    except TypeError as error:
        raise InputError(f"To play on a cluster, a learner must be picklable: {error}") from None
    try:
        return ray.get([task.remote(sent, shard, torch_threads) for shard in shards])
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error  # as it would have been raised here
    except ray.exceptions.RayError as error:
        raise LostRoundError(
            f"The cluster failed to play a round, so the run stops. {error}"
        ) from None


@ray.remote(max_retries=RETRIES)
def _play(plan: RoundPlan, shard: Shard, torch_threads: int) -> PlayedShard:
    with using_threads(1, torch_threads):
        return plan.play(shard)


@contextlib.contextmanager
def connected(address: str, configs: Iterable[dict[str, Any]]) -> Iterator[None]:
    """For training by these `configs`, as plain data."""
    if ray.is_initialized():  # the caller's own connection stays theirs, with its `runtime_env`
        yield
        return
    if address != "auto":
        _check_reachable(address)
    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        with _runtime_env(configs) as modules:
            ray.init(address, runtime_env=modules, log_to_driver=False, logging_level=logging.ERROR)
    except RuntimeError as error:
        raise InputError(
            f"Cannot join the Ray cluster at {address}. Every machine needs the same Ray, and the "
            f"same Python down to its patch version. Ray says: {error}"
        ) from None
    try:
        if signal.getsignal(signal.SIGTERM) is not on_sigterm:  # Ray's own exits, with no save
            signal.signal(signal.SIGTERM, on_sigterm)
        yield
    finally:
        ray.shutdown()


def warn_if_no_node_has(needs: dict[str, float]) -> None:
    offers = (node["Resources"] for node in ray.nodes() if node["Alive"])
    if not any(all(offer.get(kind, 0) >= need for kind, need in needs.items()) for offer in offers):
        wanted = " and ".join(f"{need:g} {kind}" for kind, need in needs.items() if need)
        notify(f"No node has {wanted}. Waiting for one to join.")


@contextlib.contextmanager
def _runtime_env(configs: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Ships what the configs' own code, or the caller, imports from the working folder."""
    for config in configs:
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


def _check_reachable(address: str) -> None:
    """Ray itself would keep trying for minutes."""
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise InputError(f"{address!r} is not a Ray address. Write HOST:PORT, or auto.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"No Ray cluster answers at {address}: {error}.") from None
