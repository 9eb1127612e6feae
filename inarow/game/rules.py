"""The rules of every game, as kernels over bitboards. All other code asks these.

A position is two bitboards (see `bits`): `own`, the marks of the side to move, and `other`.
Playing `cell` turns `(own, other)` into `(other, own | 1 << cell)`.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from inarow.game.arrays import LOSS, MAX_PATTERNS, ONGOING, TIE, WIN
from inarow.kernels.bits import MAX_CELLS, bitboard_of, shift_down
from inarow.kernels.jit import no_alloc_kernel

_NEVER_COMPLETE = bitboard_of(range(MAX_CELLS))  # pads each cell's patterns

#: One record of `RULES_LAYOUT`. Kernels receive it as a plain pointer, so passing it on is free.
Rules: TypeAlias = Any
RULES_LAYOUT = np.dtype(
    [
        ("cells", np.int64),
        ("columns", np.int64),
        ("board", np.int64),  # all cells
        ("floor", np.int64),  # cells that need no mark below: the last row under gravity, else all
        ("misere", np.bool_),
        ("gravity", np.bool_),
        ("pattern_count", np.int64),
        ("patterns", np.int64, (MAX_PATTERNS,)),
        ("most_through", np.int64),  # the largest `through_count`
        ("through_count", np.int64, (MAX_CELLS,)),
        ("through", np.int64, (MAX_CELLS, MAX_PATTERNS)),  # by cell: the patterns that hold it
    ],
    align=True,
)


def make_rules(
    rows: int, columns: int, patterns: Sequence[Sequence[int]], misere: bool, gravity: bool
) -> Rules:
    """Lay a game out for the kernels."""
    cells = rows * columns
    rules = np.zeros(1, RULES_LAYOUT)[0]
    rules["cells"], rules["columns"] = cells, columns
    rules["board"] = bitboard_of(range(cells))
    rules["floor"] = bitboard_of(range(cells - columns if gravity else 0, cells))
    rules["misere"], rules["gravity"] = misere, gravity
    rules["pattern_count"] = len(patterns)
    rules["through"] = _NEVER_COMPLETE
    for index, pattern in enumerate(patterns):
        rules["patterns"][index] = bitboard = bitboard_of(pattern)
        for cell in pattern:
            rules["through"][cell, rules["through_count"][cell]] = bitboard
            rules["through_count"][cell] += 1
    rules["most_through"] = rules["through_count"].max()
    return rules


@no_alloc_kernel
def legal_moves(rules: Rules, occupied: int) -> int:
    """The cells open to the side to move, in a game that has not ended."""
    supported = rules.floor | shift_down(occupied, rules.columns)
    return supported & rules.board & ~occupied


@no_alloc_kernel
def completes_pattern(rules: Rules, marks: int, cell: int) -> bool:
    """Whether adding `cell` to one side's `marks` completes a pattern through it."""
    missing = ~(marks | 1 << cell)
    complete = False
    for index in range(rules.most_through):  # the same length for all cells, so it is predicted
        complete |= rules.through[cell, index] & missing == 0
    return complete


@no_alloc_kernel
def move_result(rules: Rules, own: int, other: int, cell: int) -> int:
    """The mover's result if the legal move `cell` ends the game, else ONGOING."""
    decided = LOSS if rules.misere else WIN
    undecided = TIE if own | other | 1 << cell == rules.board else ONGOING
    complete = completes_pattern(rules, own, cell)
    return undecided + (decided - undecided) * complete  # a branch here would be mispredicted


@no_alloc_kernel
def completed_cells(rules: Rules, marks: int) -> int:
    """All cells of the patterns that one side's `marks` complete."""
    cells = 0
    for index in range(rules.pattern_count):
        if rules.patterns[index] & ~marks == 0:
            cells |= rules.patterns[index]
    return cells


@no_alloc_kernel
def position_result(rules: Rules, own: int, other: int) -> int:
    """The result for the side that would move next if the game has ended, else ONGOING."""
    if completed_cells(rules, other) != 0:
        return WIN if rules.misere else LOSS
    return TIE if own | other == rules.board else ONGOING
