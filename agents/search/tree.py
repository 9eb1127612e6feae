"""One search tree: descending to a leaf, and backing its value up.

Without `forcing_nodes` this is the textbook's tree. With them it also

- searches each new position for a win by forcing moves, and tries only the moves that may stop one;
- backs up the wins and losses that this proves (Winands and others, 2008);
- shares the node of a position between all lines that reach it (Czech and others, 2020).

A simulation ends at a position that the model is asked about, so refuting a move costs none.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import LOSS, MAX_CELLS, ONGOING, TIE, WIN, for_other_side
from inarow.game.rules import Rules
from inarow.game.tally import Tally, is_open, play, take_back
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.threats.forcing import MAX_PLIES, Forcing, defences, forced_win

ROOT = 0
_UNTRIED, _REFUTED = 1000.0, -1000.0  # beyond any confidence bound
#: Of more moves than this, those that the model all but rules out are dropped, to save memory.
_FEW_MOVES, _LEAST_PRIOR = 32, 1e-5

Floats: TypeAlias = NDArray[np.float32]
Node: TypeAlias = Any
NODE_LAYOUT = np.dtype(
    [
        ("key", np.int64),
        # Its edges. Those that were tried come first, and then the likeliest of the others.
        ("first", np.int64),
        ("count", np.int32),
        ("tried", np.int32),
        ("awaits_model", np.bool_),
        ("result", np.int8),  # for the side to move, if it is proven; else ONGOING
        ("plies", np.int16),  # until then
        ("estimate", np.float32),  # the model's; NaN where the move is forced
        ("value", np.float32),  # the mean of that and of its moves' values, by their visits
    ],
    align=True,
)
EDGE_LAYOUT = np.dtype(
    [("child", np.int32), ("visits", np.int32), ("prior", np.float32), ("move", np.int32)]
)
HEAD_LAYOUT = np.dtype(
    [
        ("nodes", np.int64),
        ("edges", np.int64),
        ("simulations", np.int64),  # the root's own is not counted
        ("depth", np.int64),  # of the present path
        ("path", np.int32, (MAX_CELLS + 1,)),  # its nodes
        ("steps", np.int64, (MAX_CELLS,)),  # its edges
    ],
    align=True,
)


class Settings(NamedTuple):
    simulations: int
    exploration: float
    forcing_nodes: int
    temperature: float  #: of the model's priors
    pessimism: float
    uct: bool  #: in place of PUCT; the priors only set the order in which moves are first tried
    noise_share: float  #: of the root's priors
    #: Sequential halving at the root: for each simulation, the visits of the move that it takes.
    schedule: NDArray[np.int64]
    value_scale: float  #: of a move's value beside its logit, in sequential halving


class Tree(NamedTuple):
    head: NDArray[np.void]  #: its first item; Numba cannot return a record in a tuple
    nodes: NDArray[np.void]
    edges: NDArray[np.void]
    table: NDArray[np.int32]  #: by key: nodes, or ROOT where there is none
    noise: Floats  #: by cell, for the root


@no_alloc_kernel
def descend(
    rules: Rules, tally: Tally, state: Forcing, tree: Tree, settings: Settings, simulations: int
) -> bool:
    """Move `tally` from the root to a leaf that awaits the model. False if the search is over."""
    head, nodes = tree.head[0], tree.nodes
    if head.nodes == 0:
        _add_node(rules, tally, state, tree, settings, ONGOING)
    root = nodes[ROOT]
    while head.simulations < simulations and root.result == ONGOING:
        if head.nodes + rules.cells > len(nodes) or (settings.forcing_nodes and root.count == 1):
            break
        head.depth, node = 0, root
        while node.result == ONGOING and not node.awaits_model:
            at_root = head.depth == 0 and len(settings.schedule) > 0
            step = _by_halving(tree, settings) if at_root else _most_promising(tree, node, settings)
            step = head.steps[head.depth] = _tried(tree, node, step)
            edge = tree.edges[step]
            result = play(rules, tally, edge.move)
            if edge.child == ROOT:
                edge.child = _add_node(rules, tally, state, tree, settings, for_other_side(result))
            head.depth += 1
            head.path[head.depth], node = edge.child, nodes[edge.child]
        if node.result == ONGOING:
            return True
        _back_up(tree, settings, node.result == TIE or not settings.forcing_nodes)
        rewind(rules, tally, tree)
    return False


@no_alloc_kernel
def expand(tree: Tree, settings: Settings, priors: Floats, value: float) -> None:
    """Give the leaf the model's answer. `priors` are by cell, and need not add up to 1."""
    head = tree.head[0]
    node, whole, kept = tree.nodes[head.path[head.depth]], 1e-30, 0
    edges = tree.edges[node.first : node.first + node.count]
    for edge in edges:
        whole += priors[edge.move]
    prunes = settings.forcing_nodes and head.depth and len(edges) > _FEW_MOVES
    for edge in edges:
        prior = (priors[edge.move] + 1e-30) / whole
        if settings.noise_share and head.depth == 0:
            prior += settings.noise_share * (tree.noise[edge.move] - prior)
        edges[kept].move, edges[kept].prior = edge.move, prior
        kept += not (prunes and prior < _LEAST_PRIOR)
    node.count, head.edges = kept, node.first + kept
    node.awaits_model, node.estimate, node.value = False, value, value
    _bring_likeliest_forward(tree, node)
    _back_up(tree, settings, head.depth > 0)


@no_alloc_kernel
def rewind(rules: Rules, tally: Tally, tree: Tree) -> None:
    """Take `tally` back along the present path, to the root."""
    for depth in range(tree.head[0].depth - 1, -1, -1):
        take_back(rules, tally, tree.edges[tree.head[0].steps[depth]].move)


