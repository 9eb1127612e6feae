"""What every player is, from `random` to a trained network."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from inarow.envs.arrays import Actions, Masks, Observations, Scores
from inarow.envs.bits import lowest_cell, random_cell, without_lowest
from inarow.envs.encoding import words_of
from inarow.errors import InputError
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
    if np.shape(scores) != np.shape(masks):
        raise InputError(f"Expected scores of shape {np.shape(masks)}, not {np.shape(scores)}.")
    return _best_cells(np.ascontiguousarray(scores, np.float32), words_of(masks))


def random_legal_moves(masks: Masks, rng: np.random.Generator) -> Actions:
    """A uniformly random legal move for each mask; 0 if there is none."""
    return random_cells(words_of(masks), rng)


def random_cells(words: NDArray[np.int64], rng: np.random.Generator) -> Actions:
    """A uniformly random cell of each word; 0 if it is empty."""
    return _random_cells(words, rng.random(len(words), np.float32))


@kernel
def _random_cells(words: NDArray[np.int64], draws: NDArray[np.float32]) -> Actions:
    cells = np.empty(len(words), np.int64)
    for index in range(len(words)):
        cells[index] = random_cell(words[index], draws[index])
    return cells


@kernel
def _best_cells(scores: Scores, words: NDArray[np.int64]) -> Actions:
    cells = np.empty(len(words), np.int64)
    for index in range(len(words)):
        rest = words[index]
        best = lowest_cell(rest) if rest else 0
        top = scores[index, best]
        while rest:
            cell, rest = lowest_cell(rest), without_lowest(rest)
            score = scores[index, cell]
            best, top = (cell, score) if score > top else (best, top)
        cells[index] = best
    return cells
