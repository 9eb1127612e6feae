"""Which positions of one ply a walk may take for the same."""

from typing import NamedTuple

import numpy as np

from inarow.game.arrays import Bitboards, Positions
from inarow.game.symmetry import Symmetries, canonical_form
from inarow.kernels.jit import kernel


class Equivalence(NamedTuple):
    """Mirror images are one. Given `patterns`, so are positions that differ only in dead cells.

    A cell is dead once each pattern through it holds marks of both sides. Under `gravity` it still
    matters whether such a cell is free, but not whose mark it has.

    >>> equivalence = Equivalence(np.arange(4)[None], patterns=np.array([0b0011, 0b1100]))
    >>> keys = equivalence.keys(np.array([[0b0101, 0b0010], [0b0110, 0b0001], [0b1001, 0b0010]]))
    >>> (keys == keys[0]).all(axis=1).tolist()
    [True, True, False]
    """

    symmetries: Symmetries
    patterns: Bitboards | None = None
    gravity: bool = False

    def keys(self, positions: Positions) -> Positions:
        """Two numbers for each position, which are equal for those that are equivalent."""
        if self.patterns is not None:
            positions = _open_cells(
                self.patterns, self.gravity, self.symmetries.shape[1], positions
            )
        return _least_images(self.symmetries, positions)


@kernel
def _open_cells(patterns: Bitboards, gravity: bool, cells: int, positions: Positions) -> Positions:
    """For each side, the cells that matter and that are free or its own."""
    open_cells, board = np.empty((len(positions), 2), np.int64), (2 << cells - 1) - 1
    for index in range(len(positions)):
        own, other = positions[index, 0], positions[index, 1]
        live = board & ~(own | other) if gravity else 0
        for pattern in patterns:
            live |= pattern & -int((pattern & own == 0) | (pattern & other == 0))
        open_cells[index, 0], open_cells[index, 1] = live & ~other, live & ~own
    return open_cells


@kernel
def _least_images(symmetries: Symmetries, positions: Positions) -> Positions:
    least = np.empty((len(positions), 2), np.int64)
    for index in range(len(positions)):
        first, second = positions[index, 0], positions[index, 1]
        least[index, 0], least[index, 1], _ = canonical_form(symmetries, first, second)
    return least
