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
from inarow.agents.search.simulation import Settings, Walker, descend, expand, make_walker, rewind
from inarow.agents.search.tree import (
    PATH_LAYOUT,
    ROOM_PER_EDGE,
    Floats,
    Tree,
    clear,
    edges_of,
    make_trees,
    options_of,
    proves,
    tree_of,
)
from inarow.errors import InputError
from inarow.game.arrays import NO_MOVE, ONGOING, Masks, Model, Observations, Positions, Scores
from inarow.game.rules import Rules
from inarow.game.tally import is_open, set_position
from inarow.kernels.intrinsics import check_signals, lock, unlock
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.threats.forcing import time_wins

_MAX_ITEMS_AT_ONCE = 20_000_000
#: With forcing moves, a simulation may add several nodes that need no model.
_NODES_PER_SIMULATION = 8
_MAX_THREES_KEPT = 500_000
#: A thread's simulations between two looks at whether to go on.
_STRETCH = 16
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


class Tools(NamedTuple):
    """For one thread. The positions have a tree and a path each, or take turns with one."""

    walker: Walker
    lengths: NDArray[np.int64]  #: by cell, for timing wins
    settings: Settings
    trees: Tree
    paths: NDArray[np.void]
    roots: Positions
    noise: Scores


def make_roots(count: int, cells: int) -> Roots:
    visits, priors, values = np.zeros((3, count, cells), np.float32)
    return Roots(visits, priors, values, np.empty(count, np.float32), np.empty(count, np.int8))


