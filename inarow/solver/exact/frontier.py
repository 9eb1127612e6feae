"""Scores that are known in advance for one whole ply, so that a search ends there.

A frontier is for a game under gravity. It is sorted by key, and holds one of each two mirror
images. In a key, each column from the left has its marks from the bottom, x as the bits 10 and o
as 11, and then a 0. One more 0 ends the key.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.rules import Rules
from inarow.kernels.bits import has_cell
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.scores import UNFINISHED

#: (n, 2): a position's key, and x's score.
Frontier: TypeAlias = NDArray[np.int32]

FRONTIER_MARKS = 12
NO_FRONTIER: Frontier = np.empty((0, 2), np.int32)


@no_alloc_kernel
def frontier_score(rules: Rules, frontier: Frontier, x: int, o: int) -> int:
    """x's score in a position of `FRONTIER_MARKS` marks, or UNFINISHED if it is not listed."""
    for mirrored in False, True:
        key, low, high = _key_of(rules, x, o, mirrored), 0, len(frontier) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if frontier[middle, 0] < key else (low, middle)
        if frontier[low, 0] == key:
            return int(frontier[low, 1])
    return UNFINISHED


@no_alloc_kernel
def _key_of(rules: Rules, x: int, o: int, mirrored: bool) -> int:
    key = 0
    for column in range(rules.columns):
        cell = rules.cells - 1 - column if mirrored else rules.cells - rules.columns + column
        while cell >= 0 and has_cell(x | o, cell):
            key = key << 2 | 0b10 | has_cell(o, cell)
            cell -= rules.columns
        key <<= 1
    return int(np.int32(key << 1))
