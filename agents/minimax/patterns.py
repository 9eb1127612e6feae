"""Live patterns, and the heuristic and move order that come from them.

A pattern is live for a side while it holds none of the other side's marks. Its *need* is the set
of its free cells, and its *weight* halves with each of them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.agents.minimax.state import State
from inarow.envs.bits import count_cells, lowest_cell, without_lowest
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
def weigh_cells(
    rules: Rules, state: State, mine: Side, theirs: Side, weights: NDArray[np.int64]
) -> None:
    """Fill `weights` with what a move on each cell adds to the heuristic.

    A move doubles the weight of the mover's patterns through it and kills the other side's. The
    same pass notes each cell's companions, for `undominated`.
    """
    for cell in range(rules.cells):
        weights[cell], state.companions[cell] = 0, -1
    for needs in (mine.needs, theirs.needs):
        for index in range(len(needs)):
            need = rest = needs[index]
            weight = -weight_of(need) if rules.misere else weight_of(need)
            while rest != 0:
                cell, rest = lowest_cell(rest), without_lowest(rest)
                weights[cell] += weight
                state.companions[cell] &= need


@lean_kernel
def undominated(state: State, moves: int) -> int:
    """Drop each move that has a companion: another move in every live pattern through it.

    The companion does all that the dropped move does, for attack and for defence.
    """
    rest = moves
    while rest != 0:
        cell, rest = lowest_cell(rest), without_lowest(rest)
        others = moves & ~(1 << cell)
        moves = others if state.companions[cell] & others != 0 else moves
    return moves


@lean_kernel
def heaviest(weights: NDArray[np.int64], moves: int) -> int:
    """The move with the greatest weight; of equals, the lowest cell."""
    best = lowest_cell(moves)
    most = weights[best]
    while moves != 0:
        cell, moves = lowest_cell(moves), without_lowest(moves)
        if weights[cell] > most:
            best, most = cell, weights[cell]
    return best
