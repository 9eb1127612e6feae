"""Starts a new run from another's weights."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from inarow.agents.learners.base import Learner
from inarow.agents.named_arrays import Arrays
from inarow.errors import InputError, notify
from inarow.loading.source import UnknownPlayerError, pretrained_names, resolve
from inarow.storage.checkpoint import Checkpoint
from inarow.storage.files import description_in

#: The `knowledge` of a run whose first weights were trained elsewhere, on who knows what.
OUTSIDE_WEIGHTS = "outside-weights"


def warm_start(learner: Learner[Any], source: str) -> Checkpoint | None:
    """Give `learner` the weights in `source`. This imports none of its code.

    Returns the checkpoint that they came from, or None for a plain state dict.
    """
    try:
        parent = _checkpoint(source)
        weights = parent.weights() if parent else _state_dict(source)
    except InputError as error:
        raise InputError(f"In 'init': {error}") from None
    try:
        learner.warm_start(weights, parent.game.shape if parent else learner.shape)
    except (KeyError, RuntimeError, ValueError) as error:
        reason = error if isinstance(error, InputError) else "Its weights do not fit this learner."
        holds = _make_up(parent) if parent else "a plain state dict"
        raise InputError(f"In 'init': {source} has {holds}. {reason}") from None
    if not parent:
        numbers = sum(array.size for array in weights.values())
        notify(
            f"Loaded {len(weights)} tensors, {numbers:,} numbers, from {source}. They may hold "
            f"anything, so the run's knowledge includes {OUTSIDE_WEIGHTS}."
        )
    return parent


def _checkpoint(source: str) -> Checkpoint | None:
    if os.path.isfile(source) and not description_in(Path(source)):
        return None
    with suppress(UnknownPlayerError):  # which suggests players that have no weights
        if parent := resolve(source).checkpoint:
            return parent
    raise InputError(
        f"{source!r} is not a checkpoint, a run, a safetensors file or one of "
        f"{', '.join(pretrained_names())}."
    )


def _state_dict(file: str) -> Arrays:
    from safetensors.torch import load_file  # numpy has no bfloat16

    return {name: tensor.double().numpy() for name, tensor in load_file(file).items()}


def _make_up(parent: Checkpoint) -> str:
    section = parent.config.get("learner", {})
    keys = [key for key in ("name", "network", "hidden") if key in section]
    return ", ".join([f"game={parent.game}", *(f"learner.{key}={section[key]}" for key in keys)])
