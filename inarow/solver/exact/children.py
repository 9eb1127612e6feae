"""Looks up the position after each move in the table, before any of them is searched.

Under gravity there are so few moves that this costs less than searching the wrong one.
"""

from inarow.game.arrays import NO_MOVE
from inarow.kernels.bits import count_cells, lowest_cell, without_lowest
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.keys import canonical_key, spent_marks_after
from inarow.solver.exact.state import SearchState, Side
from inarow.solver.exact.table import Key, Table, look_up, prefetch_entry
from inarow.solver.scores import WON, for_parent


@no_alloc_kernel
def prefetch_children(
    state: SearchState,
    table: Table,
    own: int,
    other: int,
    mine: Side,
    theirs: Side,
    moves: int,
    depth: int,
) -> None:
    """Note each move's key for `recall_children`, and have all their entries fetched at once."""
    marks = count_cells(own | other) + 1
    while moves != 0:
        cell, moves = lowest_cell(moves), without_lowest(moves)
        spent = spent_marks_after(own, other, mine, theirs, 1 << cell)
        key, _ = canonical_key(state, Key(other | spent, own | 1 << cell | spent, depth - 1), marks)
        state.keys_after[cell, 0], state.keys_after[cell, 1] = key.first, key.second
        prefetch_entry(table, key)


@no_alloc_kernel
def recall_children(
    state: SearchState, table: Table, moves: int, depth: int, alpha: int, beta: int
) -> tuple[int, int, int]:
    """The moves that the table leaves open; and of the others, the best score and its move.

    A score that reaches `beta` is an enhanced transposition cutoff.
    """
    rest, best, best_move = moves, -WON, 0
    while rest != 0:
        cell, rest = lowest_cell(rest), without_lowest(rest)
        reply = look_up(table, Key(state.keys_after[cell, 0], state.keys_after[cell, 1], depth - 1))
        if reply.move == NO_MOVE:
            continue
        at_least, at_most = for_parent(reply.upper), for_parent(reply.lower)
        if at_least >= beta:
            return 0, at_least, cell
        if at_most <= alpha:
            moves ^= 1 << cell
            if at_most > best:
                best, best_move = at_most, cell
    return moves, best, best_move
