"""The questions put to the search: a position's score, and a move that reaches it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import LOSS, TIE, WIN, Actions, Positions
from inarow.game.rules import Rules, legal_moves
from inarow.kernels.bits import count_cells, nth_cell
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.book import NOT_IN_BOOK, Book, book_result
from inarow.solver.exact.frontier import Frontier
from inarow.solver.exact.ordering import first_move, noise, weigh_moves
from inarow.solver.exact.patterns import start_surveys, survey
from inarow.solver.exact.search import negamax
from inarow.solver.exact.state import SearchState
from inarow.solver.exact.table import Table
from inarow.solver.limits import INSTANT_DEPTH, TO_THE_END, gave_up
from inarow.solver.scores import UNFINISHED, WON, WON_SOMETIME, for_child

_SHORT_SEARCH_PLIES = 9


class _Tools(NamedTuple):
    rules: Rules
    state: SearchState
    table: Table
    book: Book
    frontier: Frontier


@no_alloc_kernel
def answer(
    rules: Rules,
    table: Table,
    book: Book,
    frontier: Frontier,
    states: NDArray[SearchState],
    thread: int,
    positions: Positions,
    depth: int,
    timing: NDArray[np.int64],
    max_nodes: int,
    seeds: NDArray[np.int64],
    scores: NDArray[np.int64],
    actions: Actions,
) -> None:
    """Fill `scores`, and `actions` too unless `seeds` is empty. Each position has `max_nodes`.

    An exact search times the wins and losses that end within `timing[free cells]` plies.
    """
    state = states[thread]  # Python passes an array far faster than one of its records
    tools = _Tools(rules, state, table, book, frontier)
    state.stoppable = depth > INSTANT_DEPTH
    for index in range(len(positions)):
        own, other = positions[index, 0], positions[index, 1]
        state.node_limit, state.root_marks = state.nodes + max_nodes, count_cells(own | other)
        horizon = timing[rules.cells - state.root_marks]
        start_surveys(rules, state, state.root_marks)
        if depth == TO_THE_END:
            score = _exact_score(tools, own, other, horizon)
        else:
            score = negamax(rules, state, table, frontier, own, other, depth, -WON, WON)
        if len(seeds) > 0:
            actions[index] = _choose(tools, own, other, depth, score, horizon, seeds[index])
        scores[index] = UNFINISHED if gave_up(state) else score


@no_alloc_kernel
def _exact_score(tools: _Tools, own: int, other: int, horizon: int) -> int:
    """Null-window searches prune best: is it won? is it held? does it end within n plies?"""
    rules, state = tools.rules, tools.state
    result = TIE
    if state.short_search and rules.cells - state.root_marks > 3 * _SHORT_SEARCH_PLIES:
        # A search for any win can wander far past a quick one.
        for side in WIN, LOSS:
            if result == TIE and _ends_within(tools, own, other, side, _SHORT_SEARCH_PLIES):
                result = side
    if result == TIE:
        result = WIN
        while result > LOSS and not _reaches(tools, own, other, TO_THE_END, result):
            result -= 1
    return 0 if result == TIE else result * _timed(tools, own, other, result, horizon)


@no_alloc_kernel
def _timed(tools: _Tools, own: int, other: int, result: int, horizon: int) -> int:
    """The winner's score: WON less the plies to the end, or WON_SOMETIME past the horizon."""
    soonest = 1 if (result == WIN) != tools.rules.misere else 2
    latest = horizon + 1 + (horizon + 1 - soonest) % 2
    while soonest < latest:
        # Under gravity most wins come by zugzwang, near the end, so bisect from there.
        plies = soonest + (latest - soonest) // 3 * 2 if tools.rules.gravity else soonest
        if _ends_within(tools, own, other, result, plies):
            latest = plies
        else:
            soonest = plies + 2
    return WON - soonest if soonest <= horizon else WON_SOMETIME


@no_alloc_kernel
def _ends_within(tools: _Tools, own: int, other: int, result: int, plies: int) -> bool:
    """Whether the winner can force the mover's `result`, WIN or LOSS, within `plies`."""
    target = WON - plies if result == WIN else plies + 1 - WON
    return _reaches(tools, own, other, TO_THE_END, target) == (result == WIN)


@no_alloc_kernel
def _choose(
    tools: _Tools, own: int, other: int, depth: int, score: int, horizon: int, seed: int
) -> int:
    """The first move, in an order drawn from `seed`, that reaches `score`."""
    rules, state = tools.rules, tools.state
    mine, theirs = survey(state, own, other)
    moves = legal_moves(rules, own | other)
    if rules.misere:
        moves = moves & ~mine.completing or moves
    else:
        moves = moves & mine.completing or moves & theirs.completing or moves
    if moves & mine.completing != 0 or depth == 0:
        return nth_cell(moves, seed % count_cells(moves))

    priorities, untimed = state.priorities[0], abs(score) == WON_SOMETIME
    if untimed:  # any win will do, or any defence that outlasts the horizon: prefer strong moves
        weigh_moves(rules, state, mine, theirs, moves, score > 0, priorities)
        score = WIN if score > 0 else horizon + 1 - WON
    for cell in range(rules.cells):
        luck = noise(seed, cell)
        priorities[cell] = priorities[cell] * (luck + (1 << 20)) if untimed else luck
    while True:
        cell = first_move(priorities, moves)
        moves ^= 1 << cell
        too_good = for_child(score) + 1
        if moves == 0 or not _reaches(tools, other, own | 1 << cell, depth - 1, too_good):
            return cell


@no_alloc_kernel
def _reaches(tools: _Tools, own: int, other: int, depth: int, target: int) -> bool:
    """Whether the position's score is at least `target`."""
    rules, state, table, book, frontier = tools
    if gave_up(state):
        return False
    if depth >= rules.cells and TIE <= target <= WIN:
        result = book_result(book, state, own, other)
        if result != NOT_IN_BOOK:
            return result >= target
    return negamax(rules, state, table, frontier, own, other, depth, target - 1, target) >= target
