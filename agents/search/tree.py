"""A search tree: its nodes, and how values go back up through them.

A tree that `proves` also backs up wins and losses (Winands and others, 2008), and shares the node
of a position between all lines that reach it (Czech and others, 2020). Any other is the textbook's.

Threads may share a tree. Each has its own path, and holds the tree's lock for all that is here.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import LOSS, MAX_CELLS, NO_MOVE, ONGOING, WIN
from inarow.kernels.jit import no_alloc_kernel

#: The number of no node.
NONE = 0
#: A node's edges move to twice the room whenever they fill theirs, so they use up to this much.
ROOM_PER_EDGE = 4

Floats: TypeAlias = NDArray[np.float32]
Node: TypeAlias = Any
NODE_LAYOUT = np.dtype(
    [
        ("key", np.int64),
        # Its options. Those that were tried come first, and then the likeliest of the others.
        ("first_option", np.int64),
        ("count", np.int16),
        ("tried", np.int16),
        ("first_edge", np.int32),  # there is one for each that was tried
        ("passes", np.int32),  # how many paths have led through it
        ("is_new", np.bool_),  # whether it has yet to get its options
        ("result", np.int8),  # for the side to move, if it is proven; else ONGOING
        ("plies", np.int16),  # until then
        ("winning_move", np.int16),  # if a search of threats proved it; else NO_MOVE
        ("estimate", np.float32),  # the model's; NaN where the move is forced
        ("value", np.float32),  # the mean of that and of its moves' values; NaN until it has one
    ],
    align=True,
)
#: Most moves are never tried, so they take little room until then.
OPTION_LAYOUT = np.dtype([("prior", np.float32), ("move", np.int16)])
EDGE_LAYOUT = np.dtype(
    [
        ("child", np.int32),
        ("visits", np.int32),
        ("pending", np.int32),  # the paths that are on it now
    ]
)
HEAD_LAYOUT = np.dtype(
    [
        ("lock", np.int64),
        ("root", np.int64),  # NONE until it has been looked up
        ("nodes", np.int64),
        ("edges", np.int64),
        ("options", np.int64),
        ("option_limit", np.int64),  # past it, there is room only for the leaves under way
        ("simulations", np.int64),  # from this root, whose own is not counted
    ]
)
#: One record of `PATH_LAYOUT`: a way from the root to a leaf.
Path: TypeAlias = Any
PATH_LAYOUT = np.dtype(
    [
        ("depth", np.int64),
        ("nodes", np.int32, (MAX_CELLS + 1,)),
        ("places", np.int16, (MAX_CELLS,)),  # of its moves, among their nodes' options
        ("count", np.int64),  # of the leaf's moves
        ("moves", np.int16, (MAX_CELLS,)),
    ],
    align=True,
)


class Tree(NamedTuple):
    """Or several, with one more axis."""

    head: NDArray[np.void]  #: one item; Numba cannot return a record in a tuple
    nodes: NDArray[np.void]
    edges: NDArray[np.void]
    options: NDArray[np.void]
    by_key: NDArray[np.int32]  #: a hash table of nodes, which is empty unless it proves
    threes: NDArray[np.int64]  #: the table of its searches of threes


def make_trees(
    count: int, nodes: int, options: int, proving: bool, threes: int, walkers: int = 1
) -> Tree:
    """Each is to be cleared before use. So many `walkers` may share one."""
    heads = np.zeros((count, 1), HEAD_LAYOUT)
    heads["option_limit"] = options
    return Tree(
        head=heads,
        nodes=np.empty((count, nodes), NODE_LAYOUT),
        edges=np.empty((count, ROOM_PER_EDGE * nodes + MAX_CELLS), EDGE_LAYOUT),
        options=np.empty((count, options + walkers * MAX_CELLS), OPTION_LAYOUT),
        by_key=np.empty((count, 2 << nodes.bit_length() if proving else 0), np.int32),
        threes=np.empty((count, 1 << threes.bit_length()), np.int64),
    )


@no_alloc_kernel
def tree_of(trees: Tree, index: int) -> Tree:
    head, nodes, edges, options, by_key, threes = trees
    return Tree(
        head[index], nodes[index], edges[index], options[index], by_key[index], threes[index]
    )


@no_alloc_kernel
def options_of(node: Node) -> slice:
    return slice(node.first_option, node.first_option + node.count)


@no_alloc_kernel
def edges_of(node: Node) -> slice:
    return slice(node.first_edge, node.first_edge + node.tried)


@no_alloc_kernel
def proves(tree: Tree) -> bool:
    return len(tree.by_key) > 0


@no_alloc_kernel
def clear(tree: Tree) -> None:
    head = tree.head[0]
    head.lock, head.root, head.simulations = 0, NONE, 0
    head.nodes, head.edges, head.options = NONE + 1, 0, 0
    tree.by_key[:], tree.threes[:] = NONE, 0


@no_alloc_kernel
def share_used(tree: Tree) -> float:
    """Of its room. From 1 on, it is full."""
    head, edge_limit = tree.head[0], len(tree.edges) - MAX_CELLS
    return max(
        head.nodes / len(tree.nodes), head.edges / edge_limit, head.options / head.option_limit
    )


@no_alloc_kernel
def node_for(tree: Tree, key: int) -> tuple[int, bool]:
    """The number of a position's node, and whether that had to be added."""
    number = tree.head[0].nodes
    if proves(tree):
        slot = key & len(tree.by_key) - 1
        while tree.by_key[slot] != NONE:
            if tree.nodes[tree.by_key[slot]].key == key:
                return tree.by_key[slot], False
            slot = slot + 1 & len(tree.by_key) - 1
        tree.by_key[slot] = number
    node, tree.head[0].nodes = tree.nodes[number], number + 1
    node.key, node.is_new, node.estimate, node.value = key, True, np.nan, np.nan
    node.first_option, node.count, node.first_edge, node.tried, node.passes = 0, 0, 0, 0, 0
    node.result, node.plies, node.winning_move = ONGOING, 0, NO_MOVE
    return number, True


