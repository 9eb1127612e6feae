"""A search whose tree lasts from move to move of a game, and which threads share."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow import threads
from inarow.agents.networks.patterns.compiled import CompiledModel
from inarow.agents.search.model import Guide
from inarow.agents.search.policies import Searched, by_visits, checked_positions, settings_of
from inarow.agents.search.running import Tools, grow, grow_to, make_roots, make_tools, rank
from inarow.agents.search.tree import (
    EDGE_LAYOUT,
    NODE_LAYOUT,
    NONE,
    OPTION_LAYOUT,
    ROOM_PER_EDGE,
    Tree,
    edges_of,
    make_trees,
    share_used,
    tree_of,
)
from inarow.errors import InputError, check_range
from inarow.game.arrays import NO_MOVE, Masks, Observations
from inarow.game.rules import RuleSet
from inarow.kernels.jit import no_alloc_kernel

MIN_MEMORY_MB, MAX_MEMORY_MB = 4, 32_768
#: A node has at most 16 bytes in each of the two hash tables. Its options come on top.
_BYTES_PER_NODE = NODE_LAYOUT.itemsize + ROOM_PER_EDGE * EDGE_LAYOUT.itemsize + 2 * 16
#: About so many of the cells are options, over all nodes.
_SHARE_OF_CELLS = 2 / 3


class Thought(NamedTuple):
    found: Searched
    simulations: int  #: without those of earlier moves
    line: list[int]  #: the moves that it expects, from its own on


class LastingSearch:
    """PUCT. The tree is emptied for a new game, and when it is more than half full."""

    def __init__(self, rules: RuleSet, guide: Guide, thread_count: int, memory_mb: float) -> None:
        self._rules, self._guide, self._settings = rules, guide, settings_of(guide, 1)
        self._thread_count = threads.thread_count(thread_count)
        if thread_count > 1 and not isinstance(guide.model, CompiledModel):
            raise InputError(
                "Threads share a search only with a compiled network, such as pretrained:gomoku."
            )
        self.resize(memory_mb)

    def resize(self, memory_mb: float) -> None:
        check_range("A search's memory_mb", memory_mb, MIN_MEMORY_MB, MAX_MEMORY_MB)
        self.memory_mb = memory_mb
        vars(self).pop("_trees", None)
        #: The cells that were marked at the latest root, if the tree is of further use.
        self._marked: NDArray[np.bool_] | None = None

    @cached_property
    def _trees(self) -> Tree:
        each = round(_SHARE_OF_CELLS * self._rules.cells)
        nodes = int(self.memory_mb * 1e6 / (_BYTES_PER_NODE + each * OPTION_LAYOUT.itemsize))
        proving = self._guide.forcing_nodes > 0
        return make_trees(1, nodes, nodes * each, proving, nodes, self._thread_count)

    def think(
        self,
        observation: Observations,
        mask: Masks,
        simulations: int,
        go_on: Callable[[], bool] | None,
    ) -> Thought:
        """About a batch of one. It ends sooner on a proof, a forced move or a full tree."""
        rules, model, head = self._rules, self._guide.model, self._trees.head
        position, marked = checked_positions(rules, observation, mask), np.any(observation, axis=3)
        settings = self._settings._replace(simulations=simulations)
        noise, roots = np.zeros((1, rules.cells), np.float32), make_roots(1, rules.cells)
        all_tools = [
            make_tools(rules.compiled, settings, self._trees, position, noise)
            for _ in range(self._thread_count)
        ]

        def take_part(tools: Tools) -> None:
            unread = make_roots(1, rules.cells)
            grow(tools, model, unread, go_on, anew=False, walkers=self._thread_count)

        anew, self._marked = not self._serves(marked), None  # an interrupted search spoils it
        head["root"], head["simulations"] = NONE, 0
        grow_to(0, all_tools[0], model, roots, anew)
        with threads.using_threads(self._thread_count, in_torch=None):
            threads.spread(take_part, all_tools)
        grow_to(0, all_tools[0], model, roots, anew=False)  # a report, now that all have stopped
        self._marked = marked

        found, line = by_visits(roots, mask, self._guide.caution), np.empty(rules.cells, np.int64)
        length = _expected_line(self._trees, found.moves[0], line)
        return Thought(found, int(head["simulations"].item()), line[:length].tolist())

    def _serves(self, marked: NDArray[np.bool_]) -> bool:
        """A tree that does not prove cannot look a position up."""
        # Asked first, so that its kernel loads with the first search and not on a later clock.
        has_room = share_used(Tree._make(part[0] for part in self._trees)) < 0.5
        if self._marked is None or not self._guide.forcing_nodes:
            return False
        is_later = (marked >= self._marked).all() and (marked > self._marked).any()
        return has_room and bool(is_later)


@no_alloc_kernel
def _expected_line(trees: Tree, first_move: int, line: NDArray[np.int64]) -> int:
    """After `first_move` come the best proven moves, or the most visited. Returns how many."""
    tree, line[0], length = tree_of(trees, 0), first_move, 0
    node = tree.nodes[tree.head[0].root]
    while node.winning_move == NO_MOVE:
        child, best = NONE, (-np.inf, np.int64(0))
        for place, edge in enumerate(tree.edges[edges_of(node)]):
            option = tree.options[node.first_option + place]
            merit = float(rank(tree, edge.child)), np.int64(edge.visits)
            if merit > best and (length or option.move == first_move):
                child, best, line[length] = edge.child, merit, option.move
        if child == NONE:
            return max(length, 1)
        node, length = tree.nodes[child], length + 1
    line[length] = node.winning_move if length else first_move
    return length + 1
