"""The transposition table: bounds on the scores of positions, each at one depth.

Whole keys are kept, so two positions are never confused. An entry is three words:

    first ^ data    second ^ data    data = | effort 6 | depth 7 | move 6 | upper 22 | lower 22 |

Threads share the table without locks: an entry that two of them wrote at once matches no key.
Entries come in pairs. The first keeps the costliest search, the second the latest.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import NO_MOVE
from inarow.game.index import position_hash
from inarow.kernels.intrinsics import prefetch
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.scores import WON

Table: TypeAlias = NDArray[np.int64]

_PAIR_BYTES = 48
_UPPER, _MOVE, _DEPTH, _EFFORT = 22, 44, 50, 57
_SCORE_MASK, _MOVE_MASK, _DEPTH_MASK = (1 << 22) - 1, 63, 127


class Key(NamedTuple):
    first: int
    second: int
    depth: int


class Entry(NamedTuple):
    lower: int
    upper: int
    move: int


def make_table(megabytes: float, cells: int) -> Table:
    """An empty table of at most `megabytes`; a small board gets no more than it can use."""
    pairs = max(1, min(int(megabytes * 2**20) // _PAIR_BYTES, 3**cells))
    return np.zeros((2 * pairs, 3), np.int64)


@no_alloc_kernel
def look_up(table: Table, key: Key) -> Entry:
    slot = _slot(table, key)
    data = _read(table, slot, key)
    if data == 0:
        data = _read(table, slot + 1, key)
    if data == 0:
        return Entry(-WON, WON, NO_MOVE)
    lower, upper = data & _SCORE_MASK, data >> _UPPER & _SCORE_MASK
    return Entry(lower - WON, upper - WON, data >> _MOVE & _MOVE_MASK)


@no_alloc_kernel
def prefetch_entry(table: Table, key: Key) -> None:
    first_word = 3 * _slot(table, key)
    prefetch(table, first_word)
    prefetch(table, first_word + 5)  # the pair may lie across two cache lines


@no_alloc_kernel
def store(table: Table, key: Key, entry: Entry, nodes: int) -> None:
    effort = 0  # the logarithm of the nodes spent
    while nodes >> effort != 0:
        effort += 1
    slot = _slot(table, key)
    kept_effort = table[slot, 2] >> _EFFORT
    if _read(table, slot, key) != 0:
        effort = max(effort, kept_effort)
    elif effort < kept_effort:
        slot += 1
    else:
        for word in range(3):
            table[slot + 1, word] = table[slot, word]
    data = entry.lower + WON | entry.upper + WON << _UPPER | entry.move << _MOVE
    data |= key.depth << _DEPTH | effort << _EFFORT
    table[slot, 0], table[slot, 1], table[slot, 2] = key.first ^ data, key.second ^ data, data


@no_alloc_kernel
def _slot(table: Table, key: Key) -> int:
    fraction = position_hash(key.first + key.depth, key.second) & 0x7FFFFFFF
    return 2 * (fraction * (len(table) // 2) >> 31)


@no_alloc_kernel
def _read(table: Table, slot: int, key: Key) -> int:
    """The slot's data if it is for this key, else 0."""
    data = table[slot, 2]
    same_key = table[slot, 0] ^ data == key.first and table[slot, 1] ^ data == key.second
    return data if same_key and data >> _DEPTH & _DEPTH_MASK == key.depth else 0
