"""One descent of a proof: to a new position, and back with what is proven or guessed of it.

The table's lock is let go while a position is looked into, which takes most of the time.
"""

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import NO_MOVE, ONGOING
from inarow.game.tally import completing_moves
from inarow.kernels.intrinsics import lock, unlock
from inarow.kernels.jit import no_alloc_kernel, wide
from inarow.solver.limits import count_node
from inarow.solver.proofs.reuse import by_relatives, by_threats, slot_of_latest
from inarow.solver.proofs.selection import choose, refill, revalue, take_advice
from inarow.solver.proofs.strategies import END, LIKEWISE, PASS, has_room
from inarow.solver.proofs.table import (
    FAILED,
    NEW,
    NO_PASS,
    NONE,
    PASS_LATER,
    PASS_NOW,
    PROVEN,
    UNDER_WAY,
    add,
    find,
)
from inarow.solver.proofs.walker import FORCING_NODES, Walker, forcing_move, key_of, make, unmake
from inarow.solver.proofs.zones import (
    OPEN,
    Zone,
    answer,
    close_mirror_images,
    copy_zone,
    open_free_cells,
    open_the_block,
)
from inarow.solver.threats.forcing import defences

#: How `descend` ends.
AT_A_LEAF, OUT_OF_NODES, OUT_OF_ROOM, SETTLED = range(4)
#: What the guide's answer counts as, since it takes about as long.
_NODES_PER_ANSWER = 100
#: Larger strategies are tried on a position whenever its visits have grown by this factor.
_REUSE_GROWTH = 4


@no_alloc_kernel
def descend(walker: Walker, node_limit: int) -> int:
    """Work on the root, until the walker stands at a leaf that awaits the guide."""
    table, path = walker.table, walker.path
    while walker.forcing.nodes < node_limit:
        if not (has_room(table.head) and has_room(walker.strategies.head)):
            return OUT_OF_ROOM
        count_node(walker.forcing)
        lock(table.head)
        if _walk(walker):
            return AT_A_LEAF
        _back_up(walker, 0)
        is_settled = table.nodes[path.nodes[0]].state in (PROVEN, FAILED)
        unlock(table.head)
        if is_settled:
            return SETTLED
    return OUT_OF_NODES


@no_alloc_kernel
def expand(walker: Walker, priors: NDArray[np.float32], value: float) -> None:
    """Give the leaf the guide's answer, and go back to the root."""
    table, path = walker.table, walker.path
    node, zone = table.nodes[path.nodes[path.depth]], table.zones[path.nodes[path.depth]]
    take_advice(node, zone, walker.tally.turn == path.attacker, priors, value)
    walker.forcing.nodes += _NODES_PER_ANSWER
    lock(table.head)
    node.state, node.visits = UNDER_WAY, 1
    _back_up(walker, 1)
    unlock(table.head)


@no_alloc_kernel
def _walk(walker: Walker) -> bool:
    """To a node that is settled or another thread's; or, without the lock, to a leaf: True."""
    table, tally, path, result = walker.table, walker.tally, walker.path, ONGOING
    path.depth = 0
    while True:
        attacking, number = tally.turn == path.attacker, find(table, key_of(tally, path))
        is_new = number == NONE
        if is_new:
            number = add(table, key_of(tally, path))
        node, path.nodes[path.depth] = table.nodes[number], number
        if is_new:
            unlock(table.head)
            if result != ONGOING:
                state = FAILED  # as the attacker's wins are seen coming
            elif attacking:
                state = _look_for_win(walker, number)
            else:
                state = _list_replies(walker, number)
            if state == NEW:
                return True
            refill(node, table.zones[number])
            lock(table.head)
            node.state = state
        elif attacking and node.state == UNDER_WAY and node.visits >= node.reuse_at:
            node.reuse_at = _REUSE_GROWTH * (node.visits + 1)
            unlock(table.head)
            move, then = by_relatives(walker, wide(node.visits))
            lock(table.head)
            if move != NO_MOVE and node.state == UNDER_WAY:
                node.state = _won(walker, number, move, then, walker.zones[0])
        if node.state != UNDER_WAY:
            return False
        place = choose(node, attacking)
        option = node.options[place]
        path.places[path.depth], path.moves[path.depth] = place, option.move
        option.pending, path.depth = option.pending + 1, path.depth + 1
        result = make(walker.rules, tally, path, wide(option.move))


