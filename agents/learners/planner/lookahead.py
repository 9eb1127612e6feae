"""The solver's search, on the rules that a learner found, with a budget of nodes and no book.

It knows nothing of the real game: where the found rules are wrong, so are its answers.
On a large board it has only the search of forcing moves.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.agents.episodes import Episodes
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.game.arrays import Positions, Scores
from inarow.game.encoding import positions_of
from inarow.game.rules import Rules, legal_moves
from inarow.game.tally import Tally, is_open, make_tally, set_position
from inarow.kernels.bits import WORD, count_cells, has_cell, lowest_cell, without_lowest
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.frontier import NO_FRONTIER, Frontier
from inarow.solver.exact.patterns import start_surveys, survey
from inarow.solver.exact.search import negamax
from inarow.solver.exact.state import SearchState, make_states
from inarow.solver.exact.table import Table, make_table
from inarow.solver.limits import TO_THE_END, gave_up
from inarow.solver.scores import UNFINISHED, WON
from inarow.solver.threats.forcing import Forcing, defences, make_forcing, time_wins

_TABLE_MB = 8
_GLANCE = 4  # nodes for each move


class _Search(NamedTuple):
    rules: Rules
    state: SearchState
    table: Table
    no_frontier: Frontier
    discount: float


class Lookahead:
    """Values moves exactly, as far as `nodes` for each position go."""

    def __init__(
        self, shape: tuple[int, int], found: FoundRules, nodes: int, discount: float
    ) -> None:
        self._nodes, self._cells = nodes, shape[0] * shape[1]
        rules = found.compiled
        if self._cells > WORD:
            self.table = np.zeros(1, np.int64)
            self._forcing = rules, make_tally(), make_forcing(), float(discount)
            return
        (state,) = make_states(found)
        #: What it solves within its budget depends on this, so resuming must restore it.
        self.table = make_table(_TABLE_MB, self._cells)
        self._search = _Search(rules, state, self.table, NO_FRONTIER, float(discount))

    def move_values(self, episodes: Episodes) -> Scores:
        """(moves, cells): each move's result, discounted by how long it takes; NaN if unknown."""
        return self._values(positions_of(episodes.observations), episodes.ends, self._nodes)

    def separate_values(self, positions: Positions, nodes: int) -> Scores:
        """The same for positions that come from no one game, and that share these `nodes`."""
        each = max(self._nodes, nodes // max(1, len(positions)))
        return self._values(positions, 1 + np.arange(len(positions)), each)

    def _values(self, positions: Positions, ends: NDArray[np.int64], nodes: int) -> Scores:
        values = np.full((len(positions), self._cells), np.nan, np.float32)
        if self._cells > WORD:
            _value_by_force(*self._forcing, positions, nodes, np.empty(self._cells, int), values)
        else:
            _value_games(self._search, positions, ends, nodes, values)
        return values


@no_alloc_kernel
def _value_by_force(
    rules: Rules,
    tally: Tally,
    state: Forcing,
    discount: float,
    positions: Positions,
    nodes: int,
    lengths: NDArray[np.int64],
    values: Scores,
) -> None:
    """The moves that win by force, or else those that fail to stop such a win."""
    for index, position in enumerate(positions):
        set_position(rules, tally, position)
        if time_wins(rules, tally, state, nodes, lengths):
            for cell, length in enumerate(lengths):
                values[index, cell] = discount ** (length - 1) if length else np.nan
        else:
            for cell in range(rules.cells):
                values[index, cell] = -discount if is_open(rules, tally, cell) else np.nan
            state.node_limit, moves = state.nodes + nodes, state.moves[0]
            for cell in moves[: defences(rules, tally, state, moves)]:
                values[index, cell] = np.nan


@no_alloc_kernel
def _value_games(
    search: _Search, positions: Positions, ends: NDArray[np.int64], nodes: int, values: Scores
) -> None:
    """Work back from each game's end. Those before a position that is too hard get a glance."""
    start = 0
    for end in ends:
        budget = nodes
        for index in range(end - 1, start - 1, -1):
            own, other = positions[index, 0], positions[index, 1]
            if not _value_moves(search, own, other, budget, values[index]):
                budget = min(nodes, _GLANCE * count_cells(legal_moves(search.rules, own | other)))
        start = end


@no_alloc_kernel
def _value_moves(search: _Search, own: int, other: int, nodes: int, values: Scores) -> bool:
    """Fill in `values`, and tell whether that solves the position."""
    rules, state = search.rules, search.state
    start_surveys(rules, state, count_cells(own | other))
    ending = survey(state, own, other)[0].completing
    unknown, won = legal_moves(rules, own | other), False
    for _ in range(2):  # the second pass shares out what the easy moves left
        pending = unknown
        while pending != 0:
            cell, share = lowest_cell(pending), nodes // count_cells(pending)
            pending, before = without_lowest(pending), state.nodes
            state.node_limit = before + share
            if has_cell(ending, cell):
                score = -WON if rules.misere else WON
            else:
                score = _move_score(search, other, own | 1 << cell)
            nodes -= min(state.nodes - before, share)
            if score != UNFINISHED:
                values[cell] = np.sign(score) * search.discount ** max(WON - abs(score), 0)
                unknown, won = unknown & ~(1 << cell), won or score > 0
    return won or unknown == 0


@no_alloc_kernel
def _move_score(search: _Search, own: int, other: int) -> int:
    """For the side that has just moved. A win is timed as well as the nodes that are left allow."""
    score = _bound(search, own, other, 0)
    if score == 0:
        score = max(_bound(search, own, other, 1), 0)
    while 0 < score < WON:
        quicker = _bound(search, own, other, score + 1)
        if quicker <= score or quicker == UNFINISHED:
            break
        score = quicker
    return score


@no_alloc_kernel
def _bound(search: _Search, own: int, other: int, target: int) -> int:
    """A lower bound on that score if it reaches `target`, and else an upper one."""
    rules, state, table, frontier, _ = search
    reply = negamax(rules, state, table, frontier, own, other, TO_THE_END, -target, 1 - target)
    return UNFINISHED if gave_up(state) else -reply
