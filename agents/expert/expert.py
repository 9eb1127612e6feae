"""The expert, as the planner and the prover ask it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from inarow import threads
from inarow.agents.expert.advice import Advice, advise, game_value, keep_sound
from inarow.agents.expert.lookahead import value_games
from inarow.agents.expert.search import Search
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.game.arrays import Bitboards, Positions, Scores
from inarow.solver.exact.frontier import NO_FRONTIER
from inarow.solver.exact.state import make_states
from inarow.solver.exact.table import make_table
from inarow.solver.limits import UNLIMITED_NODES

#: Of a batch. Positions differ widely in their cost, so threads need many to end together.
_PARTS = 64


class OutOfReachError(Exception):
    """The found rules are too hard to solve, or their tree is too large to walk."""


class Expert:
    """For a board of up to 64 cells.

    `move_values` does what it can within a budget, so its answers depend on what `table` holds.
    The other answers are exact, and so do not.
    """

    def __init__(self, rules: FoundRules, table_mb: int) -> None:
        self.rules, self.table = rules, make_table(table_mb, rules.cells)
        (self._state,) = make_states(rules)
        self._search = Search(rules.compiled, self._state, self.table, NO_FRONTIER)
        #: Once it has visited so many nodes in all, an exact answer raises `OutOfReachError`.
        self.most_nodes = UNLIMITED_NODES

    @property
    def nodes(self) -> int:
        """The positions visited so far, but for those of other threads."""
        return int(self._state["nodes"])

    def move_values(
        self, positions: Positions, ends: NDArray[np.int64], nodes: int, discount: float
    ) -> Scores:
        """(n, cells): each move's result, discounted by how long it takes; NaN if unknown.

        The positions are those of games that end at `ends`, and each has at most `nodes`.
        """
        values = np.full((len(positions), self.rules.cells), np.nan, np.float32)
        value_games(self._search, positions, ends, nodes, float(discount), values)
        return values

    def game_value(self) -> int:
        """For the side that moves first."""
        with self._within_budget():
            return game_value(self._search)

    def advise(self, positions: Positions, goal: int) -> Advice:
        """In positions that are worth at least `goal`."""
        kinds = np.int64, np.int64, np.int64, np.int8, np.bool_
        advice = Advice._make(np.empty(len(positions), kind) for kind in kinds)

        def answer(search: Search, part: slice) -> None:
            advise(search, positions[part], goal, Advice._make(array[part] for array in advice))

        self._answer_all(answer, len(positions))
        return advice

    def sound(self, positions: Positions, moves: Bitboards, scores: NDArray[np.int64]) -> Bitboards:
        """Those of each position's `moves` that reach its score; see `solver/scores.py`."""
        moves = moves.copy()

        def answer(search: Search, part: slice) -> None:
            keep_sound(search, positions[part], scores[part], moves[part])

        self._answer_all(answer, len(positions))
        return moves

    def _answer_all(self, answer: Callable[[Search, slice], None], count: int) -> None:
        """Threads share the table, so their nodes vary. Under a budget, that would decide."""
        if self.most_nodes != UNLIMITED_NODES or not threads.has_idle_thread():
            with self._within_budget():
                return answer(self._search, slice(count))

        def answer_part(part: slice) -> None:
            (state,) = make_states(self.rules)
            state["node_limit"] = UNLIMITED_NODES
            answer(self._search._replace(state=state), part)

        threads.spread(answer_part, threads.shards(count, 1 + count // _PARTS))

    @contextmanager
    def _within_budget(self) -> Iterator[None]:
        self._state["node_limit"] = self.most_nodes
        yield
        if self.nodes > self.most_nodes:
            raise OutOfReachError(f"solving them takes more than {self.most_nodes:,} nodes")
