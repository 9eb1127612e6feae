"""The rules of every game, laid out for kernels, and applied to bitboards of one word.

A position is two bitboards (see `bits`): `own`, the marks of the side to move, and `other`.
Playing `cell` turns `(own, other)` into `(other, own | 1 << cell)`.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from inarow.game.arrays import (
    LOSS,
    MAX_CELLS,
    MAX_MEMBERS,
    MAX_PATTERNS,
    MAX_SMALL_PATTERNS,
    ONGOING,
    TIE,
    WIN,
)
from inarow.game.symmetry import Symmetries, symmetries_of
from inarow.kernels.bits import WORD, bitboard_of, bitboards_holding, shift_down, word_axis
from inarow.kernels.jit import no_alloc_kernel, view_kernel

_NEVER_COMPLETE = bitboard_of(range(WORD))  # pads each cell's patterns

#: One record of `RULES_LAYOUT`. Kernels receive it as a plain pointer, so passing it on is free.
Rules: TypeAlias = Any
RULES_LAYOUT = np.dtype(
    [
        ("cells", np.int64),
        ("columns", np.int64),
        ("misere", np.bool_),
        ("gravity", np.bool_),
        ("pattern_count", np.int64),
        # As bitboards of one word, unless the board is large:
        ("board", np.int64),  # all cells
        ("floor", np.int64),  # cells that need no mark below: the last row under gravity, else all
        ("patterns", np.int64, (MAX_SMALL_PATTERNS,)),
        ("most_through", np.int64),  # the most patterns that hold one cell
        ("through", np.int64, (WORD, MAX_SMALL_PATTERNS)),  # by cell: the patterns that hold it
        # For any board. Pattern `p` has `members[member_starts[p] : member_starts[p + 1]]`, and
        # `holders` lists the patterns through each cell in the same way.
        ("board_words", np.int64, word_axis(MAX_CELLS)),
        ("floor_words", np.int64, word_axis(MAX_CELLS)),
        ("member_starts", np.uint16, (MAX_PATTERNS + 1,)),
        ("members", np.uint16, (MAX_MEMBERS,)),
        ("holder_starts", np.uint16, (MAX_CELLS + 1,)),
        ("holders", np.uint16, (MAX_MEMBERS,)),
    ],
    align=True,
)


@dataclass(frozen=True)
class RuleSet:
    """A grid, the patterns that end a game on it, and two switches.

    A `Game` is one that has been checked and named. A learner's `FoundRules` are another.
    """

    rows: int
    columns: int
    patterns: tuple[tuple[int, ...], ...] = ()  #: sets of actions, each sorted
    misere: bool = False  #: completing a pattern loses
    gravity: bool = False  #: only the lowest free cell of a column is open

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def fits_one_word(self) -> bool:
        """Whether a bitboard is one word, as the exact search and the quickest kernels need."""
        return self.cells <= WORD

    @property
    def marks_never_hurt(self) -> bool:
        """Whether an extra mark is never bad for its owner, as proofs by threats need."""
        return not (self.misere or self.gravity)

    @cached_property
    def compiled(self) -> Rules:
        """These rules in the form that kernels take."""
        return _laid_out(self)

    @cached_property
    def symmetries(self) -> Symmetries:
        """(symmetries, cells): the turns and mirrorings of the grid that keep the rules.

        Symmetry `s` takes `cell` to `symmetries[s, cell]`. The identity comes first.
        """
        return symmetries_of(self.shape, self.patterns, self.gravity)


def _laid_out(given: RuleSet) -> Rules:
    cells, columns, patterns, gravity = given.cells, given.columns, given.patterns, given.gravity
    rules = np.zeros(1, RULES_LAYOUT)[0]
    rules["cells"], rules["columns"], rules["pattern_count"] = cells, columns, len(patterns)
    rules["misere"], rules["gravity"] = given.misere, gravity
    board, floor = range(cells), range(cells - columns if gravity else 0, cells)
    rules["board_words"], rules["floor_words"] = bitboards_holding([board, floor], MAX_CELLS)

    members, sizes = np.fromiter(chain(*patterns), int), np.fromiter(map(len, patterns), int)
    holders = np.repeat(np.arange(len(patterns)), sizes)[members.argsort(kind="stable")]
    holder_counts = np.bincount(members, minlength=cells)
    rules["members"][: len(members)], rules["holders"][: len(members)] = members, holders
    rules["member_starts"][1 : len(patterns) + 1] = sizes.cumsum()
    rules["holder_starts"][1 : cells + 1] = holder_counts.cumsum()

    if given.fits_one_word:
        rules["board"], rules["floor"] = bitboards_holding([board, floor], cells)
        rules["patterns"][: len(patterns)] = bitboards_holding(patterns, cells)
        rules["most_through"], rules["through"] = holder_counts.max(), _NEVER_COMPLETE
        for cell, held in enumerate(np.split(holders, holder_counts.cumsum()[:-1])):
            rules["through"][cell, : len(held)] = rules["patterns"][held]
    return rules


@view_kernel
def members_of(rules: Rules, pattern: int) -> Any:
    """The cells of a pattern."""
    return rules.members[rules.member_starts[pattern] : rules.member_starts[pattern + 1]]


@view_kernel
def holders_of(rules: Rules, cell: int) -> Any:
    """The patterns through a cell."""
    return rules.holders[rules.holder_starts[cell] : rules.holder_starts[cell + 1]]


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
