"""Runs tree searches for a batch of positions.

A compiled network searches one position at a time on each thread, in one kernel. Any other model
is asked about a leaf of every tree at once.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow import threads
from inarow.agents.networks.patterns.compiled import CompiledModel, CompiledNet, cached_forward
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
from inarow.errors import InputError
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
_BETWEEN_SIGNAL_CHECKS = 1024
#: The simulations that make a part for a thread. A smaller one is worth it only if a thread waits.
_PART, _PART_FOR_AN_IDLE_THREAD = 500, 20
_CERTAIN = 10_000  # less its plies, the rank of a win


class Roots(NamedTuple):
    """What searches found at their roots. A move proven worse than another has all zeros."""

    visits: Scores
    priors: Scores
    move_values: Scores  #: for the moves with visits
    estimates: Floats  #: the model's values of the roots; NaN if it was not asked
    results: NDArray[np.int8]  #: ONGOING unless proven


class _Forest(NamedTuple):
    heads: NDArray[np.void]
    nodes: NDArray[np.void]
    edges: NDArray[np.void]
    tables: NDArray[np.int32]


class _Tools(NamedTuple):
    rules: Rules
    tally: Tally
    state: Forcing
    lengths: NDArray[np.int64]  #: by cell, for timing wins
    settings: Settings
    forest: _Forest
    roots: Positions
    noise: Scores


def search(
    rules: Rules,
    model: Model,
    positions: Positions,
    settings: Settings,
    noise: Scores | None = None,
    go_on: Callable[[], bool] | None = None,
) -> Roots:
    """Search each position, unless `go_on`, which is asked now and then, ends that sooner."""
    cells, count, simulations = int(rules["cells"]), len(positions), settings.simulations
    noise = np.zeros((count, cells), np.float32) if noise is None else noise
    noise = np.ascontiguousarray(noise, np.float32)
    visits, priors, values = np.zeros((3, count, cells), np.float32)
    found = Roots(visits, priors, values, np.empty(count, np.float32), np.empty(count, np.int8))
    nodes = (simulations + 2) * (_NODES_PER_SIMULATION if settings.forcing_nodes else 1) + 2 * cells
    edges = (simulations + 2) * cells + nodes
    # Searched whole and one after another, each tree takes the last one's room.
    in_turn = isinstance(model, CompiledModel) and not go_on

    def search_part(part: slice) -> None:
        trees = 1 if in_turn else len(positions[part])
        forest = _Forest(
            np.zeros(trees, HEAD_LAYOUT),
            np.empty((trees, nodes), NODE_LAYOUT),
            np.empty((trees, edges), EDGE_LAYOUT),
            np.empty((trees, 2 << nodes.bit_length() if settings.forcing_nodes else 0), np.int32),
        )
        scratch = make_tally(), make_forcing(), np.empty(cells, np.int64)
        tools = _Tools(rules, *scratch, settings, forest, positions[part], noise[part])
        _grow_in_stretches(tools, model, Roots._make(array[part] for array in found), go_on)

    if in_turn:
        effort = _PART_FOR_AN_IDLE_THREAD if threads.has_idle_thread() else _PART
        threads.spread(search_part, threads.shards(count, math.ceil(effort / simulations)))
    else:
        size = max(1, _MAX_EDGES_AT_ONCE // edges)
        for start in range(0, count, size):
            search_part(slice(start, start + size))
    return found


def _grow_in_stretches(
    tools: _Tools, model: Model, into: Roots, go_on: Callable[[], bool] | None
) -> None:
    simulations, done = tools.settings.simulations, 0
    while done < simulations and (done == 0 or not go_on or go_on()):
        goal = min(done + _STRETCH, simulations) if go_on else simulations
        if isinstance(model, CompiledModel):
            _grow(tools, model.net, done == 0, goal, into)
        else:
            _grow_together(tools, model, done == 0, goal, into)
        if go_on and tools.forest.heads["simulations"].max() < goal:  # all are proven or forced
            break
        done = goal


def _grow_together(tools: _Tools, model: Model, anew: bool, goal: int, into: Roots) -> None:
    count, cells = into.visits.shape
    shape = count, cells // tools.rules["columns"], tools.rules["columns"], 2
    waiting, power = np.empty(count, np.int64), 1 / tools.settings.temperature
    priors, values = np.empty((0, cells), np.float32), np.empty(0, np.float32)
    while True:
        threads.check_abandoned()
        grids, masks = np.empty(shape, np.int8), np.empty((count, cells), np.int8)
        if not (asked := _next_leaves(tools, anew, goal, waiting, priors, values, grids, masks)):
            return _report_all(tools, into)
        priors, values = _checked_answer(model(grids[:asked], masks[:asked]), masks[:asked])
        priors, anew = priors if power == 1 else abs(priors) ** power, False


def _checked_answer(answer: tuple[Scores, Floats], masks: Masks) -> tuple[Scores, Floats]:
    """The kernels check no bounds. What a model says of an illegal move does not matter."""
    parts = [np.ascontiguousarray(part, np.float32) for part in answer]
    if (shapes := [part.shape for part in parts]) != [masks.shape, masks.shape[:1]]:
        raise InputError(
            f"A model must give probabilities {masks.shape} and values {masks.shape[:1]}, "
            f"but it gave {', '.join(map(str, shapes[:4]))}."
        )
    priors, values = parts
    if math.isnan(least := _least_prior(priors, values, masks)):
        raise InputError("A model's answer is not finite. Its training may have diverged.")
    if least < 0:
        raise InputError(f"A model must give probabilities, not logits such as {least:g}.")
    return priors, values


@no_alloc_kernel
def _least_prior(priors: Scores, values: Floats, masks: Masks) -> float:
    """Of the legal moves, or 0 if that is less. NaN if one of those or a value is not finite."""
    least, whole = 0.0, 0.0
    for leaf in range(len(masks)):
        whole += values[leaf]
        for cell in range(masks.shape[1]):
            prior = priors[leaf, cell] if masks[leaf, cell] else 0.0
            least, whole = min(least, prior), whole + prior
    return least if np.isfinite(whole) else np.nan


@no_alloc_kernel
def _grow(tools: _Tools, net: CompiledNet, anew: bool, goal: int, into: Roots) -> None:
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
            if tree.head[0].simulations % _BETWEEN_SIGNAL_CHECKS == _BETWEEN_SIGNAL_CHECKS - 1:
                check_signals()
        _report(tools, tree, index, into)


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
        expand(_tree(tools, waiting[place]), tools.settings, priors[place], min(max(value, -1), 1))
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
def _report_all(tools: _Tools, into: Roots) -> None:
    for index in range(len(tools.roots)):
        _report(tools, _tree(tools, index), index, into)


@no_alloc_kernel
def _report(tools: _Tools, tree: Tree, index: int, into: Roots) -> None:
    root, forcing_nodes, lengths = tree.nodes[ROOT], tools.settings.forcing_nodes, tools.lengths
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
