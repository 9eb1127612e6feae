"""Alpha-beta, for exact and for depth-limited play alike.

A position has one true score at each depth: that of plain minimax, with the heuristic at the depth
limit. A depth that reaches the end of the game makes it exact. `negamax` returns

    alpha < returned < beta     the true score
    returned <= alpha           an upper bound on it
    returned >= beta            a lower bound on it

No technique changes the true score, so no answer depends on what the table held.
"""

from inarow.game.arrays import NO_MOVE
from inarow.game.rules import Rules, legal_moves
from inarow.kernels.bits import count_cells, lowest_cell, without_lowest
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.children import prefetch_children, recall_children
from inarow.solver.exact.claimeven import claimeven_cutoff
from inarow.solver.exact.defences import cannot_complete
from inarow.solver.exact.frontier import FRONTIER_MARKS, Frontier, frontier_score
from inarow.solver.exact.keys import canonical_key, spent_cells
from inarow.solver.exact.ordering import (
    Priorities,
    first_move,
    noise,
    undominated,
    weigh_moves,
    weigh_threats,
)
from inarow.solver.exact.patterns import heuristic, survey
from inarow.solver.exact.state import SearchState, Side
from inarow.solver.exact.table import Entry, Key, Table, look_up, store
from inarow.solver.exact.tactics import plies_read, read_threats
from inarow.solver.limits import count_node, gave_up
from inarow.solver.scores import GUESS_LIMIT, UNFINISHED, WON, for_child, for_parent

DEEPENING_STEP = 2  # scores swing with the side that moves last, so deepening keeps that side
_PLIES_SHARED_OUT = 2  # from the root, among threads


@no_alloc_kernel
def negamax(
    rules: Rules,
    state: SearchState,
    table: Table,
    frontier: Frontier,
    own: int,
    other: int,
    depth: int,
    alpha: int,
    beta: int,
) -> int:
    """Search a position in which no pattern is complete."""
    count_node(state)
    occupied, marks = own | other, count_cells(own | other)
    mine, theirs = survey(state, own, other)
    if depth == 0:
        return heuristic(rules, mine, theirs)

    spent = spent_cells(rules, state, own, other, mine, theirs)
    free = rules.board & ~(occupied | spent)
    exact, depth = depth >= count_cells(free), min(depth, count_cells(free))
    legal = legal_moves(rules, occupied) & free
    moves, score = read_threats(rules, state, mine, theirs, occupied, legal, depth)
    if moves == 0:
        return score
    priorities = state.priorities[depth]
    if state.ordering and depth == 1 and not exact:  # each move's gain is known without making it
        weigh_moves(rules, state, mine, theirs, moves, False, priorities)
        return heuristic(rules, mine, theirs) + priorities[first_move(priorities, moves)]

    has_choice = without_lowest(moves) != 0
    key, symmetry = Key(own | spent, other | spent, depth), 0
    lower, upper, hint = -WON, WON, NO_MOVE
    if state.table and has_choice:  # a forced move is quicker to follow than to look up
        key, symmetry = canonical_key(state, key, marks)
        lower, upper, hint = _recall(table, key, exact)
        if lower >= beta or upper <= alpha or lower == upper:
            return lower if lower >= beta else upper
    if _cannot_beat(state, mine, True, depth, exact, alpha):
        return alpha
    if _cannot_beat(state, theirs, False, depth, exact, -beta):
        return beta
    if exact and marks == FRONTIER_MARKS and len(frontier) > 0:
        score = frontier_score(rules, frontier, own, other)
        if score != UNFINISHED:
            return score
    if state.claimeven and exact and depth >= 2:
        score = claimeven_cutoff(rules, state, mine, theirs, occupied, moves, beta)
        if score >= beta:
            return score
    alpha, beta = max(alpha, lower), min(beta, upper)

    best, best_move, nodes_before = -WON, 0, state.nodes
    if state.children and exact and has_choice:
        prefetch_children(state, table, own, other, mine, theirs, moves, depth)
        moves, best, best_move = recall_children(state, table, moves, depth, alpha, beta)
    if state.ordering and without_lowest(moves) != 0:
        weigh_moves(rules, state, mine, theirs, moves, True, priorities)
        if state.threat_ordering and exact:
            weigh_threats(rules, state, mine, theirs, occupied, moves, priorities)
        moves = undominated(state, moves) if state.dead_cells else moves
        _promote(state, priorities, moves, symmetry, hint)
    while moves != 0 and best < beta:
        cell = first_move(priorities, moves) if state.ordering else lowest_cell(moves)
        moves ^= 1 << cell
        low, high = for_child(beta), for_child(max(alpha, best))
        reply = negamax(rules, state, table, frontier, other, own | 1 << cell, depth - 1, low, high)
        if gave_up(state):
            return 0
        if for_parent(reply) > best:
            best, best_move = for_parent(reply), cell
        if state.helper != 0 and marks < state.root_marks + _PLIES_SHARED_OUT:
            _stray(rules, state, priorities)

    if state.table and has_choice:
        lower, upper = best if best > alpha else lower, best if best < beta else upper
        entry = Entry(lower, upper, state.symmetries[symmetry, best_move])
        store(table, key, entry, state.nodes - nodes_before)
    return best


@no_alloc_kernel
def _recall(table: Table, key: Key, exact: bool) -> Entry:
    """The table's entry, or else at least the best move of the previous, shallower search."""
    entry, earlier = look_up(table, key), key.depth - DEEPENING_STEP
    if entry.move != NO_MOVE or exact or earlier <= 1:
        return entry
    return Entry(-WON, WON, look_up(table, Key(key.first, key.second, earlier)).move)


@no_alloc_kernel
def _cannot_beat(
    state: SearchState, side: Side, on_turn: bool, depth: int, exact: bool, score: int
) -> bool:
    """Whether a side needs a win to do better than `score`, and provably has none in time."""
    if score > GUESS_LIMIT:
        plies = min(depth, WON - score - 1)
        read = plies_read(state, depth, on_turn)
        return plies <= read or cannot_complete(state, side, plies, on_turn)
    return exact and score >= 0 and cannot_complete(state, side, depth, on_turn)


@no_alloc_kernel
def _promote(
    state: SearchState, priorities: Priorities, moves: int, symmetry: int, hint: int
) -> None:
    """Put the table's move first. The table knows it as it lies in the canonical form."""
    while hint != NO_MOVE and moves != 0:
        cell, moves = lowest_cell(moves), without_lowest(moves)
        if state.symmetries[symmetry, cell] == hint:
            priorities[cell] = WON


@no_alloc_kernel
def _stray(rules: Rules, state: SearchState, priorities: Priorities) -> None:
    """Send a helper thread through the remaining moves in an order of its own.

    The main thread then finds in the table what the helpers have finished.
    """
    for cell in range(rules.cells):
        priorities[cell] = noise(state.helper, cell)
