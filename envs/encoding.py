"""Between positions as words and the grids and masks that players see. Knows no rules."""

import numpy as np
from numpy.typing import NDArray

from inarow.envs.arrays import Masks, Observations, Positions
from inarow.envs.bits import has_cell
from inarow.jit import kernel


@kernel
def grids(positions: Positions, rows: int, columns: int) -> Observations:
    """Each position's first word as plane 0 and its second as plane 1."""
    planes = np.empty((len(positions), rows * columns, 2), np.int8)
    for index in range(len(positions)):
        first, second = positions[index, 0], positions[index, 1]
        for cell in range(rows * columns):
            planes[index, cell, 0] = has_cell(first, cell)
            planes[index, cell, 1] = has_cell(second, cell)
    return planes.reshape(len(positions), rows, columns, 2)


@kernel
def masks_of(words: NDArray[np.int64], cells: int) -> Masks:
    """Each word as a row of 0 and 1."""
    masks = np.empty((len(words), cells), np.int8)
    for index in range(len(words)):
        for cell in range(cells):
            masks[index, cell] = has_cell(words[index], cell)
    return masks


def positions_of(observations: Observations) -> Positions:
    """The inverse of `grids`."""
    count, rows, columns, _ = np.shape(observations)
    return _pack(np.ascontiguousarray(observations, np.int8).reshape(count, rows * columns, 2))


@kernel
def _pack(planes: NDArray[np.int8]) -> Positions:
    positions = np.empty((len(planes), 2), np.int64)
    for index in range(len(planes)):
        first, second = 0, 0
        for cell in range(planes.shape[1]):
            first |= (planes[index, cell, 0] & 1) << cell
            second |= (planes[index, cell, 1] & 1) << cell
        positions[index, 0], positions[index, 1] = first, second
    return positions
