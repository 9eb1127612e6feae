"""Proves a position with no guide: by forcing moves, by threes, or by another one's strategy.

The last is Kawano's simulation (1996). Every reply is played out, so a wrong strategy just fails.
"""

from inarow.game.arrays import NO_MOVE, ONGOING, WIN
from inarow.game.index import position_hash
from inarow.game.tally import FREE, completing_moves
from inarow.kernels.intrinsics import lock, unlock
from inarow.kernels.jit import no_alloc_kernel, wide
from inarow.solver.limits import count_node
from inarow.solver.proofs.strategies import END, LIKEWISE, PASS, has_room
from inarow.solver.proofs.table import NONE, PROVEN, add, find
from inarow.solver.proofs.walker import MAX_DEPTH, Walker, forcing_move, key_of, make, unmake
from inarow.solver.proofs.zones import OPEN, answer, copy_zone, open_free_cells, open_the_block
from inarow.solver.threats.threes import win_by_threes

#: In place of a move to try: ask the search of threes, here and in all that follows.
BY_THREES = -4
#: For the search of threes that starts a proof, and for those that it has promised a win.
_THREE_NODES, _PROMISED_THREE_NODES = 300, 1200
#: The positions that a proof by forcing moves or threes may take.
_MOST_POSITIONS = 2000
#: Proofs of fewer positions are found again sooner than kept.
_WORTH_KEEPING = 8
#: So many reused positions take about as long as a visit.
_POSITIONS_PER_VISIT = 100
_SIBLINGS = 3


@no_alloc_kernel
def by_threats(walker: Walker, threes: bool) -> tuple[int, int]:
    """As `_reuse`, by forcing moves, and perhaps by `threes`."""
    walker.path.reuse_limit = walker.path.reused + _MOST_POSITIONS
    return _reuse(walker, BY_THREES if threes else NO_MOVE, END, END, 0)


@no_alloc_kernel
def by_relatives(walker: Walker, visits: int) -> tuple[int, int]:
    """As `_reuse`, by what won after the same attack and reply, after a pass, or in a sibling.

    Strategies that would take longer than the `visits` so far are not tried, which also keeps large
    proofs out of easy positions.
    """
    path, table, branches = walker.path, walker.table, walker.strategies.branches
    if path.depth == 0:
        return NO_MOVE, END
    largest, models = _POSITIONS_PER_VISIT * (visits + 1), walker.agendas[MAX_DEPTH, :, 0]
    step = sibling = wide(table.nodes[path.nodes[path.depth - 1]].step)
    models[0], models[1], count = table.latest[slot_of_latest(walker, path.depth - 1)], END, 2
    while sibling != END:
        branch = branches[sibling]
        if branch.rest == END:
            models[1] = sibling
        elif branch.move != LIKEWISE and branches[branch.then].size <= largest:
            models[count], count = sibling, min(count + 1, 2 + _SIBLINGS)
        sibling = branch.rest
    for index, number in enumerate(models[:count]):
        move, then = wide(branches[number].move), wide(branches[number].then)
        is_worth_a_try = number != END and branches[then].size <= largest
        for earlier in models[:index]:
            is_worth_a_try &= (branches[earlier].move, branches[earlier].then) != (move, then)
        if is_worth_a_try:
            path.reuse_limit = path.reused + 2 * largest
            move, then = _reuse(walker, move, then, step, 0)
            if move != NO_MOVE:
                return move, then
    return NO_MOVE, END


@no_alloc_kernel
def slot_of_latest(walker: Walker, depth: int) -> int:
    """For the reply at this depth of the path, if the attacker has not moved since."""
    reply = wide(walker.path.moves[depth])
    return position_hash(walker.path.attack_key, reply) % len(walker.table.latest)


