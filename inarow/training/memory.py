"""Turns running out of memory into advice."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from inarow.errors import InputError
from inarow.inputs.settings import flattened
from inarow.storage.config import Config

#: For each part of a run, the settings that decide how much memory it takes.
_SETTINGS = {
    "training": (
        "learner.memory_mb",
        "learner.hidden",
        "learner.batch_size",
        "parallel_games",
    ),
    "updating the opponents": ("exploiter.width", "exploiter.final_width", "snapshots.keep"),
    "evaluating": ("eval.audit_positions", "eval.accuracy_positions", "eval.games"),
    "saving or loading": ("learner.memory_mb", "snapshots.keep"),
}


@contextmanager
def memory_advice(config: Config, doing: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # On the CPU, torch has no class for this error.
        exhausted = isinstance(error, MemoryError | torch.OutOfMemoryError)
        if not (exhausted or "DefaultCPUAllocator" in str(error)):
            raise
        values = dict(flattened(config.plain()))
        named = ", ".join(f"{key}={values[key]}" for key in _SETTINGS[doing] if values.get(key))
        raise InputError(f"Out of memory while {doing}. Lower one of: {named}.") from None
