"""Threats: the quick wins and losses that can be read off a position, and the moves they force."""

from inarow.game.rules import Rules
from inarow.kernels.bits import count_cells, lowest_cell, without_lowest
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.patterns import Side
from inarow.solver.scores import WON
from inarow.solver.state import SearchState


@no_alloc_kernel
def read_threats(
    rules: Rules, state: SearchState, mine: Side, theirs: Side, moves: int, depth: int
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


@no_alloc_kernel
def plies_read(state: SearchState, depth: int) -> int:
    """If `read_threats` finds no win for the mover, there is none within this many plies."""
    return 0 if not state.blocks else 4 if state.forks and depth >= 3 else 2


@no_alloc_kernel
def _threatening_moves(side: Side) -> int:
    """The moves that leave a pattern one cell short."""
    cells = 0
    for index in range(len(side.missing_cells)):
        cells |= side.missing_cells[index] if count_cells(side.missing_cells[index]) == 2 else 0
    return cells


@no_alloc_kernel
def _find_forks(state: SearchState, side: Side) -> tuple[int, int]:
    """The moves that make two threats at once, and the cells that would spoil all those moves."""
    seen, repeated = 0, 0
    for index in range(len(side.missing_cells)):
        pair = side.missing_cells[index] if count_cells(side.missing_cells[index]) == 2 else 0
        repeated |= seen & pair
        seen |= pair
    forks, spoilers = 0, -1
    while repeated != 0:
        fork, repeated = 1 << lowest_cell(repeated), without_lowest(repeated)
        involved = 0
        for index in range(len(side.missing_cells)):
            missing = side.missing_cells[index]
            involved |= missing if (count_cells(missing) == 2) & (missing & fork != 0) else 0
        if count_cells(involved) >= 3:
            forks |= fork
            spoilers &= involved if count_cells(involved) == 3 else fork
    return forks, spoilers