@no_alloc_kernel
def _add_node(
    rules: Rules, tally: Tally, state: Forcing, tree: Tree, settings: Settings, result: int
) -> int:
    """The node of `tally`'s position, which has `result` for the side to move."""
    head, number = tree.head[0], tree.head[0].nodes
    if settings.forcing_nodes and number != ROOT:
        slot = tally.key & len(tree.table) - 1
        while tree.table[slot] != ROOT:
            if tree.nodes[tree.table[slot]].key == tally.key:
                return tree.table[slot]
            slot = slot + 1 & len(tree.table) - 1
        tree.table[slot] = number
    node, moves, count, plies = tree.nodes[number], state.moves[0], 0, 0
    if result == ONGOING and settings.forcing_nodes:
        state.node_limit = state.nodes + settings.forcing_nodes
        plies = forced_win(rules, tally, state, MAX_PLIES)
        if plies:
            result = WIN
        else:
            state.node_limit = state.nodes + settings.forcing_nodes
            count = defences(rules, tally, state, moves)
    elif result == ONGOING:
        for cell in range(rules.cells):
            moves[count] = cell
            count += is_open(rules, tally, cell)
    for index in range(count):
        edge = tree.edges[head.edges + index]
        edge.child, edge.visits, edge.prior, edge.move = ROOT, 0, 1, moves[index]
    node.key, node.first, node.count, node.tried = tally.key, head.edges, count, 0
    node.result, node.plies, node.estimate = result, plies, np.nan
    node.value = np.nan if result == ONGOING else result
    node.awaits_model = count > (settings.forcing_nodes > 0)
    head.nodes, head.edges = number + 1, head.edges + count
    return number


@no_alloc_kernel
def _most_promising(tree: Tree, node: Node, settings: Settings) -> int:
    visits, tried_prior = 0, 0.0
    for edge in tree.edges[node.first : node.first + node.tried]:
        visits, tried_prior = visits + edge.visits, tried_prior + edge.prior
    bonus = settings.exploration * np.sqrt(np.log(max(visits, 1)) if settings.uct else 1 + visits)
    best, highest = node.first, -np.inf
    for step in range(node.first, node.first + min(node.tried + 1, node.count)):
        edge = tree.edges[step]
        if edge.child == ROOT:
            expected = node.value - settings.pessimism * np.sqrt(tried_prior)
            mean = expected if settings.forcing_nodes else 0
        elif settings.forcing_nodes and tree.nodes[edge.child].result == WIN:
            mean = _REFUTED
        else:
            mean = -tree.nodes[edge.child].value
        if not settings.uct:
            promise = mean + bonus * edge.prior / (1 + edge.visits)
        else:
            promise = mean + bonus / np.sqrt(edge.visits) if edge.visits else _UNTRIED
        if promise > highest:
            best, highest = step, promise
    return best


@no_alloc_kernel
def _by_halving(tree: Tree, settings: Settings) -> int:
    """Of the root's moves with the visits that are due, the best by noise, logit and value."""
    root, due = tree.nodes[ROOT], settings.schedule[tree.head[0].simulations]
    best, highest = root.first, -np.inf
    for step in range(root.first, root.first + (root.tried if due else root.count)):
        edge = tree.edges[step]
        child, promise = tree.nodes[edge.child], tree.noise[edge.move] + np.log(edge.prior)
        if edge.child != ROOT:
            promise += (
                1e6 * _REFUTED if child.result == WIN else -settings.value_scale * child.value
            )
        # Refuted or too few moves may leave none with just those visits.
        promise += _REFUTED * (due - edge.visits if edge.visits <= due else edge.visits)
        if promise > highest:
            best, highest = step, promise
    return best if highest > 1e5 * _REFUTED or root.tried == root.count else root.first + root.tried


@no_alloc_kernel
def _tried(tree: Tree, node: Node, step: int) -> int:
    """The place of an edge, once it is among those that were tried."""
    place = node.first + node.tried
    if step < place:
        return step
    _swap_untried(tree, step, place)
    node.tried += 1
    _bring_likeliest_forward(tree, node)
    return place


@no_alloc_kernel
def _bring_likeliest_forward(tree: Tree, node: Node) -> None:
    best = place = node.first + node.tried
    for step in range(place + 1, node.first + node.count):
        best = step if tree.edges[step].prior > tree.edges[best].prior else best
    if best != place:
        _swap_untried(tree, best, place)


@no_alloc_kernel
def _swap_untried(tree: Tree, one: int, other: int) -> None:
    first, second = tree.edges[one], tree.edges[other]
    first.move, second.move = second.move, first.move
    first.prior, second.prior = second.prior, first.prior


@no_alloc_kernel
def _back_up(tree: Tree, settings: Settings, is_simulation: bool) -> None:
    """Each node of the path takes its value anew from its children, as other lines change them."""
    head = tree.head[0]
    head.simulations += is_simulation
    for depth in range(head.depth - 1, -1, -1):
        node = tree.nodes[head.path[depth]]
        tree.edges[head.steps[depth]].visits += is_simulation
        whole, weight = (0.0, 0) if np.isnan(node.estimate) else (float(node.estimate), 1)
        best, longest, proven = LOSS, 0, 0
        for edge in tree.edges[node.first : node.first + node.tried]:
            child = tree.nodes[edge.child]
            if settings.forcing_nodes and child.result != ONGOING:
                best, proven = max(best, -child.result), proven + 1
                longest = child.plies if child.result == LOSS else max(longest, child.plies)
                if child.result == LOSS:
                    break
                if child.result == WIN:
                    continue
            visits = max(edge.visits, 1)
            whole, weight = whole - visits * child.value, weight + visits
        if best == WIN or proven == node.count:
            node.result, node.plies, node.value = best, longest + 1, best
        else:
            node.value = whole / weight
