"""Which moves to try first, and which never to try."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.index import position_hash
from inarow.game.rules import Rules, legal_moves
from inarow.kernels.bits import count_cells, lowest_cell, without_lowest
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.gravity import all_above, just_above
from inarow.solver.exact.patterns import FULL_WEIGHT, weight_of
from inarow.solver.exact.state import SearchState, Side

#: A number for each cell; the move with the highest goes first.
Priorities: TypeAlias = NDArray[np.int64]

# What `weigh_threats` adds to a move's weight.
_THREAT = FULL_WEIGHT // 2
_PLAYABLE_THREAT = FULL_WEIGHT // 4
_THREAT_ON_THREAT = FULL_WEIGHT
_UNDER_OWN_THREAT = -FULL_WEIGHT * 3 // 2  # which lets the other side block it
_ON_OWN_ROW = FULL_WEIGHT // 4


@no_alloc_kernel
def weigh_moves(
    rules: Rules,
    state: SearchState,
    mine: Side,
    theirs: Side,
    moves: int,
    eager: bool,
    out: Priorities,
) -> None:
    """Give each move the weights of the live patterns through it, of both sides.

    That is what it adds to the heuristic, as it doubles the mover's and kills the others. An
    `eager` order favours the mover's nearly complete patterns, because forcing moves leave few
    replies to search. The same pass notes each move's dominators, for `undominated`.
    """
    for cell in range(rules.cells):
        out[cell], state.dominators[cell] = 0, -1
    for side, urgent in (mine, eager), (theirs, False):
        for index in range(side.count):
            missing = side.missing_cells[index]
            weight = weight_of(missing) << (max(4 - count_cells(missing), 0) if urgent else 0)
            rest = missing & moves
            while rest != 0:
                cell, rest = lowest_cell(rest), without_lowest(rest)
                out[cell] += -weight if rules.misere else weight
                state.dominators[cell] &= missing


@no_alloc_kernel
def weigh_threats(
    rules: Rules,
    state: SearchState,
    mine: Side,
    theirs: Side,
    occupied: int,
    moves: int,
    out: Priorities,
) -> None:
    """Under gravity, add to each move's weight for the threats that it makes or gives away.

    The mover's own rows are those that fall to it if the columns are filled in turn.
    """
    moves_last = count_cells(rules.board & ~occupied) % 2 == 1
    own_rows = state.upper_rows if moves_last else ~state.upper_rows
    in_time = ~all_above(rules, theirs.completing)
    while moves != 0:
        cell, moves = lowest_cell(moves), without_lowest(moves)
        move, threats = 1 << cell, state.threats_after[cell] & in_time
        out[cell] += (
            _THREAT * count_cells(threats)
            + _PLAYABLE_THREAT * count_cells(threats & legal_moves(rules, occupied | move))
            + _THREAT_ON_THREAT * count_cells(threats & just_above(rules, threats))
            + _UNDER_OWN_THREAT * count_cells(mine.completing & just_above(rules, move))
            + _ON_OWN_ROW * count_cells(move & own_rows)
        )


@no_alloc_kernel
def undominated(state: SearchState, moves: int) -> int:
    """Drop each move that has a dominator: another move in every live pattern through it.

    The dominator does all that the dropped move does, for attack and for defence.
    """
    rest = moves
    while rest != 0:
        cell, rest = lowest_cell(rest), without_lowest(rest)
        others = moves & ~(1 << cell)
        moves = others if state.dominators[cell] & others != 0 else moves
    return moves


@no_alloc_kernel
def noise(seed: int, cell: int) -> int:
    """A random number of 20 bits."""
    return position_hash(seed, cell) & 0xFFFFF


@no_alloc_kernel
def first_move(priorities: Priorities, moves: int) -> int:
    """The move with the highest priority; of equals, the lowest cell."""
    best = lowest_cell(moves)
    highest = priorities[best]
    while moves != 0:
        cell, moves = lowest_cell(moves), without_lowest(moves)
        best = cell if priorities[cell] > highest else best
        highest = max(highest, priorities[cell])
    return best
