"""Wins by forcing moves: each threatens to win at once, so that the reply is forced.

In Gomoku that is a victory by continuous fours. What this search finds is certain, on a board of
any size, but it may be neither the quickest win nor all there is. Under misere nothing is forcing.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import MAX_CELLS, NO_MOVE, ONGOING, WIN
from inarow.game.index import position_hash
from inarow.game.rules import Rules, members_of
from inarow.game.tally import (
    Tally,
    close_patterns,
    completing_moves,
    is_open,
    key_after,
    play,
    take_back,
)
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.limits import count_node, gave_up

#: Longer wins are not looked for.
MAX_PLIES = 127
_TABLE_SIZE = 1 << 14

#: One record of `FORCING_LAYOUT`.
Forcing: TypeAlias = Any
FORCING_LAYOUT = np.dtype(
    [
        ("stopped", np.bool_),  # set from another thread
        ("stoppable", np.bool_),
        ("nodes", np.int64),
        ("node_limit", np.int64),
        ("cut_short", np.bool_),  # whether a line has met the limit on plies
        ("move", np.int64),  # the first of the latest win that was found
        # Each search has its own number, so that what earlier ones left needs no clearing.
        ("number", np.int64),
        ("zone", np.int64, (MAX_CELLS,)),  # that number where a mark might stop the win
        ("failed", np.int64, (_TABLE_SIZE,)),  # keys of positions that lead to none, mixed with it
        ("moves", np.int16, (MAX_PLIES + 1, MAX_CELLS)),  # by plies left
    ],
    align=True,
)


def make_forcing() -> Forcing:
    return np.zeros(1, FORCING_LAYOUT)[0]


@no_alloc_kernel
def forced_win(rules: Rules, tally: Tally, state: Forcing, plies: int) -> int:
    """The length of a win for the side to move within `plies`, or 0. It begins at `state.move`."""
    limit, length, state.cut_short = 0, 0, not rules.misere
    while state.cut_short and not length and limit < plies:
        limit, state.cut_short = max(2 * limit + 1, 3), False
        length = any_forced_win(rules, tally, state, min(limit, plies))
    return length


@no_alloc_kernel
def any_forced_win(rules: Rules, tally: Tally, state: Forcing, plies: int) -> int:
    """The same with no preference for short wins, and not for misere."""
    state.number += 1
    return _attack(rules, tally, state, plies)


@no_alloc_kernel
def defences(rules: Rules, tally: Tally, state: Forcing, moves: NDArray[np.int16]) -> int:
    """List the moves that may not lose by force, for a side with no win in one. Returns how many.

    If the other side would win after a pass, only marks in the zone of that win can stop it.
    """
    block = completing_moves(rules, tally, 1 - tally.turn)[0]
    if block != NO_MOVE and not rules.misere:
        moves[0] = block
        return 1
    tally.turn = 1 - tally.turn
    threatened = not rules.gravity and forced_win(rules, tally, state, MAX_PLIES) > 0
    tally.turn, count = 1 - tally.turn, 0
    for cell in range(rules.cells):
        moves[count] = cell
        count += is_open(rules, tally, cell) & (not threatened or state.zone[cell] == state.number)
    return count


@no_alloc_kernel
def proven(rules: Rules, tally: Tally, state: Forcing, winning: bool, plies: int) -> int:
    """The length of a proof that the side to move is `winning`, or else is losing; or 0.

    Beyond `forced_win`, the winner may stop to block threats that only put off the end.
    """
    if plies == 0:
        return 0
    length = forced_win(rules, tally, state, plies)
    if length:
        return length * winning
    if winning and completing_moves(rules, tally, 1 - tally.turn)[0] == NO_MOVE:
        return 0
    moves, longest = state.moves[plies], 0
    for cell in moves[: min(defences(rules, tally, state, moves), 1 if winning else MAX_CELLS)]:
        count_node(state)
        result = play(rules, tally, cell)
        if result != ONGOING:
            holds, length = result == (WIN if winning else -WIN), 0
        else:
            length = 0 if gave_up(state) else proven(rules, tally, state, not winning, plies - 1)
            holds = length > 0
        take_back(rules, tally, cell)
        if not holds:
            return 0
        longest, state.move = max(longest, length + 1), cell
    return longest


@no_alloc_kernel
def time_wins(
    rules: Rules, tally: Tally, state: Forcing, nodes: int, lengths: NDArray[np.int64]
) -> bool:
    """Note the length of each forcing move's win, or 0, with `nodes` for each. True if any wins."""
    lengths[:], state.node_limit, side = 0, state.nodes + nodes, tally.turn
    longest = forced_win(rules, tally, state, MAX_PLIES)
    if not longest:
        return False
    lengths[state.move] = longest
    for cell in range(rules.cells):
        if is_open(rules, tally, cell) and not lengths[cell]:
            state.node_limit = state.nodes + nodes
            result = play(rules, tally, cell)
            if result != ONGOING:
                lengths[cell] = result == WIN
            elif longest > 1 and completing_moves(rules, tally, side)[0] != NO_MOVE:
                length = proven(rules, tally, state, False, MAX_PLIES)
                lengths[cell] = length + (length > 0)
            take_back(rules, tally, cell)
    return True


@no_alloc_kernel
def _attack(rules: Rules, tally: Tally, state: Forcing, plies: int) -> int:
    side = tally.turn
    win, _ = completing_moves(rules, tally, side)
    if win != NO_MOVE:
        state.move, state.zone[win] = win, state.number
        return 1
    block, second_block = completing_moves(rules, tally, 1 - side)
    if second_block != NO_MOVE:
        return 0
    for pattern in close_patterns(tally, side)[::-1]:  # the latest go on where the attack is
        if tally.missing[side, pattern] != 2:
            continue
        if plies < 3:
            state.cut_short = True
            break
        for cell in members_of(rules, pattern):
            if not (block in (NO_MOVE, np.int64(cell)) and is_open(rules, tally, cell)):
                continue
            key = key_after(tally, cell)
            slot, stamp = key & _TABLE_SIZE - 1, position_hash(key, state.number)
            if state.failed[slot] == stamp or gave_up(state):
                continue
            count_node(state)
            play(rules, tally, cell)
            threat, length = completing_moves(rules, tally, side)[0], 0
            if threat != NO_MOVE and completing_moves(rules, tally, 1 - side)[0] == NO_MOVE:
                if play(rules, tally, threat) == ONGOING:
                    length = _attack(rules, tally, state, plies - 2)
                take_back(rules, tally, threat)
            take_back(rules, tally, cell)
            if length:
                state.move, state.zone[cell], state.zone[threat] = cell, state.number, state.number
                _add_threats_to_zone(rules, tally, state, 1 - side)
                return length + 2
            state.failed[slot] = stamp
    return 0


@no_alloc_kernel
def _add_threats_to_zone(rules: Rules, tally: Tally, state: Forcing, side: int) -> None:
    """Where one more mark would have given the defender a threat of its own by now."""
    for pattern in close_patterns(tally, side):
        if tally.missing[side, pattern] == 2:
            for cell in members_of(rules, pattern):
                state.zone[cell] = state.number
