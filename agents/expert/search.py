"""What the expert's kernels share: one search, and the one question that they put to it."""

from typing import NamedTuple

from inarow.game.rules import Rules
from inarow.kernels.bits import count_cells
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.frontier import Frontier
from inarow.solver.exact.patterns import start_surveys, survey
from inarow.solver.exact.search import negamax
from inarow.solver.exact.state import SearchState, Side
from inarow.solver.exact.table import Table
from inarow.solver.limits import TO_THE_END


class Search(NamedTuple):
    rules: Rules
    state: SearchState
    table: Table
    empty_frontier: Frontier


@no_alloc_kernel
def begin(search: Search, own: int, other: int) -> tuple[Side, Side]:
    """Get ready to search a position's moves. Returns each side's live patterns."""
    start_surveys(search.rules, search.state, count_cells(own | other))
    return survey(search.state, own, other)


@no_alloc_kernel
def reply_score(search: Search, own: int, other: int, cell: int, most: int) -> int:
    """After a move on `cell` that does not end the game, a bound on the other side's score.

    The bound is at most `most` exactly if the score is.
    """
    rules, state, table, frontier = search
    after = own | 1 << cell
    return negamax(rules, state, table, frontier, other, after, TO_THE_END, most, most + 1)
