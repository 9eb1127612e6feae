"""Wins by threes as well as by forcing moves: in Gomoku, a victory by continuous threats.

For any patterns, a *three* is a move after which its maker could make two threats at once. Only a
mark in the zone of those threats stops that, so the defender has few replies. What this search
finds is certain, but it may be neither the quickest win nor all there is. It needs that a mark
never hurts its owner, so under misere and gravity it finds nothing.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import MAX_CELLS, NO_MOVE, ONGOING
from inarow.game.rules import Rules, holders_of, members_of
from inarow.game.tally import FREE, Tally, completing_moves, play, take_back
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.threats.forcing import Forcing, any_forced_win

_MAX_PLIES = 64
#: For each search of forcing moves within this one.
_FORCING_NODES, _FORCING_PLIES, _DOUBLE_THREAT_PLIES = 60, 31, 3
#: The depth that an attack uses up, by whether it shares a pattern with the one before.
_NEAR, _FAR = 1, 2
#: An entry of the table is a key, but for its lowest byte: a win's length plus `_WON`, or else the
#: depth at which none was found. That is `_ANY_DEPTH` if no line was cut short.
_BYTE, _WON, _ANY_DEPTH = 255, 128, 127

#: What is known of positions, for any number of searches and threads. Its size is a power of two.
Table: TypeAlias = NDArray[np.int64]
#: One record of `THREES_LAYOUT`.
Threes: TypeAlias = Any
_CANDIDATE = np.dtype([("cell", np.int64), ("cost", np.int64), ("promise", np.int64)])
THREES_LAYOUT = np.dtype(
    [
        ("nodes_left", np.int64),
        ("cut_short", np.int64),  # how many lines have met the limit on depth
        ("killers", np.int64, (_MAX_PLIES,)),  # by ply: the latest move that succeeded
        ("force", np.int32, (MAX_CELLS,)),  # by cell: 2 or more if a mark may make a three or four
        ("is_near", np.int8, (MAX_CELLS,)),
        ("candidates", _CANDIDATE, (_MAX_PLIES, MAX_CELLS)),  # by ply
    ],
    align=True,
)


def make_threes() -> Threes:
    return np.empty(1, THREES_LAYOUT)[0]


@no_alloc_kernel
def win_by_threes(
    rules: Rules, tally: Tally, forcing: Forcing, state: Threes, table: Table, nodes: int
) -> tuple[int, int]:
    """The length of a win for the side to move, or 0, and its first move."""
    state.nodes_left, state.cut_short = nodes, not (rules.misere or rules.gravity)
    state.killers[:], length, depth = NO_MOVE, 0, 0
    while state.cut_short and state.nodes_left > 0 and not length:
        state.cut_short, depth = 0, depth + 1
        length = _search(rules, tally, forcing, state, table, depth, 0, NO_MOVE)
    return length, state.killers[0]


@no_alloc_kernel
def _search(
    rules: Rules,
    tally: Tally,
    forcing: Forcing,
    state: Threes,
    table: Table,
    depth: int,
    ply: int,
    latest_attack: int,
) -> int:
    """The length of a win for the attacker, who moves at the even plies; or 0."""
    attacking, state.nodes_left = ply % 2 == 0, state.nodes_left - 1
    if state.nodes_left < 0 or ply == _MAX_PLIES:
        return 0
    win, _ = completing_moves(rules, tally, tally.turn)
    if win != NO_MOVE:
        state.killers[ply] = win
        return 1 if attacking else 0
    block, second_block = completing_moves(rules, tally, 1 - tally.turn)
    if second_block != NO_MOVE:
        return 0 if attacking else 2

    key = tally.key if attacking else ~tally.key
    slot, cut_before = key & len(table) - 1, state.cut_short
    known = table[slot] ^ key & ~_BYTE
    is_known = ply > 0 and 0 <= known <= _BYTE
    if is_known and known > _WON:
        return known - _WON
    if is_known and known >= depth:
        state.cut_short += known != _ANY_DEPTH
        return 0

    candidates, count, length = state.candidates[ply], 0, 0
    needs_reading = block == NO_MOVE and not is_known
    forced = _forced_win(rules, tally, forcing, _FORCING_PLIES) if needs_reading else 0
    if block != NO_MOVE:
        candidates[0].cell, candidates[0].cost, candidates[0].promise, count = block, 0, 0, 1
    elif forced:
        state.killers[ply], length = forcing.move, forced if attacking else 0
    elif not attacking:
        count = _list_defences(rules, tally, forcing, candidates)
    elif depth:
        count = _list_attacks(rules, tally, state, latest_attack, candidates)
    else:
        state.cut_short += 1

    for index in range(count):
        cell, cost = _take_likeliest(candidates[index:count], state.killers[ply])
        if cost > depth:
            state.cut_short += 1
            continue
        after, latest = 0, cell if cost else latest_attack
        if play(rules, tally, cell) == ONGOING:
            after = _search(rules, tally, forcing, state, table, depth - cost, ply + 1, latest)
        take_back(rules, tally, cell)
        length = max(length, after + 1) if after else 0
        if (after > 0) == attacking:
            state.killers[ply] = cell
            break

    if length:
        table[slot] = key & ~_BYTE | _WON + min(length, _BYTE - _WON)
    elif state.nodes_left >= 0:
        table[slot] = key & ~_BYTE | (depth if state.cut_short > cut_before else _ANY_DEPTH)
    return length


@no_alloc_kernel
def _forced_win(rules: Rules, tally: Tally, forcing: Forcing, plies: int) -> int:
    forcing.node_limit = forcing.nodes + _FORCING_NODES
    return any_forced_win(rules, tally, forcing, plies)


@no_alloc_kernel
def _list_attacks(
    rules: Rules, tally: Tally, state: Threes, latest: int, into: NDArray[np.void]
) -> int:
    """The fours, and the moves that bring two patterns within two cells of complete."""
    own, other, count = tally.missing[tally.turn], tally.missing[1 - tally.turn], 0
    state.force[: rules.cells], state.is_near[: rules.cells] = 0, latest == NO_MOVE
    for pattern in range(rules.pattern_count):
        if own[pattern] <= 3:
            for cell in members_of(rules, pattern):
                state.force[cell] += 4 - own[pattern]
    if latest != NO_MOVE:
        for pattern in holders_of(rules, latest):
            if own[pattern] <= 3:
                for cell in members_of(rules, pattern):
                    state.is_near[cell] = True
    for cell in range(rules.cells):
        if state.force[cell] >= 2 and tally.marks[cell] == FREE:
            promise = 8 * state.is_near[cell]
            for pattern in holders_of(rules, cell):
                promise += 2 * (own[pattern] <= 3) + (own[pattern] <= 4) + (other[pattern] <= 3)
            into[count].cell, into[count].promise = cell, promise
            into[count].cost, count = _NEAR if state.is_near[cell] else _FAR, count + 1
    return count


@no_alloc_kernel
def _list_defences(rules: Rules, tally: Tally, forcing: Forcing, into: NDArray[np.void]) -> int:
    """None if there is no three to stop. Fours come last, as they mostly just put that off."""
    own, other, count = tally.missing[tally.turn], tally.missing[1 - tally.turn], 0
    tally.turn = 1 - tally.turn
    threatened = _forced_win(rules, tally, forcing, _DOUBLE_THREAT_PLIES) > 0
    tally.turn = 1 - tally.turn
    for cell in range(rules.cells if threatened else 0):
        if forcing.zone[cell] == forcing.number and tally.marks[cell] == FREE:
            promise = 0
            for pattern in holders_of(rules, cell):
                promise += 2 * (other[pattern] <= 2) + 2 * (other[pattern] <= 3)
                promise += (own[pattern] <= 3) + (own[pattern] <= 4) - 50 * (own[pattern] == 2)
            into[count].cell, into[count].cost, into[count].promise = cell, 0, promise
            count += 1
    return count


@no_alloc_kernel
def _take_likeliest(candidates: NDArray[np.void], killer: int) -> tuple[int, int]:
    """Its cell and cost. The rest are left in all places but the first."""
    best = 0
    for index, candidate in enumerate(candidates):
        if candidate.cell == killer:
            best = index
            break
        if candidate.promise > candidates[best].promise:
            best = index
    taken = candidates[best].cell, candidates[best].cost
    candidates[best] = candidates[0]
    return taken
