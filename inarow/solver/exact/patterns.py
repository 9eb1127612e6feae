"""Live patterns, and the heuristic that comes from them.

A pattern is live for a side while it holds none of the other side's marks. Its *weight* halves
with each cell that it is still missing.
"""

from inarow.game.rules import Rules
from inarow.kernels.bits import count_cells, without_lowest
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.state import SearchState, Side

_WEIGHT_BITS = 10
#: The weight of a complete pattern.
FULL_WEIGHT = 1 << _WEIGHT_BITS


@no_alloc_kernel
def weight_of(missing: int) -> int:
    return 1 << max(_WEIGHT_BITS - count_cells(missing), 0)


@no_alloc_kernel
def start_surveys(rules: Rules, state: SearchState, marks: int) -> None:
    """Get ready to survey any position of that many marks."""
    for seat in range(2):
        side = state.sides[marks, seat]
        side.count = rules.pattern_count
        for index in range(rules.pattern_count):
            side.patterns[index] = rules.patterns[index]


@no_alloc_kernel
def survey(state: SearchState, own: int, other: int) -> tuple[Side, Side]:
    """The live patterns of the side to move and of the other, from those of the position before."""
    marks = count_cells(own | other)
    seat = marks % 2
    mine, theirs = state.sides[marks + 1, seat], state.sides[marks + 1, 1 - seat]
    _survey_side(state.sides[marks, seat], mine, own, other)
    _survey_side(state.sides[marks, 1 - seat], theirs, other, own)
    return mine, theirs


@no_alloc_kernel
def _survey_side(before: Side, side: Side, own: int, other: int) -> None:
    count, cells, completing, potential = 0, 0, 0, 0
    for index in range(before.count):  # no branch here: it could not be predicted
        pattern = before.patterns[index]
        side.patterns[count], side.missing_cells[count] = pattern, pattern & ~own
        count += pattern & other == 0
    for index in range(count):
        missing = side.missing_cells[index]
        cells |= side.patterns[index]
        completing |= missing if without_lowest(missing) == 0 else 0
        potential += weight_of(missing)
    side.count, side.cells, side.completing, side.potential = count, cells, completing, potential


@no_alloc_kernel
def heuristic(rules: Rules, mine: Side, theirs: Side) -> int:
    """The guessed score of a position at the depth limit: the mover's lead in potential."""
    lead = mine.potential - theirs.potential
    return -lead if rules.misere else lead
