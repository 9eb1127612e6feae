"""The player that picks any legal move."""

import numpy as np

from inarow.envs.arrays import Actions, Masks, Observations
from inarow.envs.player import random_legal_moves


class RandomPlayer:
    """Plays uniformly at random."""

    deterministic = False

    def __init__(self, seed: int | None = None) -> None:
        self._rng = np.random.default_rng(seed)

    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        return random_legal_moves(masks, rng or self._rng)
