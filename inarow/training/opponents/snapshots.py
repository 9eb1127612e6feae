"""Frozen copies of the learner's past, to train against."""

from collections import deque
from typing import Any

import numpy as np

from inarow.agents.catalog import build_learner
from inarow.agents.learners.base import GreedyPlayer, Learner
from inarow.agents.named_arrays import Arrays, nested, numbered
from inarow.errors import InputError
from inarow.storage.config import Config
from inarow.storage.player_text import SNAPSHOTS


class Snapshots:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._players: deque[GreedyPlayer] = deque(maxlen=config.snapshots.keep)

    def add(self, weights: Arrays) -> None:
        self._players.append(GreedyPlayer(frozen_copy(self._config, weights)))

    def draw(self, rng: np.random.Generator) -> GreedyPlayer:
        return self._players[rng.integers(len(self._players))]

    def state(self) -> Arrays:
        state: Arrays = {}
        for number, player in enumerate(self._players):
            state |= nested(f"{SNAPSHOTS}/{number}", player.learner.weights())
        return state

    def load_state(self, state: Arrays) -> None:
        """`state` may hold other arrays too."""
        for weights in numbered(SNAPSHOTS, state):
            self.add(weights)

    def check_room(self, learner: Learner[Any]) -> None:
        """A learner, its next copy and the copies that stay all count against its cap, if any."""
        if not (memory_mb := getattr(learner.settings, "memory_mb", None)):
            return
        copies = [*(player.learner for player in self._players), learner]
        kept = copies[-self._config.snapshots.keep :]
        if sum(map(_bytes_in, [learner, *kept])) > memory_mb * 2**20:
            raise InputError(
                f"The learner and {len(kept):,} snapshots do not fit in its {memory_mb} MB. Resume "
                "with a larger learner.memory_mb, or start again with a lower snapshots.keep."
            )


def frozen_copy(config: Config, weights: Arrays, **settings: Any) -> Learner[Any]:
    """A learner that shares nothing with the one whose `weights` these are."""
    frozen = build_learner(config.game, config.learner.model_copy(update=settings), seed=0)
    frozen.load_weights({name: array.copy() for name, array in weights.items()})
    return frozen


def _bytes_in(learner: Learner[Any]) -> int:
    arrays = [*learner.weights().values(), *learner.training_state().values()]
    return sum(array.nbytes for array in arrays)
