"""A selective minimax, which stands in for the exact search on a large board."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import NO_MOVE, ONGOING, Actions, Positions
from inarow.game.rules import Rules, members_of
from inarow.game.tally import BLOCKED, Tally, play, set_position, size_of, take_back
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.ordering import noise
from inarow.solver.limits import INSTANT_DEPTH, TO_THE_END, count_node, gave_up
from inarow.solver.scores import GUESS_LIMIT, UNFINISHED, WON, WON_SOMETIME
from inarow.solver.threats.forcing import MAX_PLIES, Forcing, defences, forced_win, proven

#: How many of its weightiest moves a position tries, by its distance from the root.
_WIDTHS = (12, 6, 4, 3, 2)
#: A move that gains this much is near the marks. At depth 0, all such are equal.
_NEAR = 60
#: For each search of forcing moves within minimax.
_FORCING_NODES = 30
# Minimax leaves moves out, so even a win that it finds is only a guess.
_GUESSED_WIN, _MOST_LEAD = GUESS_LIMIT - 1, GUESS_LIMIT // 2


class _Tools(NamedTuple):
    rules: Rules
    tally: Tally
    state: Forcing
    gains: NDArray[np.int64]  # (plies, cells)
    seed: int


@no_alloc_kernel
def answer(
    rules: Rules,
    tally: Tally,
    gains: NDArray[np.int64],
    states: NDArray[Forcing],
    positions: Positions,
    depth: int,
    max_nodes: int,
    seeds: NDArray[np.int64],
    scores: NDArray[np.int64],
    actions: Actions,
) -> None:
    """As `root.answer`. A search to the end is UNFINISHED unless forcing moves settle it."""
    state, plies = states[0], min(depth, MAX_PLIES)
    for index in range(len(positions)):
        set_position(rules, tally, positions[index])
        tools = _Tools(rules, tally, state, gains, seeds[index] if len(seeds) else 0)
        exact, state.stoppable = depth == TO_THE_END, depth > INSTANT_DEPTH
        limit = state.nodes + max_nodes
        state.node_limit = limit if exact else min(limit, state.nodes + 100 * _FORCING_NODES)
        if proven(rules, tally, state, True, max(plies, 1)):
            score, move = WON_SOMETIME, state.move
        elif proven(rules, tally, state, False, plies):
            score, move = -WON_SOMETIME, _minimax(tools, 1, 0, 0, -WON, WON, limit)[1]
        elif exact:
            score, move = UNFINISHED, NO_MOVE
        else:
            score, move = _minimax(tools, depth, 0, 0, -WON, WON, limit)
            state.node_limit = limit
            score = UNFINISHED if gave_up(state) else score
        scores[index] = score
        if len(seeds):
            actions[index] = move


@no_alloc_kernel
def _minimax(
    tools: _Tools, depth: int, ply: int, lead: int, alpha: int, beta: int, node_limit: int
) -> tuple[int, int]:
    """The score and the move of the side to move, whose patterns have gained `lead` in weight."""
    rules, tally, state = tools.rules, tools.tally, tools.state
    count_node(state)
    state.node_limit = min(node_limit, state.nodes + _FORCING_NODES) if depth > 1 else 0
    length = forced_win(rules, tally, state, max(depth, 1))
    if length:
        return _GUESSED_WIN - ply - length, state.move
    moves, gains = state.moves[ply], tools.gains[ply]
    count = defences(rules, tally, state, moves)
    weigh_moves(rules, tally, gains)
    best, best_move = -WON, NO_MOVE
    for tried in range(min(count, _WIDTHS[min(ply, len(_WIDTHS) - 1)] if depth > 1 else 1)):
        cell = _bring_forward(moves[tried:count], gains, tools.seed, WON if depth else _NEAR)
        if tried and gains[cell] == 0:  # in no live pattern, like all that are left
            break
        result, gained = play(rules, tally, cell), lead + gains[cell]
        if result != ONGOING:
            score = result * (_GUESSED_WIN - ply - 1)
        elif depth <= 1:
            score = min(max(gained, -_MOST_LEAD), _MOST_LEAD)
        else:
            low, high = -beta, -max(alpha, best)
            score = -_minimax(tools, depth - 1, ply + 1, -gained, low, high, node_limit)[0]
        take_back(rules, tally, cell)
        if score > best:
            best, best_move = score, cell
        state.node_limit = node_limit
        if best >= beta or gave_up(state):
            break
    return best, best_move


@no_alloc_kernel
def weigh_moves(rules: Rules, tally: Tally, gains: NDArray[np.int64]) -> None:
    """A pattern with marks weighs four times more with each, so a move raises or removes that."""
    gains[:] = 0
    for pattern in range(rules.pattern_count):
        own, other = tally.missing[tally.turn, pattern], tally.missing[1 - tally.turn, pattern]
        missing = min(own, other)
        if missing < BLOCKED:
            weight = 1 << 2 * max(7 - missing, 0) if missing < size_of(rules, pattern) else 0
            gain = 1 + weight * (3 if own < other else 1)
            if rules.misere:
                gain = -gain - (_MOST_LEAD if own == 1 else 0)
            for cell in members_of(rules, pattern):
                gains[cell] += gain


@no_alloc_kernel
def _bring_forward(moves: NDArray[np.int16], gains: NDArray[np.int64], seed: int, most: int) -> int:
    """Put the move first that gains most, up to `most`; of equals, one by `seed`."""
    best, highest = 0, -(1 << 62)
    for index, cell in enumerate(moves):
        gain = min(gains[cell], most) << 20
        if gain | 0xFFFFF > highest and gain | noise(seed, cell) > highest:
            best, highest = index, gain | noise(seed, cell)
    moves[0], moves[best] = moves[best], moves[0]
    return moves[0]
