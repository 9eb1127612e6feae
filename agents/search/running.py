"""Runs tree searches for a batch of positions.

A compiled network searches one position at a time, in one kernel. Any other model is asked about
a leaf of every tree at once.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.agents.networks.patterns.compiled import CompiledNet, cached_forward
from inarow.agents.search.model import Model
from inarow.agents.search.tree import (
    EDGE_LAYOUT,
    HEAD_LAYOUT,
    NODE_LAYOUT,
    ROOT,
    Floats,
    Settings,
    Tree,
    descend,
    expand,
    rewind,
)
from inarow.game.arrays import ONGOING, WIN, Masks, Observations, Positions, Scores
from inarow.game.rules import Rules
from inarow.game.tally import Tally, is_open, make_tally, set_position
from inarow.kernels.intrinsics import check_signals
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.threats.forcing import Forcing, make_forcing, time_wins

_MAX_EDGES_AT_ONCE = 10_000_000
#: With forcing moves, a simulation may add several nodes that need no model.
_NODES_PER_SIMULATION = 8
#: Simulations between two looks at whether to go on.
_STRETCH = 32
_CERTAIN = 10_000  # less its plies, the rank of a win


class Search(NamedTuple):
    rules: Rules
    model: Model | CompiledNet
    simulations: int
    exploration: float
    forcing_nodes: int = 0  #: for each new position; see `tree`
    temperature: float = 1  #: above 1, it flattens the model's priors
    #: With forcing moves: how much worse than its position an untried move is expected to be,
    #: once the likely ones are tried.
    pessimism: float = 0.3
    #: If set, `puct` favours the move with the best value less this over the root of its visits.
    caution: float = 0

    @property
    def settings(self) -> Settings:
        """For plain PUCT."""
        own, none = (float(self.exploration), self.forcing_nodes), np.empty(0, np.int64)
        shaping = float(self.temperature), float(self.pessimism)
        return Settings(*own, *shaping, uct=False, noise_share=0.0, schedule=none, value_scale=0.0)


class Searched(NamedTuple):
    """What searches found at their roots. A move proven worse than another has all zeros."""

    visits: Scores
    priors: Scores
    move_values: Scores  #: for the moves with visits
    estimates: Floats  #: the model's values of the roots; NaN if it was not asked
    results: NDArray[np.int8]  #: ONGOING unless proven

    @property
    def policies(self) -> Scores:
        """The shares of the visits. The priors count as one more, which breaks ties."""
        weights = self.visits + self.priors
        return weights / weights.sum(axis=1, keepdims=True)

    @property
    def values(self) -> Floats:
        """Of each root: its result if that is proven, or else that of its most visited move."""
        best = np.arange(len(self.visits)), self.policies.argmax(axis=1)
        searched = np.where(self.visits[best] > 0, self.move_values[best], self.estimates)
        return np.where(self.results == ONGOING, searched, self.results).astype(np.float32)


class _Forest(NamedTuple):
    heads: NDArray[np.void]
    nodes: NDArray[np.void]
    edges: NDArray[np.void]
    tables: NDArray[np.int32]


class _Tools(NamedTuple):
    rules: Rules
    tally: Tally
    state: Forcing
    settings: Settings
    forest: _Forest
    roots: Positions
    noise: Scores


def search(
    how: Search,
    roots: Positions,
    settings: Settings,
    noise: Scores | None = None,
    go_on: Callable[[], bool] | None = None,
) -> Searched:
    """Search each root, unless `go_on`, which is asked now and then, ends that sooner."""
    rules, model, simulations = how.rules, how.model, how.simulations
    cells, count = int(rules["cells"]), len(roots)
    noise = np.zeros((count, cells), np.float32) if noise is None else noise.astype(np.float32)
    visits, priors, values = np.zeros((3, count, cells), np.float32)
    found = Searched(visits, priors, values, np.empty(count, np.float32), np.empty(count, np.int8))
    nodes = (simulations + 2) * (_NODES_PER_SIMULATION if settings.forcing_nodes else 1) + 2 * cells
    edges = (simulations + 2) * cells + nodes
    size = max(1, min(count, _MAX_EDGES_AT_ONCE // edges))
    # Searched whole and one after another, each tree takes the last one's room.
    shared = isinstance(model, CompiledNet) and not go_on
    trees, size = (1, max(count, 1)) if shared else (size, size)
    forest = _Forest(
        np.zeros(trees, HEAD_LAYOUT),
        np.empty((trees, nodes), NODE_LAYOUT),
        np.empty((trees, edges), EDGE_LAYOUT),
        np.empty((trees, 2 << nodes.bit_length() if settings.forcing_nodes else 0), np.int32),
    )
    scratch, lengths = (make_tally(), make_forcing()), np.empty(cells, np.int64)
    for start in range(0, count, size):
        part = slice(start, start + size)
        tools = _Tools(rules, *scratch, settings, forest, roots[part], noise[part])
        into, done = Searched._make(array[part] for array in found), 0
        while done < simulations and (done == 0 or not go_on or go_on()):
            goal = min(done + _STRETCH, simulations) if go_on else simulations
            if isinstance(model, CompiledNet):
                _grow(tools, model, done == 0, goal, into, lengths)
            else:
                _grow_together(tools, model, done == 0, goal, into, lengths)
            if forest.heads["simulations"].max() < goal:  # each root is proven, or has one move
                break
            done = goal
    return found


def _grow_together(
    tools: _Tools, model: Model, anew: bool, goal: int, into: Searched, lengths: NDArray[np.int64]
) -> None:
    count, cells = into.visits.shape
    shape = count, cells // tools.rules["columns"], tools.rules["columns"], 2
    waiting, power = np.empty(count, np.int64), 1 / tools.settings.temperature
    priors, values = np.empty((0, cells), np.float32), np.empty(0, np.float32)
    while True:
        grids, masks = np.empty(shape, np.int8), np.empty((count, cells), np.int8)
        if not (asked := _next_leaves(tools, anew, goal, waiting, priors, values, grids, masks)):
            return _report_all(tools, into, lengths)
        answer = model(grids[:asked], masks[:asked])
        priors, values = (np.ascontiguousarray(part, np.float32) for part in answer)
        priors, anew = priors**power, False


@no_alloc_kernel
def _grow(
    tools: _Tools,
    net: CompiledNet,
    anew: bool,
    goal: int,
    into: Searched,
    lengths: NDArray[np.int64],
) -> None:
    """The network's scores are logits, and the grid's is the value before tanh."""
    rules, tally, settings = tools.rules, tools.tally, tools.settings
    sharpness = np.float32(1 / settings.temperature)
    for index in range(len(tools.roots)):
        tree, priors = _tree(tools, index), into.priors[index]
        _visit(tools, tree, index, anew)
        while descend(rules, tally, tools.state, tree, settings, goal):
            value, highest = np.tanh(cached_forward(net, rules, tally, priors)), np.float32(-np.inf)
            for cell in range(rules.cells):
                highest = max(highest, priors[cell])
            for cell in range(rules.cells):
                priors[cell] = np.exp(max((priors[cell] - highest) * sharpness, np.float32(-60)))
            expand(tree, settings, priors, value)
            rewind(rules, tally, tree)
        _report(tools, tree, index, into, lengths)
        check_signals()


@no_alloc_kernel
def _next_leaves(
    tools: _Tools,
    anew: bool,
    goal: int,
    waiting: NDArray[np.int64],
    priors: Scores,
    values: Floats,
    grids: Observations,
    masks: Masks,
) -> int:
    """Give the `waiting` trees the model's answers, and list those that await it next.

    It is to see `grids` and `masks`. Returns how many they are.
    """
    rules, tally, count = tools.rules, tools.tally, 0
    for place, value in enumerate(values):
        expand(_tree(tools, waiting[place]), tools.settings, priors[place], value)
    for index in range(len(tools.roots)):
        tree = _tree(tools, index)
        _visit(tools, tree, index, anew)
        if descend(rules, tally, tools.state, tree, tools.settings, goal):
            planes = grids[count].flat
            for cell in range(rules.cells):
                planes[2 * cell] = tally.marks[cell] == tally.turn
                planes[2 * cell + 1] = tally.marks[cell] == 1 - tally.turn
                masks[count, cell] = is_open(rules, tally, cell)
            waiting[count], count = index, count + 1
    return count


@no_alloc_kernel
def _report_all(tools: _Tools, into: Searched, lengths: NDArray[np.int64]) -> None:
    for index in range(len(tools.roots)):
        _report(tools, _tree(tools, index), index, into, lengths)


@no_alloc_kernel
def _report(
    tools: _Tools, tree: Tree, index: int, into: Searched, lengths: NDArray[np.int64]
) -> None:
    root, forcing_nodes = tree.nodes[ROOT], tools.settings.forcing_nodes
    into.estimates[index], into.results[index] = root.estimate, root.result
    visits, priors, values = into.visits[index], into.priors[index], into.move_values[index]
    visits[:], priors[:], values[:], best = 0, 0, 0, -_CERTAIN - 1
    edges = tree.edges[root.first : root.first + root.count]
    for edge in edges:
        best = max(best, _rank(tree, edge.child) if forcing_nodes else 0)
    for edge in edges:
        if not forcing_nodes or _rank(tree, edge.child) == best:
            visits[edge.move], priors[edge.move] = edge.visits, edge.prior
            values[edge.move] = -tree.nodes[edge.child].value if edge.visits else 0
    if root.result == WIN and not root.count:  # by forcing moves, so the quickest of those
        _visit(tools, tree, index, False)
        time_wins(tools.rules, tools.tally, tools.state, forcing_nodes, lengths)
        for cell in range(len(lengths)):
            best = max(best, _CERTAIN - lengths[cell] if lengths[cell] else best)
        for cell in range(len(lengths)):
            priors[cell] = _CERTAIN - lengths[cell] == best


@no_alloc_kernel
def _rank(tree: Tree, child: int) -> int:
    """Of the move to `child`: quick wins first, then all that is open or tied, then slow losses."""
    node = tree.nodes[child]
    return 0 if child == ROOT or node.result == ONGOING else -node.result * (_CERTAIN - node.plies)


@no_alloc_kernel
def _visit(tools: _Tools, tree: Tree, index: int, anew: bool) -> None:
    """Put the tally at the tree's root."""
    if anew:
        tree.head[0].nodes = tree.head[0].edges = tree.head[0].simulations = 0
        tree.table[:] = ROOT
    set_position(tools.rules, tools.tally, tools.roots[index])


@no_alloc_kernel
def _tree(tools: _Tools, index: int) -> Tree:
    (heads, nodes, edges, tables), place = tools.forest, index % len(tools.forest.heads)
    return Tree(heads[place:], nodes[place], edges[place], tables[place], tools.noise[index])
