"""Live patterns, and the heuristic that comes from them.

A pattern is live for a side while it holds none of the other side's marks. Its *need* is the set
of its free cells, and its *weight* halves with each of them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.agents.minimax.state import State
from inarow.envs.bits import count_cells, without_lowest
from inarow.envs.rules import Rules
from inarow.jit import lean_kernel

_WEIGHT_BITS = 10
#: The weight of a complete pattern.
FULL_WEIGHT = 1 << _WEIGHT_BITS


class Side(NamedTuple):
    """One side's live patterns. `needs` is scratch space, good until the next survey."""

    needs: NDArray[np.int64]
    cells: int  #: all cells of the live patterns, marked or free
    completing: int  #: the cells that complete a pattern
    potential: int  #: the sum of the weights


@lean_kernel
def weight_of(need: int) -> int:
    return 1 << max(_WEIGHT_BITS - count_cells(need), 0)


@lean_kernel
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
        need = scratch[index]
        completing |= need if without_lowest(need) == 0 else 0
        potential += weight_of(need)
    return Side(scratch[:count], cells, completing, potential)


@lean_kernel
def heuristic(rules: Rules, mine: Side, theirs: Side) -> int:
    """The guessed score of a position at the depth limit: the mover's lead in potential."""
    lead = mine.potential - theirs.potential
    return -lead if rules.misere else lead


@lean_kernel
def spent_cells(
    rules: Rules, state: State, mover: int, waiter: int, mine: Side, theirs: Side
) -> int:
    """The cells that no longer matter: marks in no live pattern, and free cells in none.

    The table's keys give them to both sides, which merges positions that differ only there.
    """
    spent = mover & ~mine.cells | waiter & ~theirs.cells
    if state.dead_cells:
        spent |= rules.board & ~(mine.cells | theirs.cells)
    return spent