def make_tools(
    rules: Rules, settings: Settings, trees: Tree, roots: Positions, noise: Scores
) -> Tools:
    lengths, paths = np.empty(rules["cells"], np.int64), np.empty(len(trees.head), PATH_LAYOUT)
    return Tools(make_walker(rules), lengths, settings, trees, paths, roots, noise)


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
    found = make_roots(count, cells)
    nodes = (simulations + 2) * (_NODES_PER_SIMULATION if settings.forcing_nodes else 1) + 2 * cells
    options = (simulations + 2) * cells + nodes
    threes = min(4 * simulations * settings.three_nodes, _MAX_THREES_KEPT)
    # Searched whole and one after another, each tree takes the last one's room.
    in_turn = isinstance(model, CompiledModel) and not go_on

    def search_part(part: slice) -> None:
        roots, into = positions[part], Roots._make(array[part] for array in found)
        proving = settings.forcing_nodes > 0
        trees = make_trees(1 if in_turn else len(roots), nodes, options, proving, threes)
        grow(make_tools(rules, settings, trees, roots, noise[part]), model, into, go_on)

    if in_turn:
        effort = _PART_FOR_AN_IDLE_THREAD if threads.has_idle_thread() else _PART
        threads.spread(search_part, threads.shards(count, math.ceil(effort / simulations)))
    else:
        size = max(1, _MAX_ITEMS_AT_ONCE // (options + ROOM_PER_EDGE * nodes + threes))
        for start in range(0, count, size):
            search_part(slice(start, start + size))
    return found


def grow(
    tools: Tools,
    model: Model,
    into: Roots,
    go_on: Callable[[], bool] | None,
    anew: bool = True,
    walkers: int = 1,
) -> None:
    """Search, and report `into` those roots. Unless `anew`, the trees are taken as they are.

    So many `walkers` add to the trees' simulations at once.
    """
    simulations, heads, done = tools.settings.simulations, tools.trees.head, 0
    while done < simulations and (done == 0 or not go_on or go_on()):
        goal = min(done + walkers * _STRETCH, simulations) if go_on else simulations
        grow_to(goal, tools, model, into, anew)
        done, anew = int(heads["simulations"].max()), False
        if done < goal:  # all are proven, forced or full
            break


def grow_to(goal: int, tools: Tools, model: Model, into: Roots, anew: bool) -> None:
    if isinstance(model, CompiledModel):
        _grow_compiled(tools, model.net, anew, goal, into)
    else:
        _grow_together(tools, model, anew, goal, into)


def _grow_together(tools: Tools, model: Model, anew: bool, goal: int, into: Roots) -> None:
    (count, cells), columns = into.visits.shape, tools.walker.rules["columns"]
    shape = count, cells // columns, columns, 2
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
    parts = [np.array(part, np.float32, order="C") for part in answer]  # copies, to be overwritten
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
def _grow_compiled(tools: Tools, net: CompiledNet, anew: bool, goal: int, into: Roots) -> None:
    """The network's scores are logits, and the grid's is the value before tanh."""
    walker, settings, path = tools.walker, tools.settings, tools.paths[0]
    sharpness, cells = np.float32(1 / settings.temperature), walker.rules.cells
    for index in range(len(tools.roots)):
        tree, priors, noise = _visit(tools, index, anew), into.priors[index], tools.noise[index]
        while descend(walker, tree, path, settings, noise, goal):
            value = np.tanh(cached_forward(net, walker.rules, walker.tally, priors))
            highest = np.float32(-np.inf)
            for cell in range(cells):
                highest = max(highest, priors[cell])
            for cell in path.moves[: path.count]:
                priors[cell] = np.exp(max((priors[cell] - highest) * sharpness, np.float32(-60)))
            expand(tree, path, settings, noise, priors, value)
            rewind(walker, tree, path)
            if tree.head[0].simulations % _BETWEEN_SIGNAL_CHECKS == _BETWEEN_SIGNAL_CHECKS - 1:
                check_signals()
        _report(tools, tree, index, into)


@no_alloc_kernel
def _next_leaves(
    tools: Tools,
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
    walker, settings, paths, count = tools.walker, tools.settings, tools.paths, 0
    rules, tally = walker.rules, walker.tally
    for place, index in enumerate(waiting[: len(values)]):
        tree, value = tree_of(tools.trees, index), min(max(values[place], -1), 1)
        expand(tree, paths[index], settings, tools.noise[index], priors[place], value)
    for index in range(len(tools.roots)):
        tree = _visit(tools, index, anew)
        if descend(walker, tree, paths[index], settings, tools.noise[index], goal):
            planes = grids[count].flat
            for cell in range(rules.cells):
                planes[2 * cell] = tally.marks[cell] == tally.turn
                planes[2 * cell + 1] = tally.marks[cell] == 1 - tally.turn
                masks[count, cell] = is_open(rules, tally, cell)
            waiting[count], count = index, count + 1
    return count


@no_alloc_kernel
def _report_all(tools: Tools, into: Roots) -> None:
    for index in range(len(tools.roots)):
        _report(tools, tree_of(tools.trees, index), index, into)


@no_alloc_kernel
def _report(tools: Tools, tree: Tree, index: int, into: Roots) -> None:
    root = tree.nodes[tree.head[0].root]
    into.estimates[index], into.results[index] = root.estimate, root.result
    visits, priors, values = into.visits[index], into.priors[index], into.move_values[index]
    visits[:], priors[:], values[:], best = 0, 0, 0, -_CERTAIN - 1
    if root.winning_move != NO_MOVE:
        _mark_quickest_wins(tools, index, root.winning_move, priors)
        return
    lock(tree.head)
    edges = tree.edges[edges_of(root)]
    for edge in edges:
        best = max(best, rank(tree, edge.child))
    best = max(best, 0) if root.tried < root.count else best
    for place, option in enumerate(tree.options[options_of(root)]):
        if place >= root.tried:
            priors[option.move] = option.prior if best == 0 else 0
        elif rank(tree, edges[place].child) == best:
            edge = edges[place]
            visits[option.move], priors[option.move] = edge.visits, option.prior
            values[option.move] = -tree.nodes[edge.child].value if edge.visits else 0
    unlock(tree.head)


@no_alloc_kernel
def _mark_quickest_wins(tools: Tools, index: int, winning_move: int, marks: Floats) -> None:
    """Those by forcing moves, or if there is none, the `winning_move`."""
    (rules, tally, forcing, _), lengths, quickest = tools.walker, tools.lengths, _CERTAIN
    set_position(rules, tally, tools.roots[index])
    if not time_wins(rules, tally, forcing, tools.settings.forcing_nodes, lengths):
        lengths[winning_move] = 1
    for length in lengths:
        quickest = min(quickest, length if length else quickest)
    for cell, length in enumerate(lengths):
        marks[cell] = length == quickest


@no_alloc_kernel
def rank(tree: Tree, child: int) -> int:
    """Of the move to `child`: quick wins first, then all that is open or tied, then slow losses."""
    node = tree.nodes[child]
    is_proven = proves(tree) and node.result != ONGOING
    return -node.result * (_CERTAIN - node.plies) if is_proven else 0


@no_alloc_kernel
def _visit(tools: Tools, index: int, anew: bool) -> Tree:
    """Put the walker at a root, and return its tree."""
    tree = tree_of(tools.trees, index % len(tools.paths))
    if anew:
        clear(tree)
    set_position(tools.walker.rules, tools.walker.tally, tools.roots[index])
    return tree
