"""Threats: the quick wins and losses that can be read off a position, and the moves they force."""

from inarow.agents.minimax.patterns import Side
from inarow.agents.minimax.scores import WON
from inarow.agents.minimax.state import State
from inarow.envs.bits import count_cells, lowest_cell, without_lowest
from inarow.envs.rules import Rules
from inarow.jit import lean_kernel


@lean_kernel
def read_threats(
    rules: Rules, state: State, mine: Side, theirs: Side, moves: int, depth: int
) -> tuple[int, int]:
    """The moves worth searching; or none, and then the position's score.

    A win in one ends the search. So do two threats that cannot both be blocked, and a fork, which
    makes two. One threat forces its block; a fork to come must be spoiled or delayed by a threat.
    """
    if moves == 0:
        return 0, 0
    if rules.misere:
        return moves & ~mine.completing, 1 - WON
    if mine.completing & moves != 0:
        return 0, WON - 1
    blocks = theirs.completing & moves
    if state.blocks and depth >= 2 and blocks != 0:
        if without_lowest(blocks) != 0:
            return 0, 2 - WON
        moves = blocks
    if state.blocks and state.forks and depth >= 3:
        if _find_forks(state, mine)[0] & moves != 0:
            return 0, WON - 3
        if depth >= 4 and blocks == 0:
            moves &= _find_forks(state, theirs)[1] | _threatening_moves(mine)
    return moves, 4 - WON


@lean_kernel
def plies_read(state: State, depth: int) -> int:
    """If `read_threats` finds no win for the mover, there is none within this many plies."""
    return 0 if not state.blocks else 4 if state.forks and depth >= 3 else 2


@lean_kernel
def _threatening_moves(side: Side) -> int:
    """The moves that leave a pattern one cell short."""
    cells = 0
    for index in range(len(side.needs)):
        cells |= side.needs[index] if count_cells(side.needs[index]) == 2 else 0
    return cells


@lean_kernel
def _find_forks(state: State, side: Side) -> tuple[int, int]:
    """The moves that make two threats at once, and the cells that would spoil all those moves."""
    seen, repeated = 0, 0
    for index in range(len(side.needs)):
        pair = side.needs[index] if count_cells(side.needs[index]) == 2 else 0
        repeated |= seen & pair
        seen |= pair
    forks, spoilers = 0, -1
    while repeated != 0:
        fork, repeated = 1 << lowest_cell(repeated), without_lowest(repeated)
        involved = 0
        for index in range(len(side.needs)):
            need = side.needs[index]
            involved |= need if (count_cells(need) == 2) & (need & fork != 0) else 0
        if count_cells(involved) >= 3:
            forks |= fork
            spoilers &= involved if count_cells(involved) == 3 else fork
    return forks, spoilers
