"""What every player is, from `random` to a trained network."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from inarow.envs.arrays import Actions, Masks, Observations, Scores
from inarow.jit import kernel


@runtime_checkable
class Player(Protocol):
    """Chooses a move for each position of a batch, with no memory between calls."""

    @property
    def deterministic(self) -> bool:
        """Whether a position always gets the same move. Only such a player can be proven."""

    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        """Legal moves (n,) for int8 grids (n, rows, columns, 2) and int8 masks (n, cells).

        All randomness comes from `rng`, or from the player's own seed if it is None.
        """


@runtime_checkable
class ScoringPlayer(Player, Protocol):
    """A player that also shows its preferences."""

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        """A float for each cell, (n, cells); higher is better."""


def best_moves(scores: Scores, masks: Masks) -> Actions:
    """The legal move with the highest score, ties going to the lowest cell; 0 if there is none."""
    return _best_moves(
        np.ascontiguousarray(scores, np.float32), np.ascontiguousarray(masks, np.int8)
    )


def random_legal_moves(masks: Masks, rng: np.random.Generator) -> Actions:
    """A uniformly random legal move for each mask; 0 if there is none."""
    return _nth_legal_moves(np.ascontiguousarray(masks, np.int8), rng.random(len(masks)))


@kernel
def _best_moves(scores: Scores, masks: Masks) -> Actions:
    actions = np.empty(len(masks), np.int64)
    for index in range(len(masks)):
        best = -1
        for cell in range(masks.shape[1]):
            if masks[index, cell] and (best < 0 or scores[index, cell] > scores[index, best]):
                best = cell
        actions[index] = max(best, 0)
    return actions


@kernel
def _nth_legal_moves(masks: Masks, draws: NDArray[np.float64]) -> Actions:
    actions = np.zeros(len(masks), np.int64)
    legal = np.zeros(masks.shape[1] + 1, np.int64)
    for index in range(len(masks)):
        count = 0
        for cell in range(masks.shape[1]):  # no branch here: masks are too irregular to predict
            legal[count] = cell
            count += masks[index, cell] != 0
        if count:
            actions[index] = legal[int(draws[index] * count)]
    return actions
