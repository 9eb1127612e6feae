"""The rules for choosing which move of a node to follow."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.agents.search.tree import Floats, Node, Tree, edges_of, options_of, proves
from inarow.game.arrays import LOSS, WIN
from inarow.kernels.jit import no_alloc_kernel

_UNTRIED, _REFUTED = 1000.0, -1000.0  # beyond any confidence bound


class Rule(NamedTuple):
    """PUCT, unless its last fields say otherwise."""

    exploration: float
    pessimism: float
    uct: bool  #: in place of PUCT; the priors only set the order in which moves are first tried
    #: Sequential halving at the root: for each simulation, the visits of the move that it takes.
    schedule: NDArray[np.int64]
    value_scale: float  #: of a move's value beside its logit, in sequential halving


@no_alloc_kernel
def choose(rule: Rule, tree: Tree, node: Node, is_root: bool, noise: Floats) -> int:
    """The place of the option to follow."""
    if is_root and len(rule.schedule):
        return _by_halving(rule, tree, node, noise)
    return _by_upper_bound(rule, tree, node)


@no_alloc_kernel
def _by_upper_bound(rule: Rule, tree: Tree, node: Node) -> int:
    options, edges = tree.options[options_of(node)], tree.edges[edges_of(node)]
    visits, tried_prior = 0, 0.0
    for place, edge in enumerate(edges):
        visits, tried_prior = visits + edge.visits, tried_prior + options[place].prior
    bonus = rule.exploration * np.sqrt(np.log(max(visits, 1)) if rule.uct else 1 + visits)
    expected = node.value - rule.pessimism * np.sqrt(tried_prior) if proves(tree) else 0.0
    best, highest = 0, -np.inf
    for place, option in enumerate(options[: node.tried + 1]):
        mean, paths = _record(tree, edges[place], expected) if place < node.tried else (expected, 0)
        if not rule.uct:
            promise = mean + bonus * option.prior / (1 + paths)
        else:
            promise = mean + bonus / np.sqrt(paths) if paths else _UNTRIED
        if promise > highest:
            best, highest = place, promise
    return best


@no_alloc_kernel
def _record(tree: Tree, edge: Any, expected: float) -> tuple[float, int]:
    """A move's value and paths. One under way counts as a loss, so other threads go elsewhere."""
    child, paths = tree.nodes[edge.child], edge.visits + edge.pending
    if proves(tree) and child.result == WIN:
        return _REFUTED, paths
    mean = expected if np.isnan(child.value) else -child.value
    return mean + (LOSS - mean) * edge.pending / max(paths, 1), paths


@no_alloc_kernel
def _by_halving(rule: Rule, tree: Tree, root: Node, noise: Floats) -> int:
    """Of the moves with the visits that are due, the best by noise, logit and value."""
    options, edges = tree.options[options_of(root)], tree.edges[edges_of(root)]
    due = rule.schedule[tree.head[0].simulations]
    best, highest = min(root.tried, root.count - 1), (-np.inf, -np.inf)
    for place, option in enumerate(options[: root.tried if due else root.count]):
        promise, visits = noise[option.move] + np.log(option.prior), 0
        if place < root.tried:
            child, visits = tree.nodes[edges[place].child], edges[place].visits
            if child.result == WIN:
                continue
            promise -= rule.value_scale * child.value
        # Refuted or too few moves may leave none with just those visits.
        off_schedule = due - visits if visits <= due else visits
        rank = -float(off_schedule), float(promise)
        if rank > highest:
            best, highest = place, rank
    return best
