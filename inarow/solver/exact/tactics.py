"""Threats: the quick wins and losses that can be read off a position, and the moves they force."""

from inarow.game.rules import Rules, legal_moves
from inarow.kernels.bits import count_cells, lowest_cell, without_lowest
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.gravity import just_below
from inarow.solver.exact.state import SearchState, Side
from inarow.solver.scores import WON


@no_alloc_kernel
def read_threats(
    rules: Rules,
    state: SearchState,
    mine: Side,
    theirs: Side,
    occupied: int,
    moves: int,
    depth: int,
) -> tuple[int, int]:
    """The moves worth searching; or none, and then the position's score.

    A win in one ends the search. So do two threats that cannot both be blocked, and a fork, which
    makes two. One threat forces its block; a fork to come must be spoiled or delayed by a threat.
    Under gravity, this also notes `state.threats_after` each move, at a depth of 2 or more.
    """
    if moves == 0:
        return 0, 0
    if rules.misere:
        return moves & ~mine.completing, 1 - WON
    if mine.completing & moves != 0:
        return 0, WON - 1
    if depth == 1:
        return moves, 0
    threatened = theirs.completing & moves != 0
    moves = _non_losing(rules, state, moves, theirs.completing)
    if moves == 0:
        return 0, 2 - WON
    if rules.gravity:
        _note_threats(state, mine, moves)
        if state.forks and depth >= 3 and _leaves_no_reply(rules, state, occupied, moves):
            return 0, WON - 3
    elif state.forks and depth >= 3:
        if _find_forks(state, mine)[0] & moves != 0:
            return 0, WON - 3
        if depth >= 4 and not threatened:
            moves &= _find_forks(state, theirs)[1] | _threatening_moves(mine)
    return moves, 4 - WON


@no_alloc_kernel
def plies_read(state: SearchState, depth: int, on_turn: bool) -> int:
    """If `read_threats` leaves moves to search, a side has no win within this many plies."""
    if state.forks and depth >= 3:
        return 4 if on_turn else 3
    return 2 if state.blocks and on_turn else 0


@no_alloc_kernel
def _non_losing(rules: Rules, state: SearchState, moves: int, threats: int) -> int:
    """The moves after which the other side can play none of its `threats`."""
    blocks = moves & threats
    if state.blocks and blocks != 0:
        moves = blocks if without_lowest(blocks) == 0 else 0
    return moves & ~just_below(rules, threats) if state.cells_below else moves


@no_alloc_kernel
def _note_threats(state: SearchState, mine: Side, moves: int) -> None:
    count = 0
    for index in range(mine.count):
        missing = state.pairs[count] = mine.missing_cells[index]
        count += (count_cells(missing) == 2) & (missing & moves != 0)
    while moves != 0:
        cell, moves = lowest_cell(moves), without_lowest(moves)
        threats = mine.completing
        for index in range(count):
            threats |= state.pairs[index] if state.pairs[index] & 1 << cell != 0 else 0
        state.threats_after[cell] = threats & ~(1 << cell)


@no_alloc_kernel
def _leaves_no_reply(rules: Rules, state: SearchState, occupied: int, moves: int) -> bool:
    """A fork under gravity: whether, after one of `moves`, every reply loses at once."""
    while moves != 0:
        cell, moves = lowest_cell(moves), without_lowest(moves)
        replies = legal_moves(rules, occupied | 1 << cell)
        if _non_losing(rules, state, replies, state.threats_after[cell]) == 0:
            return True
    return False


@no_alloc_kernel
def _threatening_moves(side: Side) -> int:
    """The moves that leave a pattern one cell short."""
    cells = 0
    for index in range(side.count):
        cells |= side.missing_cells[index] if count_cells(side.missing_cells[index]) == 2 else 0
    return cells


@no_alloc_kernel
def _find_forks(state: SearchState, side: Side) -> tuple[int, int]:
    """The moves that make two threats at once, and the cells that would spoil all those moves."""
    seen, repeated = 0, 0
    for index in range(side.count):
        pair = side.missing_cells[index] if count_cells(side.missing_cells[index]) == 2 else 0
        repeated |= seen & pair
        seen |= pair
    forks, spoilers = 0, -1
    while repeated != 0:
        fork, repeated = 1 << lowest_cell(repeated), without_lowest(repeated)
        involved = 0
        for index in range(side.count):
            missing = side.missing_cells[index]
            involved |= missing if (count_cells(missing) == 2) & (missing & fork != 0) else 0
        if count_cells(involved) >= 3:
            forks |= fork
            spoilers &= involved if count_cells(involved) == 3 else fork
    return forks, spoilers
