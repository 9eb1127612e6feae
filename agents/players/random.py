"""The player that picks any legal move."""

import numpy as np

from inarow.agents.players.protocol import BasePlayer
from inarow.game.arrays import Actions, Masks, Observations, Probabilities
from inarow.game.moves import random_legal_moves


class RandomPlayer(BasePlayer):
    """Plays uniformly at random."""

    gives_probabilities = is_thread_safe = True

    def __init__(self, seed: int | None = None) -> None:
        self._rng = np.random.default_rng(seed)

    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        return random_legal_moves(masks, rng or self._rng)

    def probabilities(self, observations: Observations, masks: Masks) -> Probabilities:
        return masks / np.sum(masks, axis=1, keepdims=True)
