"""The questions put to the search: a position's score, and a move that reaches it."""

import numpy as np
from numpy.typing import NDArray

from inarow.agents.minimax.book import NOT_IN_BOOK, Book, book_result
from inarow.agents.minimax.patterns import heaviest, survey, weigh_cells
from inarow.agents.minimax.scores import UNFINISHED, WON, WON_SOMETIME, for_child
from inarow.agents.minimax.search import negamax
from inarow.agents.minimax.state import State, gave_up
from inarow.agents.minimax.table import Table
from inarow.envs.arrays import LOSS, TIE, WIN, Actions, Positions
from inarow.envs.bits import count_cells, nth_cell
from inarow.envs.index import position_hash
from inarow.envs.rules import Rules, legal_moves
from inarow.jit import lean_kernel

#: As a depth: to the end of the game.
TO_THE_END = 100


@lean_kernel
def answer(
    rules: Rules,
    state: State,
    table: Table,
    book: Book,
    positions: Positions,
    depth: int,
    horizons: NDArray[np.int64],
    max_nodes: int,
    seeds: NDArray[np.int64],
    scores: NDArray[np.int64],
    actions: Actions,
) -> None:
    """Fill `scores`, and `actions` too unless `seeds` is empty. Each position has its own budget.

    In an exact search, `horizons[free cells]` is the number of plies up to which wins are timed.
    """
    for index in range(len(positions)):
        mover, waiter = positions[index, 0], positions[index, 1]
        state.node_limit = state.nodes + max_nodes
        horizon = horizons[rules.cells - count_cells(mover | waiter)]
        if depth == TO_THE_END:
            score = _exact_score(rules, state, table, book, mover, waiter, horizon)
        else:
            score = negamax(rules, state, table, mover, waiter, depth, -WON, WON)
        if len(seeds) > 0:
            actions[index] = _choose(
                rules, state, table, book, mover, waiter, depth, score, horizon, seeds[index]
            )
        scores[index] = UNFINISHED if gave_up(state) else score


@lean_kernel
def _exact_score(
    rules: Rules, state: State, table: Table, book: Book, mover: int, waiter: int, horizon: int
) -> int:
    depth = rules.cells
    result = WIN
    while result > LOSS and not _reaches(rules, state, table, book, mover, waiter, depth, result):
        result -= 1
    if result == TIE:
        return 0
    first = 1 if (result == WIN) != rules.misere else 2
    for plies in range(first, horizon + 1, 2):
        target = WON - plies if result == WIN else plies + 1 - WON
        if _reaches(rules, state, table, book, mover, waiter, depth, target) == (result == WIN):
            return result * (WON - plies)
    return result * WON_SOMETIME


@lean_kernel
def _choose(
    rules: Rules,
    state: State,
    table: Table,
    book: Book,
    mover: int,
    waiter: int,
    depth: int,
    score: int,
    horizon: int,
    seed: int,
) -> int:
    """The first move, in an order drawn from `seed`, that reaches `score`."""
    moves = legal_moves(rules, mover | waiter)
    mine = survey(rules, state.needs[0], mover, waiter)
    theirs = survey(rules, state.needs[1], waiter, mover)
    if rules.misere:
        ending = moves & mine.completing == moves
        moves = moves if ending else moves & ~mine.completing
    else:
        ending = moves & mine.completing != 0
        moves = moves & mine.completing or moves & theirs.completing or moves
    if ending or count_cells(moves) == 1 or depth == 0:
        return nth_cell(moves, seed % count_cells(moves))

    order, untimed = state.weights[0], abs(score) == WON_SOMETIME
    if untimed:
        weigh_cells(rules, state, mine, theirs, order)
        score = 1 if score > 0 else horizon + 1 - WON
    for cell in range(rules.cells):
        noise = position_hash(seed, cell) & 0xFFFFF
        order[cell] = order[cell] * (0x300000 + noise) if untimed else noise
    while True:
        cell = heaviest(order, moves)
        moves ^= 1 << cell
        if moves == 0 or gave_up(state):
            return cell
        played, too_good = mover | 1 << cell, for_child(score) + 1
        if not _reaches(rules, state, table, book, waiter, played, depth - 1, too_good):
            return cell


@lean_kernel
def _reaches(
    rules: Rules,
    state: State,
    table: Table,
    book: Book,
    mover: int,
    waiter: int,
    depth: int,
    target: int,
) -> bool:
    """Whether the position's score is at least `target`."""
    if depth >= rules.cells - count_cells(mover | waiter) and 0 <= target <= 1:
        result = book_result(book, state, mover, waiter)
        if result != NOT_IN_BOOK:
            return result >= target
    if gave_up(state):
        return False
    return negamax(rules, state, table, mover, waiter, depth, target - 1, target) >= target
