"""Alpha-beta, for exact and for depth-limited play alike.

A position has one true score at each depth: that of plain minimax, with the heuristic at the depth
limit. A depth that reaches the end of the game makes it exact. `negamax` returns

    alpha < returned < beta     the true score
    returned <= alpha           an upper bound on it
    returned >= beta            a lower bound on it

No technique changes the true score, so no answer depends on what the table held.
"""

from inarow.agents.minimax.defences import cannot_complete
from inarow.agents.minimax.patterns import (
    Side,
    heaviest,
    heuristic,
    survey,
    undominated,
    weigh_cells,
)
from inarow.agents.minimax.scores import GUESS_LIMIT, WON, for_child, for_parent
from inarow.agents.minimax.state import State, count_node, gave_up
from inarow.agents.minimax.symmetry import least_image
from inarow.agents.minimax.table import NO_MOVE, Entry, Table, look_up, store
from inarow.agents.minimax.threats import read_threats
from inarow.envs.bits import count_cells, lowest_cell
from inarow.envs.rules import Rules, legal_moves
from inarow.jit import lean_kernel

DEEPENING_STEP = 2  # scores swing with the side that moves last, so deepening keeps that side
_MIRRORED_UP_TO_MARKS = 8  # later positions seldom meet their own images


@lean_kernel
def negamax(
    rules: Rules,
    state: State,
    table: Table,
    mover: int,
    waiter: int,
    depth: int,
    alpha: int,
    beta: int,
) -> int:
    """Search a position in which no pattern is complete."""
    count_node(state)
    mine = survey(rules, state.needs[0], mover, waiter)
    theirs = survey(rules, state.needs[1], waiter, mover)
    if depth == 0:
        return heuristic(rules, mine, theirs)

    spent = _spent_cells(rules, state, mover, waiter, mine, theirs)
    free = rules.board & ~(mover | waiter | spent)
    depth = min(depth, count_cells(free))
    legal = legal_moves(rules, mover | waiter) & free
    moves, score = read_threats(rules, state, mine, theirs, legal, depth)
    if moves == 0:
        return score

    first, second, symmetry = mover | spent, waiter | spent, 0
    if count_cells(mover | waiter) <= _MIRRORED_UP_TO_MARKS:
        first, second, symmetry = least_image(state, first, second)
    exact = depth == count_cells(free)
    lower, upper, hint = -WON, WON, NO_MOVE
    if state.table and depth > 1:
        lower, upper, hint = look_up(table, first, second, depth)
        if hint == NO_MOVE and not exact and depth > DEEPENING_STEP + 1:
            hint = look_up(table, first, second, depth - DEEPENING_STEP).move
    if lower < beta and upper > alpha:
        upper = min(upper, _ceiling(state, mine, depth, exact, alpha, True))
        lower = max(lower, -_ceiling(state, theirs, depth, exact, -beta, False))
    if lower >= beta or lower == upper:
        return lower
    if upper <= alpha:
        return upper
    alpha, beta = max(alpha, lower), min(beta, upper)

    weights = state.weights[depth]
    if state.ordering:
        weigh_cells(rules, state, mine, theirs, weights)
        if depth == 1 and not exact:
            return heuristic(rules, mine, theirs) + weights[heaviest(weights, moves)]
        if state.dead_cells:
            moves = undominated(state, moves)
        for cell in range(rules.cells if hint != NO_MOVE else 0):
            if state.symmetries[symmetry, cell] == hint:
                weights[cell] = WON

    best, best_move, nodes_before = -WON, 0, state.nodes
    while moves != 0 and best < beta:
        cell = heaviest(weights, moves) if state.ordering else lowest_cell(moves)
        moves ^= 1 << cell
        low, high = for_child(beta), for_child(max(alpha, best))
        reply = negamax(rules, state, table, waiter, mover | 1 << cell, depth - 1, low, high)
        if gave_up(state):
            return 0
        if for_parent(reply) > best:
            best, best_move = for_parent(reply), cell

    if state.table and depth > 1:
        lower, upper = best if best > alpha else lower, best if best < beta else upper
        entry = Entry(lower, upper, state.symmetries[symmetry, best_move])
        store(table, first, second, depth, entry, state.nodes - nodes_before)
    return best


@lean_kernel
def _spent_cells(
    rules: Rules, state: State, mover: int, waiter: int, mine: Side, theirs: Side
) -> int:
    """The cells that no longer matter. Keys give them to both sides, which merges positions."""
    spent = mover & ~mine.cells | waiter & ~theirs.cells
    if state.dead_cells:
        spent |= rules.board & ~(mine.cells | theirs.cells)
    return spent


@lean_kernel
def _ceiling(state: State, side: Side, depth: int, exact: bool, alpha: int, on_turn: bool) -> int:
    """An upper bound on a side's score, sought only if it would show that `alpha` stands."""
    if alpha > GUESS_LIMIT:  # only a faster win would do
        plies = min(depth, WON - alpha - 1)
        seen = 0 if not state.blocks else 4 if state.forks and depth >= 3 else 2
        if plies <= (seen if on_turn else 0) or cannot_complete(state, side, plies, on_turn):
            return alpha
    elif exact and alpha >= 0 and cannot_complete(state, side, depth, on_turn):
        return 0
    return WON
