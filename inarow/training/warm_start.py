"""Starts a new run from another's weights."""

from typing import Any

from inarow.agents.learners.base import Learner
from inarow.errors import InputError
from inarow.loading.source import resolve
from inarow.storage.checkpoint import Checkpoint


def warm_start(learner: Learner[Any], source: str) -> Checkpoint:
    """Give `learner` the weights of the checkpoint `source`. This imports none of its code."""
    try:
        if not (parent := resolve(source).checkpoint):
            raise InputError(f"{source!r} is not a checkpoint or a run.")
        weights = parent.weights()
    except InputError as error:
        raise InputError(f"In 'init': {error}") from None
    try:
        learner.warm_start(weights, parent.game.shape)
    except (KeyError, RuntimeError, ValueError) as error:
        reason = error if isinstance(error, InputError) else "Its weights do not fit this learner."
        raise InputError(f"In 'init': {source} has {_make_up(parent)}. {reason}") from None
    return parent


def _make_up(parent: Checkpoint) -> str:
    section = parent.config.get("learner", {})
    keys = [key for key in ("name", "network", "hidden") if key in section]
    return ", ".join([f"game={parent.game}", *(f"learner.{key}={section[key]}" for key in keys)])