@no_alloc_kernel
def _look_for_win(walker: Walker, number: int) -> int:
    """The state of a new node of the attacker's. Unless that is proven, its moves are opened."""
    rules, tally, forcing = walker.rules, walker.tally, walker.forcing
    zone = walker.table.zones[number]
    move, then = by_threats(walker, False)
    if move == NO_MOVE:
        move, then = by_relatives(walker, 0)
    if move == NO_MOVE:
        move, then = by_threats(walker, True)
    if move != NO_MOVE:
        return _won(walker, number, move, then, walker.zones[0])
    walker.table.nodes[number].reuse_at = _REUSE_GROWTH
    moves, forcing.node_limit = forcing.moves[0], forcing.nodes + FORCING_NODES
    count, zone[:] = defences(rules, tally, forcing, moves), 1
    for cell in moves[:count]:
        zone[cell] = OPEN
    if count == tally.free:
        close_mirror_images(walker.symmetries, tally, zone)
    return NEW if count > 1 else UNDER_WAY if count else FAILED


@no_alloc_kernel
def _list_replies(walker: Walker, number: int) -> int:
    """The state of a new node of the defender's, whose replies are opened."""
    rules, tally, path, strategies = walker.rules, walker.tally, walker.path, walker.strategies
    node, zone = walker.table.nodes[number], walker.table.zones[number]
    if forcing_move(rules, tally, walker.forcing) != NO_MOVE:
        return FAILED
    if completing_moves(rules, tally, path.attacker)[0] != NO_MOVE:
        return PROVEN if open_the_block(rules, tally, zone) == NO_MOVE else UNDER_WAY
    open_free_cells(tally, zone)
    make(rules, tally, path, PASS)
    move, then = by_threats(walker, False)
    unmake(rules, tally, path, PASS)
    if move != NO_MOVE and has_room(strategies.head):
        node.step = answer(strategies, zone, END, PASS, move, then, walker.zones[0])
    elif not close_mirror_images(walker.symmetries, tally, zone):
        node.passing = PASS_LATER
    return NEW


@no_alloc_kernel
def _won(walker: Walker, number: int, move: int, then: int, after: Zone) -> int:
    node, zone = walker.table.nodes[number], walker.table.zones[number]
    copy_zone(after, zone)
    zone[move], node.move, node.step = 1, move, then
    return PROVEN


@no_alloc_kernel
def _back_up(walker: Walker, visits: int) -> None:
    table, tally, path = walker.table, walker.tally, walker.path
    for depth in range(path.depth - 1, -1, -1):
        number, below = wide(path.nodes[depth]), path.nodes[depth + 1]
        move = wide(path.moves[depth])
        unmake(walker.rules, tally, path, move)
        node, child = table.nodes[number], table.nodes[below]
        attacking = tally.turn == path.attacker
        option, node.visits = node.options[path.places[depth]], node.visits + visits
        if node.state != UNDER_WAY or option.move != move:  # another thread has settled that
            continue
        option.pending, option.visits = option.pending - 1, option.visits + visits
        if child.state == UNDER_WAY:
            option.doubt, option.cost = child.doubt, child.cost
        elif child.state == FAILED and attacking:
            table.zones[number, move] = 1
            node.state = UNDER_WAY if refill(node, table.zones[number]) else FAILED
        elif child.state == FAILED:
            node.state = FAILED
        elif child.state == PROVEN and attacking:
            node.state = _won(walker, number, move, wide(child.step), table.zones[below])
        elif child.state == PROVEN:
            _answer_reply(walker, depth)
        if node.state == UNDER_WAY:
            revalue(node, table.zones[number], attacking)


@no_alloc_kernel
def _answer_reply(walker: Walker, depth: int) -> None:
    """The reply at this depth of the path is proven. It is taken in only after the pass."""
    table, path, strategies = walker.table, walker.path, walker.strategies
    node, zone = table.nodes[path.nodes[depth]], table.zones[path.nodes[depth]]
    child, after = table.nodes[path.nodes[depth + 1]], table.zones[path.nodes[depth + 1]]
    option, reply = node.options[path.places[depth]], wide(path.moves[depth])
    if node.passing != NO_PASS and reply != PASS:
        node.passing, option.doubt, option.cost = PASS_NOW, 0, 0
    elif has_room(strategies.head):
        move, then = wide(child.move), wide(child.step)
        node.step = branch = answer(strategies, zone, wide(node.step), reply, move, then, after)
        while strategies.branches[branch].move == LIKEWISE:
            branch = strategies.branches[branch].rest
        table.latest[slot_of_latest(walker, depth)] = branch
        node.passing, node.proven_visits = NO_PASS, node.proven_visits + option.visits + 1
        option.move = NO_MOVE
        if not refill(node, zone):
            node.state = PROVEN
