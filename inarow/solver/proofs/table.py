"""What the search knows of positions. Threads share it, and hold its lock for all that is here."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import NO_MOVE
from inarow.kernels.jit import no_alloc_kernel, wide
from inarow.solver.proofs.strategies import END, HEAD_LAYOUT
from inarow.solver.proofs.zones import copy_zone

#: The number of no node.
NONE = 0
#: How many of a position's moves are worked on at a time.
WIDTH = 12
#: A node is `NEW` until it has options. `FAILED` says that the attacker has no win.
NEW, UNDER_WAY, PROVEN, FAILED = range(4)
#: Of the defender's pass, which is the node's first option until it is answered or needless.
NO_PASS, PASS_LATER, PASS_NOW = range(3)

#: Doubt is the chance that the attack fails, and cost the logarithm of a proof number.
OPTION_LAYOUT = np.dtype(
    [
        ("move", np.int16),  # NO_MOVE if this place is empty
        ("pending", np.int16),  # the paths that are on it now
        ("prior", np.float32),
        ("visits", np.int32),
        ("doubt", np.float32),  # NaN until it has one
        ("cost", np.float32),
    ]
)
Node: TypeAlias = Any
NODE_LAYOUT = np.dtype(
    [
        ("key", np.int64),
        ("state", np.int8),
        ("passing", np.int8),
        ("move", np.int16),  # the attacker's, once it is proven
        ("step", np.int32),  # what follows that move; or the defender's, as far as it is proven
        ("visits", np.int32),  # the guide's answers below it
        ("proven_visits", np.int32),  # those below replies that are proven
        ("reuse_at", np.int64),  # the visits at which larger strategies are tried on it
        ("guessed_doubt", np.float32),  # the guide's; NaN where the move is forced
        ("guessed_cost", np.float32),
        ("doubt", np.float32),
        ("cost", np.float32),
        ("options", OPTION_LAYOUT, (WIDTH,)),
    ],
    align=True,
)


class Table(NamedTuple):
    head: NDArray[np.void]
    nodes: NDArray[np.void]
    zones: NDArray[np.int8]  #: by node
    by_key: NDArray[np.int32]  #: a hash table
    #: By a hash of the attacker's moves and the latest reply: a branch that won after those.
    latest: NDArray[np.int32]
    threes: NDArray[np.int64]  #: the table of the searches of threes


def bytes_per_node(cells: int) -> int:
    return NODE_LAYOUT.itemsize + cells + 2 * 4 + 4 + 2 * 8


def make_table(room: int, spare: int, cells: int) -> Table:
    """It is full with `room` nodes, but can then still take `spare` ones."""
    size = NONE + 1 + room + spare
    return Table(
        head=np.array([(0, NONE + 1, room)], HEAD_LAYOUT),
        nodes=np.zeros(size, NODE_LAYOUT),
        zones=np.zeros((size, cells), np.int8),
        by_key=np.zeros(2 * size, np.int32),
        latest=np.zeros(room, np.int32),
        threes=np.zeros(1 << room.bit_length(), np.int64),
    )


@no_alloc_kernel
def find(table: Table, key: int) -> int:
    return wide(table.by_key[_slot_of(table, key)])


@no_alloc_kernel
def add(table: Table, key: int) -> int:
    number = table.by_key[_slot_of(table, key)] = table.head[0].count
    node, table.head[0].count = table.nodes[number], number + 1
    node.key, node.state, node.passing, node.move, node.step = key, NEW, NO_PASS, NO_MOVE, END
    node.visits, node.proven_visits, node.reuse_at = 0, 0, 0
    node.guessed_doubt, node.guessed_cost, node.doubt, node.cost = np.nan, 0, np.nan, 0
    for place in range(WIDTH):
        node.options[place].move = NO_MOVE
    return number


@no_alloc_kernel
def forget(table: Table, least_visits: int) -> None:
    """Drop the nodes with fewer visits, and all that an interrupted search left half done."""
    head, nodes, count = table.head[0], table.nodes, table.head[0].count
    head.count, table.by_key[:] = NONE + 1, NONE
    for old in range(NONE + 1, count):
        if nodes[old].visits >= least_visits and nodes[old].state != NEW:
            for place in range(WIDTH):
                nodes[old].options[place].pending = 0
            nodes[head.count] = nodes[old]
            copy_zone(table.zones[old], table.zones[head.count])
            table.by_key[_slot_of(table, nodes[old].key)] = head.count
            head.count += 1


@no_alloc_kernel
def _slot_of(table: Table, key: int) -> int:
    slot = key % len(table.by_key)
    while table.by_key[slot] != NONE and table.nodes[table.by_key[slot]].key != key:
        slot = (slot + 1) % len(table.by_key)
    return slot