@no_alloc_kernel
def _reuse(walker: Walker, move: int, then: int, before: int, depth: int) -> tuple[int, int]:
    """The attacker's proven move and the step that follows, or NO_MOVE. It leaves the zone.

    Without a forced win, it tries `move` and `then`. After a block, it goes back to the step
    `before` the defender's threat.
    """
    rules, tally, path = walker.rules, walker.tally, walker.path
    branches = walker.strategies.branches
    zone, key, unled = walker.zones[depth], key_of(tally, path), min(move, NO_MOVE)
    known = _recall(walker, key, depth)
    if known[0] != NO_MOVE:
        return known
    move, then = _choose(walker, move, then, before, depth)
    if move == NO_MOVE:
        return NO_MOVE, END

    first, step, result = path.reused, wide(END), make(rules, tally, path, move)
    count = _list_replies(walker, then, unled == BY_THREES, depth) if result == ONGOING else -1
    holds = count >= 0 or result == WIN
    for index in range(count):
        reply, model = wide(walker.agendas[depth, index, 0]), walker.agendas[depth, index, 1]
        if reply != PASS and zone[reply] != OPEN:
            continue
        found, follows = wide(branches[model].move), wide(branches[model].then)
        if model == END:
            found = NO_MOVE if reply == PASS else unled
        holds = make(rules, tally, path, reply) == ONGOING
        if holds:
            found, follows = _reuse(walker, found, follows, then, depth + 1)
        unmake(rules, tally, path, reply)
        holds = holds and found != NO_MOVE and has_room(walker.strategies.head)
        if not holds:
            break
        step = answer(walker.strategies, zone, step, reply, found, follows, walker.zones[depth + 1])
    unmake(rules, tally, path, move)
    if not holds:
        return NO_MOVE, END
    if result == WIN:
        zone[:] = 1  # only at the root, so no closer look would pay
    zone[move] = 1
    if depth and path.reused - first >= _WORTH_KEEPING:
        _remember(walker, key, depth, move, step, (path.reused - first) // _POSITIONS_PER_VISIT)
    return move, step


@no_alloc_kernel
def _choose(walker: Walker, move: int, then: int, before: int, depth: int) -> tuple[int, int]:
    rules, tally, forcing, path = walker.rules, walker.tally, walker.forcing, walker.path
    count_node(forcing)
    path.reused += 1
    if depth == MAX_DEPTH or path.reused > path.reuse_limit:
        return NO_MOVE, END
    forced = forcing_move(rules, tally, forcing)
    if forced != NO_MOVE:
        return forced, END
    if move == BY_THREES:
        nodes, threes = _PROMISED_THREE_NODES if depth else _THREE_NODES, walker.threes
        length, first = win_by_threes(rules, tally, forcing, threes, walker.table.threes, nodes)
        forcing.nodes += nodes - max(threes.nodes_left, 0)
        return first if length else NO_MOVE, END
    block = completing_moves(rules, tally, 1 - tally.turn)[0]
    if block not in (NO_MOVE, move):
        return block, before
    return move if move != NO_MOVE and tally.marks[move] == FREE else NO_MOVE, then


@no_alloc_kernel
def _list_replies(walker: Walker, step: int, by_threes: bool, depth: int) -> int:
    """Open the zone, and fill the agenda. Returns its length, or -1 if the attack is over.

    A pass comes first, then the replies of `step` in the order of their proofs, and then the rest.
    """
    rules, tally, branches = walker.rules, walker.tally, walker.strategies.branches
    zone, agenda = walker.zones[depth], walker.agendas[depth]
    if completing_moves(rules, tally, tally.turn)[0] != NO_MOVE:
        return -1
    is_threatened = completing_moves(rules, tally, 1 - tally.turn)[0] != NO_MOVE
    if not (is_threatened or by_threes or step != END):
        return -1
    usual, count = step, 1
    while branches[usual].rest != END:
        usual, count = branches[usual].rest, count + 1
    count += step != END and branches[usual].reply != PASS
    for index in range(count - 1, 0, -1):
        agenda[index, 0], agenda[index, 1], step = branches[step].reply, step, branches[step].rest
    agenda[0, 0], agenda[0, 1] = PASS, usual
    for index in range(1, count):
        if branches[agenda[index, 1]].move == LIKEWISE:
            agenda[index, 1] = agenda[index - 1, 1]

    if is_threatened:
        block = agenda[0, 0] = open_the_block(rules, tally, zone)
        for index in range(1, count):
            if agenda[index, 0] == block:
                agenda[0, 1] = agenda[index, 1]
        return int(block != NO_MOVE)
    open_free_cells(tally, zone)
    for cell in range(rules.cells):
        agenda[count + cell, 0], agenda[count + cell, 1] = cell, usual
    return count + rules.cells


@no_alloc_kernel
def _recall(walker: Walker, key: int, depth: int) -> tuple[int, int]:
    table = walker.table
    lock(table.head)
    number = find(table, key)
    node, is_proven = table.nodes[number], table.nodes[number].state == PROVEN
    unlock(table.head)
    if not is_proven:
        return NO_MOVE, END
    copy_zone(table.zones[number], walker.zones[depth])
    return wide(node.move), wide(node.step)


@no_alloc_kernel
def _remember(walker: Walker, key: int, depth: int, move: int, step: int, visits: int) -> None:
    table = walker.table
    lock(table.head)
    if has_room(table.head) and find(table, key) == NONE:
        number = add(table, key)
        node = table.nodes[number]
        node.state, node.move, node.step, node.visits = PROVEN, move, step, visits
        copy_zone(walker.zones[depth], table.zones[number])
    unlock(table.head)
