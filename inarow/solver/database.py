"""Connect Four's opening book: Markus Thill's `bitbully-databases` (MIT), the `connect4` extra.

It scores the positions of 12 marks, so a search from an earlier one ends there. The file is read
in place. It is sorted records of 5 bytes, for one of each two mirror images:

    key     32 bits, signed, high byte first. Each column from the left has its marks from the
            bottom, x as 10 and o as 11, and then a 0. One more 0 ends the key.
    score   8 bits, signed: 0 for a tie, else 100 less the plies to the end, negative if o wins.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.kernels.bits import has_cell
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.scores import UNFINISHED, WON

#: (n, 5), read-only.
Database: TypeAlias = NDArray[np.uint8]

DATABASE_MARKS = 12
NO_DATABASE: Database = np.frombuffer(b"", np.uint8).reshape(0, 5)

_ROWS, _COLUMNS = 6, 7


@no_alloc_kernel
def database_score(database: Database, x: int, o: int) -> int:
    """x's score in a position of 12 marks, or UNFINISHED if it has no record."""
    for mirrored in False, True:
        key, low, high = _position_key(x, o, mirrored), 0, len(database) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if _record_key(database, middle) < key else (low, middle)
        if _record_key(database, low) == key:
            score = int(np.int8(database[low, 4]))
            return score + np.sign(score) * (WON - 100)
    return UNFINISHED


@no_alloc_kernel
def _position_key(x: int, o: int, mirrored: bool) -> int:
    key = 0
    for column in range(_COLUMNS):
        cell = (_ROWS - 1) * _COLUMNS + (_COLUMNS - 1 - column if mirrored else column)
        while cell >= 0 and has_cell(x | o, cell):
            key, cell = key << 2 | 0b10 | has_cell(o, cell), cell - _COLUMNS
        key <<= 1
    return int(np.int32(key << 1))


@no_alloc_kernel
def _record_key(database: Database, index: int) -> int:
    key = 0
    for byte in range(4):
        key = key << 8 | database[index, byte]
    return int(np.int32(key))
