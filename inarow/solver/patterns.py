"""Live patterns, and the heuristic that comes from them.

A pattern is live for a side while it holds none of the other side's marks. Its *weight* halves
with each cell that it is still missing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.rules import Rules
from inarow.kernels.bits import count_cells, without_lowest
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.state import SearchState

_WEIGHT_BITS = 10
#: The weight of a complete pattern.
FULL_WEIGHT = 1 << _WEIGHT_BITS


class Side(NamedTuple):
    """One side's live patterns. `missing_cells` is scratch space, good until the next survey."""

    missing_cells: NDArray[np.int64]
    cells: int  #: all cells of the live patterns, marked or free
    completing: int  #: the cells that complete a pattern
    potential: int  #: the sum of the weights


@no_alloc_kernel
def weight_of(missing: int) -> int:
    return 1 << max(_WEIGHT_BITS - count_cells(missing), 0)


@no_alloc_kernel
def survey(rules: Rules, scratch: NDArray[np.int64], own: int, other: int) -> Side:
    count, cells = 0, 0
    for index in range(rules.pattern_count):  # no branch here: it could not be predicted
        pattern = rules.patterns[index]
        live = pattern & other == 0
        scratch[count] = pattern & ~own
        count += live
        cells |= pattern if live else 0
    completing, potential = 0, 0
    for index in range(count):
        missing = scratch[index]
        completing |= missing if without_lowest(missing) == 0 else 0
        potential += weight_of(missing)
    return Side(scratch[:count], cells, completing, potential)


@no_alloc_kernel
def heuristic(rules: Rules, mine: Side, theirs: Side) -> int:
    """The guessed score of a position at the depth limit: the mover's lead in potential."""
    lead = mine.potential - theirs.potential
    return -lead if rules.misere else lead


@no_alloc_kernel
def spent_cells(
    rules: Rules, state: SearchState, own: int, other: int, mine: Side, theirs: Side
) -> int:
    """The cells that no longer matter: marks in no live pattern, and free cells in none.

    The table's keys give them to both sides, which merges positions that differ only there.
    """
    spent = own & ~mine.cells | other & ~theirs.cells
    if state.dead_cells:
        spent |= rules.board & ~(mine.cells | theirs.cells)
    return spent
