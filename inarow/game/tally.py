"""One position for a search to move through, with the cells that each pattern lacks.

A move touches only the patterns through its cell, so its cost does not grow with the board.
"""

from typing import Any, TypeAlias

import numpy as np

from inarow.game.arrays import LOSS, MAX_CELLS, MAX_PATTERNS, NO_MOVE, ONGOING, TIE, WIN
from inarow.game.index import position_hash
from inarow.game.position import Position, marks_word, word_count
from inarow.game.rules import Rules, holders_of, members_of
from inarow.kernels.bits import WORD, count_cells, lowest_cell, without_lowest
from inarow.kernels.jit import no_alloc_kernel, view_kernel

FREE = -1
#: Added to what a side's pattern lacks, for each mark that the other side has in it.
BLOCKED = 1024

#: One record of `TALLY_LAYOUT`. Side 0 is to move when the marks are even in number.
Tally: TypeAlias = Any
TALLY_LAYOUT = np.dtype(
    [
        ("turn", np.int64),
        ("free", np.int64),  # how many cells are
        ("key", np.int64),  # Zobrist's hash of the position
        ("marks", np.int8, (MAX_CELLS,)),  # a side, or FREE
        ("missing", np.int32, (2, MAX_PATTERNS)),  # by side, then pattern
        # By side: the patterns that have come within two cells of complete, the latest last.
        ("close_count", np.int64, (2,)),
        ("close", np.uint16, (2, MAX_PATTERNS)),
    ],
    align=True,
)


def make_tally() -> Tally:
    return np.zeros(1, TALLY_LAYOUT)[0]


@no_alloc_kernel
def set_position(rules: Rules, tally: Tally, position: Position) -> None:
    tally.free, tally.key = rules.cells, 0
    tally.marks[: rules.cells] = FREE
    for pattern in range(rules.pattern_count):
        tally.missing[0, pattern] = tally.missing[1, pattern] = size_of(rules, pattern)
    for word in range(word_count(position)):
        tally.free -= count_cells(marks_word(position, 0, word) | marks_word(position, 1, word))
    tally.turn = (rules.cells - tally.free) & 1
    for side in range(2):
        for word in range(word_count(position)):
            rest = marks_word(position, side ^ tally.turn, word)
            while rest != 0:
                cell, rest = word * WORD + lowest_cell(rest), without_lowest(rest)
                tally.marks[cell], tally.key = side, tally.key ^ position_hash(1 + side, cell)
                for pattern in holders_of(rules, cell):
                    tally.missing[side, pattern] -= 1
                    tally.missing[1 - side, pattern] += BLOCKED
    for side in range(2):
        tally.close_count[side] = 0
        for pattern in range(rules.pattern_count):
            if tally.missing[side, pattern] <= 2:
                _note_close(tally, side, pattern)


@no_alloc_kernel
def play(rules: Rules, tally: Tally, cell: int) -> int:
    """Make a legal move, and return the result for its maker."""
    side, complete = tally.turn & 1, False
    for pattern in holders_of(rules, cell):
        tally.missing[side, pattern] -= 1
        tally.missing[1 - side, pattern] += BLOCKED
        complete |= tally.missing[side, pattern] == 0
        if tally.missing[side, pattern] == 2:
            _note_close(tally, side, pattern)
    tally.key, tally.marks[cell] = key_after(tally, cell), side
    tally.turn, tally.free = 1 - side, tally.free - 1
    if complete:
        return LOSS if rules.misere else WIN
    return TIE if tally.free == 0 else ONGOING


@no_alloc_kernel
def take_back(rules: Rules, tally: Tally, cell: int) -> None:
    """Undo the latest move."""
    tally.turn = side = 1 - tally.turn & 1
    tally.key, tally.marks[cell], tally.free = key_after(tally, cell), FREE, tally.free + 1
    closer = 0
    for pattern in holders_of(rules, cell):
        closer += tally.missing[side, pattern] == 2
        tally.missing[side, pattern] += 1
        tally.missing[1 - side, pattern] -= BLOCKED
    tally.close_count[side] -= closer


@no_alloc_kernel
def key_after(tally: Tally, cell: int) -> int:
    return tally.key ^ position_hash(1 + tally.turn, cell)


@no_alloc_kernel
def size_of(rules: Rules, pattern: int) -> int:
    return len(members_of(rules, pattern))


@no_alloc_kernel
def is_open(rules: Rules, tally: Tally, cell: int) -> bool:
    """Whether `cell` is a legal move."""
    below = cell + rules.columns
    supported = not rules.gravity or below >= rules.cells or tally.marks[below] != FREE
    return supported and tally.marks[cell] == FREE


@view_kernel
def close_patterns(tally: Tally, side: int) -> Any:
    """They may have come closer since, or been blocked."""
    return tally.close[side, : tally.close_count[side]]


@no_alloc_kernel
def completing_moves(rules: Rules, tally: Tally, side: int) -> tuple[int, int]:
    """Two of the open cells that would complete a pattern of `side`; NO_MOVE for those it lacks."""
    first = second = NO_MOVE
    for pattern in close_patterns(tally, side):
        if tally.missing[side, pattern] == 1:
            for cell in members_of(rules, pattern):
                if cell != first and is_open(rules, tally, cell):
                    first, second = cell, first
    return first, second


@no_alloc_kernel
def _note_close(tally: Tally, side: int, pattern: int) -> None:
    tally.close[side, tally.close_count[side]] = pattern
    tally.close_count[side] += 1
