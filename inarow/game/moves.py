"""Picks a move from each mask, by score or at random. Knows no rules."""

import numpy as np
from numpy.typing import NDArray

from inarow.errors import InputError
from inarow.game.arrays import NO_MOVE, Actions, Bitboards, Masks, Observations, Scores
from inarow.game.encoding import bitboards_of
from inarow.kernels.bits import (
    WORD,
    as_words,
    count_cells,
    lowest_cell,
    nth_cell,
    random_cell,
    without_lowest,
)
from inarow.kernels.jit import kernel

_NEARBY = 3  # rows and columns


def best_moves(scores: Scores, masks: Masks) -> Actions:
    """The legal move with the highest score, ties going to the lowest cell; 0 if there is none."""
    _check_shape(scores, masks)
    return _best_cells(np.ascontiguousarray(scores, np.float32), as_words(bitboards_of(masks)))


def softmax(logits: Scores, masks: Masks) -> Scores:
    """Probabilities of the legal moves."""
    _check_shape(logits, masks)
    behind = _behind_best(np.ascontiguousarray(logits), np.ascontiguousarray(masks, np.int8))
    weights = np.exp(behind)
    return weights / weights.sum(axis=1, keepdims=True)


def random_legal_moves(masks: Masks, rng: np.random.Generator) -> Actions:
    """A uniformly random legal move for each mask; 0 if there is none."""
    return random_cells(bitboards_of(masks), rng)


def nearby_moves(observations: Observations, masks: Masks, rng: np.random.Generator) -> Actions:
    """A random legal move near the middle of the marks, if there are marks and such a move."""
    marks, places = observations.max(axis=3), np.indices(observations.shape[1:3])
    counts = np.maximum(marks.sum(axis=(1, 2)), 1)
    middles = np.einsum("nrc,arc->na", marks, places) / counts[:, None]
    near = (abs(places - middles[..., None, None]) <= _NEARBY).all(axis=1).reshape(masks.shape)
    return best_moves(rng.random(masks.shape) + near * marks.max(axis=(1, 2))[:, None], masks)


def random_cells(bitboards: Bitboards, rng: np.random.Generator) -> Actions:
    """A uniformly random cell of each bitboard; 0 if it is empty."""
    return _random_cells(bitboards, rng.random(len(bitboards), np.float32))


def _check_shape(scores: Scores, masks: Masks) -> None:
    if np.shape(scores) != np.shape(masks):
        raise InputError(f"Expected scores of shape {np.shape(masks)}, not {np.shape(scores)}.")


@kernel
def _behind_best(logits: Scores, masks: Masks) -> Scores:
    """Each legal move's logit less the highest. NumPy is slow at the maxima of short rows."""
    behind = np.empty_like(logits)
    for index in range(len(logits)):
        best = -np.inf
        for cell in range(logits.shape[1]):
            behind[index, cell] = logits[index, cell] if masks[index, cell] else -np.inf
            best = max(best, behind[index, cell])
        for cell in range(logits.shape[1]):
            behind[index, cell] -= best
    return behind


@kernel
def _random_cells(bitboards: Bitboards, draws: NDArray[np.float32]) -> Actions:
    cells = np.zeros(len(bitboards), np.int64)
    for index in range(len(bitboards)):
        if bitboards.ndim == 1:
            cells[index] = random_cell(bitboards[index], draws[index])
        else:
            count = 0
            for word in bitboards[index]:
                count += count_cells(word)
            lower = int(draws[index] * count)
            for number, word in enumerate(bitboards[index]):
                if 0 <= lower < count_cells(word):
                    cells[index] = number * WORD + nth_cell(word, lower)
                lower -= count_cells(word)
    return cells


@kernel
def _best_cells(scores: Scores, words: Bitboards) -> Actions:
    cells = np.empty(len(words), np.int64)
    for index in range(len(words)):
        best, top = NO_MOVE, np.float32(0)
        for word in range(words.shape[1]):
            rest, row = words[index, word], scores[index, word * WORD :]
            if rest and best == NO_MOVE:
                best, top = word * WORD + lowest_cell(rest), row[lowest_cell(rest)]
            while rest:
                cell, rest = lowest_cell(rest), without_lowest(rest)
                best, top = (word * WORD + cell, row[cell]) if row[cell] > top else (best, top)
        cells[index] = max(best, 0)
    return cells
