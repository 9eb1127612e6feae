"""Runs proofs: on threads, with a guide, and within a table of fixed size."""

import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow import threads
from inarow.errors import InputError
from inarow.game.arrays import NO_MOVE, Model
from inarow.game.position import Position
from inarow.game.rules import RuleSet
from inarow.game.tally import FREE, set_position
from inarow.solver.proofs.descent import AT_A_LEAF, OUT_OF_ROOM, descend, expand
from inarow.solver.proofs.strategies import BYTES_PER_BRANCH, END, keep_only, make_strategies
from inarow.solver.proofs.table import (
    FAILED,
    NONE,
    PROVEN,
    UNDER_WAY,
    Node,
    bytes_per_node,
    forget,
    make_table,
)
from inarow.solver.proofs.walker import Walker, make_walker
from inarow.solver.threats.minimax import weigh_moves

_BRANCHES_PER_NODE = 6
_LEAST_NODES = 100
#: Between two looks at whether to go on.
_STRETCH = 20_000
#: A full table is halved up to so often, until the strategies use no more than this share.
_MOST_HALVINGS, _SHARE_AFTER_THINNING = 2, 0.9


class Attempt(NamedTuple):
    """A proof, or how far it is. Its `step` is among the search's strategies, until the next."""

    is_proven: bool
    has_failed: bool  #: then no more nodes will help
    move: int  #: the attacker's, if it is to move; until it is proven, the most visited
    step: int
    doubt: float


class ProofSearch:
    """Proves that one side wins. What it has found lasts from call to call, as far as it fits.

    The guide only chooses what to look at first; with none, moves are weighed by their patterns.
    """

    def __init__(
        self, rules: RuleSet, guide: Model | None, table_mb: float, thread_count: int = 1
    ) -> None:
        if not rules.marks_never_hurt:
            raise InputError("Proofs by threats need a game without misere and gravity.")
        thread_count = threads.thread_count(thread_count)
        self.rules, self.guide, cells = rules, guide, rules.cells
        node_bytes = bytes_per_node(cells) + _BRANCHES_PER_NODE * BYTES_PER_BRANCH
        room = max(int(table_mb * 1e6 / node_bytes), _LEAST_NODES)
        spare = thread_count * 2 * (cells + 1)  # for what each thread has under way
        self.table = make_table(room, spare, cells)
        self.strategies = make_strategies(_BRANCHES_PER_NODE * room, spare)
        self._walkers = [
            make_walker(rules, self.table, self.strategies) for _ in range(thread_count)
        ]
        #: Whether the strategies that it cannot drop have filled their room.
        self.is_full = False

    @property
    def nodes(self) -> int:
        """The positions visited so far. The guide's answers count as more."""
        return sum(int(walker.forcing["nodes"]) for walker in self._walkers)

    def prove(
        self,
        position: Position,
        mover_wins: bool,
        max_nodes: int,
        go_on: Callable[[], bool] = lambda: True,
    ) -> Attempt:
        """Try to prove that the side to move wins an unfinished position, or else that it loses."""
        limit = self.nodes + max_nodes
        for walker in self._walkers:
            set_position(walker.rules, walker.tally, position)
            walker.path["attacker"] = walker.tally["turn"] ^ (not mover_wins)
            walker.path["attack_key"], walker.path["nodes"][0] = 0, NONE
        try:
            while OUT_OF_ROOM in self._work_together(limit, go_on) and not self.is_full:
                self._thin_out()
        except BaseException:
            self.tidy()
            raise
        root = self.table.nodes[max(walker.path["nodes"][0] for walker in self._walkers)]
        return Attempt(
            is_proven=bool(root["state"] == PROVEN),
            has_failed=bool(root["state"] == FAILED) or self.is_full,
            move=int(root["move"] if root["state"] == PROVEN else _most_visited(root)),
            step=int(root["step"]),
            doubt=float(np.nan_to_num(root["doubt"], nan=0.5)),
        )

    def _work_together(self, limit: int, go_on: Callable[[], bool]) -> list[int]:
        """Returns how each thread's last descent ended. When one stops, all do."""
        over = threading.Event()

        def work(walker: Walker) -> int:
            while True:
                stretch = min(max(limit - self.nodes, 1), _STRETCH)
                ending = descend(walker, walker.forcing["nodes"] + stretch)
                if ending == AT_A_LEAF:
                    expand(walker, *self._advice(walker))
                if ending >= OUT_OF_ROOM or over.is_set() or self.nodes >= limit or not go_on():
                    over.set()
                    return ending

        with threads.using_threads(len(self._walkers), in_torch=None):
            return threads.spread(work, self._walkers)

    def _advice(self, walker: Walker) -> tuple[NDArray[np.float32], float]:
        rules, tally = self.rules, walker.tally
        if self.guide is None:
            gains = np.empty(rules.cells, np.int64)
            weigh_moves(walker.rules, tally, gains)
            return (gains / gains.max(initial=1)).astype(np.float32) ** 2, 0.0
        marks, turn = tally["marks"][: rules.cells], int(tally["turn"])
        grid = (marks[:, None] == (turn, 1 - turn)).view(np.int8).reshape(1, *rules.shape, 2)
        priors, values = self.guide(grid, (marks == FREE).view(np.int8)[None])
        return np.array(priors, np.float32).reshape(rules.cells), float(values[0])

    def _thin_out(self) -> None:
        """Forget the half of the positions that took least work, and the strategies of those."""
        head = self.strategies.head[0]
        for _ in range(_MOST_HALVINGS):
            visits = self.table.nodes["visits"][: self.table.head["count"][0]]
            self.tidy(least_visits=int(np.median(visits)) + 1)
            if head["count"] <= _SHARE_AFTER_THINNING * head["limit"]:
                return
        self.is_full = True

    def tidy(self, least_visits: int = 0) -> None:
        """Drop the positions with fewer visits, and the strategies that no other needs."""
        forget(self.table, least_visits)
        # Renumbered in place, so that no Ctrl-C comes between the strategies and their users.
        keep_only(self.strategies, self.table.nodes["step"][: self.table.head["count"][0]])
        self.table.latest[:] = END
        for walker in self._walkers:
            walker.path["nodes"][0] = NONE


def _most_visited(node: Node) -> int:
    options = node["options"][node["options"]["move"] >= 0]
    is_under_way = node["state"] == UNDER_WAY and len(options)
    return max(options[["visits", "prior", "move"]].tolist())[2] if is_under_way else NO_MOVE
