"""Picks a move from each mask, by score or at random. Knows no rules."""

import numpy as np
from numpy.typing import NDArray

from inarow.errors import InputError
from inarow.game.arrays import Actions, Bitboards, Masks, Scores
from inarow.game.encoding import bitboards_of
from inarow.kernels.bits import lowest_cell, random_cell, without_lowest
from inarow.kernels.jit import kernel


def best_moves(scores: Scores, masks: Masks) -> Actions:
    """The legal move with the highest score, ties going to the lowest cell; 0 if there is none."""
    if np.shape(scores) != np.shape(masks):
        raise InputError(f"Expected scores of shape {np.shape(masks)}, not {np.shape(scores)}.")
    return _best_cells(np.ascontiguousarray(scores, np.float32), bitboards_of(masks))


def random_legal_moves(masks: Masks, rng: np.random.Generator) -> Actions:
    """A uniformly random legal move for each mask; 0 if there is none."""
    return random_cells(bitboards_of(masks), rng)


def random_cells(bitboards: Bitboards, rng: np.random.Generator) -> Actions:
    """A uniformly random cell of each bitboard; 0 if it is empty."""
    return _random_cells(bitboards, rng.random(len(bitboards), np.float32))


@kernel
def _random_cells(bitboards: Bitboards, draws: NDArray[np.float32]) -> Actions:
    cells = np.empty(len(bitboards), np.int64)
    for index in range(len(bitboards)):
        cells[index] = random_cell(bitboards[index], draws[index])
    return cells


@kernel
def _best_cells(scores: Scores, bitboards: Bitboards) -> Actions:
    cells = np.empty(len(bitboards), np.int64)
    for index in range(len(bitboards)):
        rest = bitboards[index]
        best = lowest_cell(rest) if rest else 0
        top = scores[index, best]
        while rest:
            cell, rest = lowest_cell(rest), without_lowest(rest)
            score = scores[index, cell]
            best, top = (cell, score) if score > top else (best, top)
        cells[index] = best
    return cells
