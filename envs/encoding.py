"""Between positions as words and the grids and masks that players see. Knows no rules.

Rows are read and written in whole chunks, so a row's last chunk runs on into the next rows. Writing
allows for that with spare bytes after the last row, and reading with a slow path there.
"""

import numpy as np
from numpy.typing import NDArray

from inarow.envs.arrays import Masks, Observations, Positions
from inarow.envs.bits import MAX_CELLS, shift_down
from inarow.envs.chunks import CHUNK, read_chunk, write_chunk
from inarow.errors import InputError
from inarow.jit import kernel, lean_kernel


@kernel
def grids(positions: Positions, rows: int, columns: int) -> Observations:
    """Each position's first word as plane 0 and its second as plane 1."""
    count, cells = len(positions), rows * columns
    flat = np.empty(2 * (count * cells + CHUNK), np.int8)
    for index in range(count):
        first, second = positions[index, 0], positions[index, 1]
        for cell in range(0, cells, CHUNK):
            words = shift_down(first, cell), shift_down(second, cell)
            write_chunk(flat, 2 * (index * cells + cell), words)
    return flat[: 2 * count * cells].reshape(count, rows, columns, 2)


@kernel
def masks_of(words: NDArray[np.int64], cells: int) -> Masks:
    """Each word as a row of 0 and 1."""
    flat = np.empty(len(words) * cells + CHUNK, np.int8)
    for index in range(len(words)):
        word = words[index]
        for cell in range(0, cells, CHUNK):
            write_chunk(flat, index * cells + cell, (shift_down(word, cell),))
    return flat[: len(words) * cells].reshape(len(words), cells)


def positions_of(observations: Observations) -> Positions:
    """The inverse of `grids`."""
    shape = np.shape(observations)
    if len(shape) != 4 or shape[3] != 2 or not 0 < shape[1] * shape[2] <= MAX_CELLS:
        raise InputError(f"Observations have the shape (n, rows, columns, 2), not {shape}.")
    return _pack_grids(np.asarray(observations, np.int8).ravel(), shape[1] * shape[2])


def words_of(masks: Masks) -> NDArray[np.int64]:
    """The inverse of `masks_of`."""
    shape = np.shape(masks)
    if len(shape) != 2 or not 0 < shape[1] <= MAX_CELLS:
        raise InputError(f"Masks have the shape (n, cells), not {shape}.")
    return _pack_masks(np.asarray(masks, np.int8).ravel(), shape[1])


@kernel
def _pack_grids(flat: NDArray[np.int8], cells: int) -> Positions:
    positions = np.empty((len(flat) // (2 * cells), 2), np.int64)
    board = shift_down(-1, MAX_CELLS - cells)
    for index in range(len(positions)):
        first, second = 0, 0
        for cell in range(0, cells, CHUNK):
            start = 2 * (index * cells + cell)
            if start + 2 * CHUNK <= len(flat):
                words = read_chunk(flat, start, 2)
            else:
                words = _read_rest(flat, start, 2), _read_rest(flat, start + 1, 2)
            first, second = first | words[0] << cell, second | words[1] << cell
        positions[index, 0], positions[index, 1] = first & board, second & board
    return positions


@kernel
def _pack_masks(flat: NDArray[np.int8], cells: int) -> NDArray[np.int64]:
    words = np.empty(len(flat) // cells, np.int64)
    board = shift_down(-1, MAX_CELLS - cells)
    for index in range(len(words)):
        word = 0
        for cell in range(0, cells, CHUNK):
            start = index * cells + cell
            whole = start + CHUNK <= len(flat)
            word |= (read_chunk(flat, start, 1)[0] if whole else _read_rest(flat, start, 1)) << cell
        words[index] = word & board
    return words


@lean_kernel
def _read_rest(flat: NDArray[np.int8], start: int, planes: int) -> int:
    word = 0
    for cell, byte in enumerate(range(start, len(flat), planes)):
        word |= (flat[byte] != 0) << cell
    return word
