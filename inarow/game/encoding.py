"""Between positions as bitboards and the grids and masks that players see. Knows no rules.

Rows are read and written in whole chunks, so a row's last chunk runs on into the next row. Writing
does the last chunks first, for the others to overwrite, and keeps spare bytes after the last row.
Reading masks off what it took too much, and goes byte by byte where a chunk would leave the array.
"""

import numpy as np
from numpy.typing import NDArray

from inarow.errors import InputError
from inarow.game.arrays import MAX_CELLS, Bitboards, Masks, Observations, Positions
from inarow.kernels.bits import WORD, shift_down, word_axis, word_with
from inarow.kernels.jit import kernel, no_alloc_kernel
from inarow.kernels.simd import CHUNK, read_chunk, write_chunk


@kernel
def grids(positions: Positions, rows: int, columns: int) -> Observations:
    """Each position's first bitboard as plane 0 and its second as plane 1."""
    count, cells = len(positions), rows * columns
    flat = np.empty(2 * (count * cells + CHUNK), np.int8)
    own, other = positions[:, 0], positions[:, 1]
    for cell in range((cells - 1) // CHUNK * CHUNK, -1, -CHUNK):
        for index in range(count):
            first, second = word_with(own, index, cell), word_with(other, index, cell)
            bitboards = shift_down(first, cell), shift_down(second, cell)
            write_chunk(flat, 2 * (index * cells + cell), bitboards)
    return flat[: 2 * count * cells].reshape(count, rows, columns, 2)


@kernel
def masks_of(bitboards: Bitboards, cells: int) -> Masks:
    """Each bitboard as a row of 0 and 1."""
    flat = np.empty(len(bitboards) * cells + CHUNK, np.int8)
    for cell in range((cells - 1) // CHUNK * CHUNK, -1, -CHUNK):
        for index in range(len(bitboards)):
            word = word_with(bitboards, index, cell)
            write_chunk(flat, index * cells + cell, (shift_down(word, cell),))
    return flat[: len(bitboards) * cells].reshape(len(bitboards), cells)


def positions_of(observations: Observations) -> Positions:
    """The inverse of `grids`."""
    shape = np.shape(observations)
    if len(shape) != 4 or shape[3] != 2 or not 0 < shape[1] * shape[2] <= MAX_CELLS:
        raise InputError(f"Observations have the shape (n, rows, columns, 2), not {shape}.")
    flat, cells = np.asarray(observations, np.int8).ravel(), shape[1] * shape[2]
    if cells > WORD:
        return _pack_words(flat.reshape(shape[0], cells, 2).swapaxes(1, 2))
    return _pack_grids(flat, cells)


def bitboards_of(masks: Masks) -> Bitboards:
    """The inverse of `masks_of`."""
    shape = np.shape(masks)
    if len(shape) != 2 or not 0 < shape[1] <= MAX_CELLS:
        raise InputError(f"Masks have the shape (n, cells), not {shape}.")
    if shape[1] > WORD:
        return _pack_words(np.asarray(masks))
    return _pack_masks(np.asarray(masks, np.int8).ravel(), shape[1])


def _pack_words(rows: NDArray[np.int8]) -> Bitboards:
    padded = np.zeros((*rows.shape[:-1], word_axis(rows.shape[-1])[0] * WORD), np.bool_)
    padded[..., : rows.shape[-1]] = rows
    return np.packbits(padded, axis=-1, bitorder="little").view("<i8")


@kernel
def _pack_grids(flat: NDArray[np.int8], cells: int) -> Positions:
    positions = np.zeros((len(flat) // (2 * cells), 2), np.int64)
    board, safe = shift_down(-1, WORD - cells), _safe_rows(len(positions), cells)
    for cell in range(0, cells, CHUNK):
        for index in range(safe):
            first, second = read_chunk(flat, 2 * (index * cells + cell), 2)
            positions[index, 0] |= first << cell & board
            positions[index, 1] |= second << cell & board
    for index in range(safe, len(positions)):
        for plane in range(2):
            positions[index, plane] = _read_bytes(flat, 2 * index * cells + plane, 2, cells)
    return positions


@kernel
def _pack_masks(flat: NDArray[np.int8], cells: int) -> NDArray[np.int64]:
    bitboards = np.zeros(len(flat) // cells, np.int64)
    board, safe = shift_down(-1, WORD - cells), _safe_rows(len(bitboards), cells)
    for cell in range(0, cells, CHUNK):
        for index in range(safe):
            bitboards[index] |= read_chunk(flat, index * cells + cell, 1)[0] << cell & board
    for index in range(safe, len(bitboards)):
        bitboards[index] = _read_bytes(flat, index * cells, 1, cells)
    return bitboards


@no_alloc_kernel
def _safe_rows(count: int, cells: int) -> int:
    """How many of the rows are followed by at least a chunk."""
    return max(0, (count * cells - CHUNK) // cells)


@no_alloc_kernel
def _read_bytes(flat: NDArray[np.int8], start: int, stride: int, cells: int) -> int:
    bitboard = 0
    for cell in range(cells):
        bitboard |= (flat[start + stride * cell] != 0) << cell
    return bitboard
