"""Frozen copies of the learner's past, to train against."""

from collections import deque
from typing import Any

import numpy as np

from inarow.agents.catalog import build_learner
from inarow.agents.learners.base import Arrays, GreedyPlayer, Learner, nested, unnested
from inarow.storage.config import Config


class Snapshots:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._players: deque[GreedyPlayer] = deque(maxlen=config.snapshots.keep)

    def add(self, weights: Arrays) -> None:
        frozen: Learner[Any] = build_learner(self._config.game, self._config.learner, seed=0)
        frozen.load_weights({name: array.copy() for name, array in weights.items()})
        self._players.append(GreedyPlayer(frozen))

    def draw(self, rng: np.random.Generator) -> GreedyPlayer:
        return self._players[rng.integers(len(self._players))]

    def state(self) -> Arrays:
        state: Arrays = {"count": np.array(len(self._players))}
        for number, player in enumerate(self._players):
            state |= nested(str(number), player.learner.weights())
        return state

    def load_state(self, state: Arrays) -> None:
        for number in range(state["count"]):
            self.add(unnested(str(number), state))
