"""One simulation: descending a tree to a leaf, and giving that the model's answer.

In a tree that proves, each new position is searched for a win by forcing moves, and gets only the
moves that may stop one. As it gathers visits, it is searched ever further for a win by threes.
A simulation ends at a position that the model is asked about, so refuting a move costs none.

The tree's lock is let go for those searches and for the model, which take most of the time.
"""

from typing import NamedTuple

import numpy as np

from inarow.agents.search.selection import Rule, choose
from inarow.agents.search.tree import (
    NONE,
    Floats,
    Node,
    Path,
    Tree,
    add_options,
    as_tried,
    back_up,
    node_for,
    proves,
    settle,
    share_used,
)
from inarow.game.arrays import MAX_CELLS, NO_MOVE, ONGOING, TIE, WIN, for_other_side
from inarow.game.rules import Rules
from inarow.game.tally import Tally, is_open, make_tally, play, take_back
from inarow.kernels.intrinsics import lock, unlock
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.limits import count_node
from inarow.solver.threats.forcing import MAX_PLIES, Forcing, defences, forced_win, make_forcing
from inarow.solver.threats.threes import Threes, make_threes, win_by_threes

#: In one search of threes, which no clock interrupts.
_MOST_THREE_NODES = 2000
#: How a descent ends.
_AT_A_LEAF, _TO_BE_REPEATED, _SEARCH_IS_OVER = range(3)
_CERTAINTY = np.ones(MAX_CELLS, np.float32)  # the priors of a forced move


class Settings(NamedTuple):
    simulations: int
    rule: Rule
    forcing_nodes: int
    three_nodes: int
    temperature: float  #: of the model's priors
    noise_share: float = 0.0  #: of the root's priors


class Walker(NamedTuple):
    """What one thread needs to move through trees."""

    rules: Rules
    tally: Tally
    forcing: Forcing
    threes: Threes


def make_walker(rules: Rules) -> Walker:
    return Walker(rules, make_tally(), make_forcing(), make_threes())


@no_alloc_kernel
def descend(
    walker: Walker, tree: Tree, path: Path, settings: Settings, noise: Floats, goal: int
) -> bool:
    """Go from the root to a leaf that awaits the model. False if the search is over.

    That is so once it has the `goal` of simulations, a proof, no choice, or no room.
    """
    while True:
        lock(tree.head)
        ending = _walk(walker, tree, path, settings, noise, goal)
        unlock(tree.head)
        if ending == _AT_A_LEAF:
            return True
        rewind(walker, tree, path)
        if ending == _SEARCH_IS_OVER:
            return False
        count_node(walker.forcing)  # lets Ctrl-C in, should it be waiting for another thread


@no_alloc_kernel
def expand(
    tree: Tree, path: Path, settings: Settings, noise: Floats, priors: Floats, value: float
) -> None:
    """Give the leaf the model's answer. `priors` are by cell, of any sum, and are overwritten."""
    whole = 1e-30
    for move in path.moves[: path.count]:
        whole += priors[move]
    for move in path.moves[: path.count]:
        prior = (priors[move] + 1e-30) / whole
        if settings.noise_share and path.depth == 0:
            prior += settings.noise_share * (noise[move] - prior)
        priors[move] = prior
    node = tree.nodes[path.nodes[path.depth]]
    lock(tree.head)
    add_options(tree, node, path.moves[: path.count], priors)
    node.estimate, node.value = value, value
    back_up(tree, path, path.depth > 0)
    unlock(tree.head)


@no_alloc_kernel
def rewind(walker: Walker, tree: Tree, path: Path) -> None:
    """Go back along the path, to the root."""
    for depth in range(path.depth - 1, -1, -1):
        option = tree.options[tree.nodes[path.nodes[depth]].first_option + path.places[depth]]
        take_back(walker.rules, walker.tally, option.move)


@no_alloc_kernel
def _walk(
    walker: Walker, tree: Tree, path: Path, settings: Settings, noise: Floats, goal: int
) -> int:
    head, result, added, path.depth = tree.head[0], ONGOING, False, 0
    if head.root == NONE:
        head.root, added = node_for(tree, walker.tally.key)
    node, path.nodes[0] = tree.nodes[head.root], head.root
    while True:
        if added and _needs_model(walker, tree, path, settings, result):
            return _AT_A_LEAF
        is_over = share_used(tree) >= 1 or (path.depth == 0 and _is_done(tree, node, goal))
        if is_over or node.is_new:  # which is then another thread's leaf
            back_up(tree, path, False)
            return _SEARCH_IS_OVER if is_over else _TO_BE_REPEATED
        if node.result == ONGOING and settings.three_nodes:
            _look_for_threes(walker, tree, node, settings.three_nodes)
        if node.result != ONGOING or share_used(tree) >= 1:  # as other threads went on meanwhile
            back_up(tree, path, node.result == TIE or not proves(tree))
            return _TO_BE_REPEATED

        place = as_tried(tree, node, choose(settings.rule, tree, node, path.depth == 0, noise))
        option, edge = tree.options[node.first_option + place], tree.edges[node.first_edge + place]
        result = for_other_side(play(walker.rules, walker.tally, option.move))
        added = False
        if edge.child == NONE:
            edge.child, added = node_for(tree, walker.tally.key)
        edge.pending, node = edge.pending + 1, tree.nodes[edge.child]
        path.places[path.depth], path.nodes[path.depth + 1] = place, edge.child
        path.depth += 1


@no_alloc_kernel
def _is_done(tree: Tree, root: Node, goal: int) -> bool:
    is_forced = proves(tree) and root.count == 1
    return tree.head[0].simulations >= goal or root.result != ONGOING or is_forced


@no_alloc_kernel
def _needs_model(walker: Walker, tree: Tree, path: Path, settings: Settings, result: int) -> bool:
    """Settle the new leaf, or give it its forced move, or else list its moves in the path."""
    (rules, tally, forcing, _), node = walker, tree.nodes[path.nodes[path.depth]]
    if result != ONGOING:
        settle(node, result, 0, NO_MOVE)
        return False
    if not proves(tree):
        path.count = 0
        for cell in range(rules.cells):
            path.moves[path.count] = cell
            path.count += is_open(rules, tally, cell)
        return True
    unlock(tree.head)
    forcing.node_limit = forcing.nodes + settings.forcing_nodes
    plies = forced_win(rules, tally, forcing, MAX_PLIES)
    forcing.node_limit = forcing.nodes + settings.forcing_nodes
    path.count = 0 if plies else defences(rules, tally, forcing, path.moves)
    lock(tree.head)
    if plies:
        settle(node, WIN, plies, forcing.move)
    elif path.count == 1:
        add_options(tree, node, path.moves[:1], _CERTAINTY)
    return path.count > 1


@no_alloc_kernel
def _look_for_threes(walker: Walker, tree: Tree, node: Node, nodes_per_pass: int) -> None:
    """Whenever the passes have grown fourfold. A forced move leaves that to the next position."""
    node.passes, due = node.passes + 1, 4
    while due < node.passes:
        due *= 4
    if due == node.passes and not np.isnan(node.estimate):
        unlock(tree.head)
        rules, tally, forcing, threes = walker
        nodes = min(nodes_per_pass * due, _MOST_THREE_NODES)
        plies, move = win_by_threes(rules, tally, forcing, threes, tree.threes, nodes)
        lock(tree.head)
        if plies:
            settle(node, WIN, plies, move)
