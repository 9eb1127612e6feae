"""Exact answers: the value of a game, the moves to teach, and which others are as good."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.agents.expert.search import Search, begin, reply_score
from inarow.game.arrays import LOSS, ONGOING, TIE, WIN, Bitboards, Positions
from inarow.game.rules import legal_moves, move_result
from inarow.kernels.bits import count_cells
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.ordering import first_move, weigh_moves
from inarow.solver.exact.state import Side
from inarow.solver.limits import gave_up
from inarow.solver.scores import WON, for_child

Depths: TypeAlias = NDArray[np.int8]

#: A choice with this many plies to go has a large tree below it, so it is made once and for all.
DEEP = 20


class Advice(NamedTuple):
    legal: Bitboards
    good: Bitboards  #: the quickest wins; only one move if the position is deep or not won
    first: Bitboards  #: the one of them that the solver would try first
    depths: Depths  #: plies to the win, or else to a full board; 1 if the move is forced
    won: NDArray[np.bool_]


@no_alloc_kernel
def game_value(search: Search) -> int:
    moves, value = legal_moves(search.rules, 0), WIN
    _begin_in_order(search, 0, 0)
    while value > LOSS and _reaching(search, 0, 0, moves, value, False) == 0:
        value -= 1
    return value


@no_alloc_kernel
def advise(search: Search, positions: Positions, goal: int, advice: Advice) -> None:
    rules = search.rules
    for index in range(len(positions)):
        own, other = positions[index, 0], positions[index, 1]
        mine, theirs = _begin_in_order(search, own, other)
        moves = legal_moves(rules, own | other)
        wins_at_once, blocks = moves & mine.completing, moves & theirs.completing
        if wins_at_once != 0 and not rules.misere:
            good, depth, won = wins_at_once, 1, True
        elif blocks != 0 and not rules.misere:
            good, depth, won = blocks, 1, False
        elif goal == WIN or _reaching(search, own, other, moves, WIN, False) != 0:
            good, depth = _quickest_wins(search, own, other, moves)
            won = True
        else:
            good = _reaching(search, own, other, moves, TIE, False)
            depth, won = rules.cells - count_cells(own | other), False
        if gave_up(search.state):
            return
        advice.legal[index], advice.good[index] = moves, good
        advice.depths[index], advice.won[index] = depth, won
        advice.first[index] = 1 << first_move(search.state.priorities[0], good)


@no_alloc_kernel
def keep_sound(
    search: Search, positions: Positions, scores: NDArray[np.int64], moves: Bitboards
) -> None:
    for index in range(len(positions)):
        own, other = positions[index, 0], positions[index, 1]
        _begin_in_order(search, own, other)
        moves[index] = _reaching(search, own, other, moves[index], scores[index], True)
        if gave_up(search.state):
            return


@no_alloc_kernel
def _begin_in_order(search: Search, own: int, other: int) -> tuple[Side, Side]:
    """Also put the position's moves in the order in which the solver would try them."""
    rules, state = search.rules, search.state
    mine, theirs = begin(search, own, other)
    moves = legal_moves(rules, own | other)
    weigh_moves(rules, state, mine, theirs, moves, True, state.priorities[0])
    return mine, theirs


@no_alloc_kernel
def _quickest_wins(search: Search, own: int, other: int, moves: int) -> tuple[int, int]:
    """With their plies. Under misere it is the loser who moves last."""
    wins, plies = 0, 0 if search.rules.misere else 1
    while wins == 0 and not gave_up(search.state):
        plies += 2
        wins = _reaching(search, own, other, moves, WON - plies, plies < DEEP)
    return wins, plies


@no_alloc_kernel
def _reaching(search: Search, own: int, other: int, moves: int, score: int, every: bool) -> int:
    """The first of `moves` that reaches `score`, or `every` one."""
    rules, state = search.rules, search.state
    found, most = 0, for_child(score)
    while moves != 0 and (every or found == 0) and not gave_up(state):
        cell = first_move(state.priorities[0], moves)
        move, result = 1 << cell, move_result(rules, own, other, cell)
        reply = reply_score(search, own, other, cell, most) if result == ONGOING else -result * WON
        if reply <= most:
            found |= move
        moves ^= move
    return found