@no_alloc_kernel
def settle(node: Node, result: int, plies: int, winning_move: int) -> None:
    node.is_new, node.result, node.value = False, result, result
    node.plies, node.winning_move = plies, winning_move


@no_alloc_kernel
def add_options(tree: Tree, node: Node, moves: NDArray[np.int16], priors: Floats) -> None:
    node.is_new, node.first_option, node.count = False, tree.head[0].options, len(moves)
    tree.head[0].options += len(moves)
    for place, option in enumerate(tree.options[options_of(node)]):
        option.move, option.prior = moves[place], priors[moves[place]]
    _bring_likeliest_forward(tree.options[options_of(node)])


@no_alloc_kernel
def as_tried(tree: Tree, node: Node, place: int) -> int:
    """The place of an option, once it is among those that were tried."""
    tried, options = node.tried, tree.options[options_of(node)]
    if place < tried:
        return place
    _swap(options, place, tried)
    _bring_likeliest_forward(options[tried + 1 :])
    if tried & tried - 1 == 0:
        for index, edge in enumerate(tree.edges[edges_of(node)]):
            tree.edges[tree.head[0].edges + index] = edge
        node.first_edge = tree.head[0].edges
        tree.head[0].edges += min(max(2 * tried, 1), node.count)
    edge, node.tried = tree.edges[node.first_edge + tried], tried + 1
    edge.child, edge.visits, edge.pending = NONE, 0, 0
    return tried


@no_alloc_kernel
def back_up(tree: Tree, path: Path, is_simulation: bool) -> None:
    """Each node of the path takes its value anew from its children, as other lines change them."""
    tree.head[0].simulations += is_simulation
    for depth in range(path.depth - 1, -1, -1):
        node = tree.nodes[path.nodes[depth]]
        edge = tree.edges[node.first_edge + path.places[depth]]
        edge.visits, edge.pending = edge.visits + is_simulation, edge.pending - 1
        if node.result == ONGOING:
            _revalue(tree, node)


@no_alloc_kernel
def _revalue(tree: Tree, node: Node) -> None:
    whole, weight = (0.0, 0.0) if np.isnan(node.estimate) else (float(node.estimate), 1.0)
    best, longest, proven = LOSS, 0, 0
    for edge in tree.edges[edges_of(node)]:
        child = tree.nodes[edge.child]
        if proves(tree) and child.result != ONGOING:
            if child.result == LOSS:
                return settle(node, WIN, child.plies + 1, NO_MOVE)
            best, longest, proven = max(best, -child.result), max(longest, child.plies), proven + 1
            if child.result == WIN:
                continue
        if not np.isnan(child.value):
            visits = max(edge.visits, 1)
            whole, weight = whole - visits * child.value, weight + visits
    if proven == node.count:
        settle(node, best, longest + 1, NO_MOVE)
    elif weight:
        node.value = whole / weight


@no_alloc_kernel
def _bring_likeliest_forward(options: NDArray[np.void]) -> None:
    best, highest = 0, -np.inf
    for place, option in enumerate(options):
        if option.prior > highest:
            best, highest = place, option.prior
    if best:
        _swap(options, best, 0)


@no_alloc_kernel
def _swap(options: NDArray[np.void], one: int, other: int) -> None:
    first, second = options[one], options[other]
    first.move, second.move = second.move, first.move
    first.prior, second.prior = second.prior, first.prior
