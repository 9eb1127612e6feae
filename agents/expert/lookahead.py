"""The values of moves, as far as a budget of nodes for each position goes."""

import numpy as np
from numpy.typing import NDArray

from inarow.agents.expert.search import Search, begin, reply_score
from inarow.game.arrays import Positions, Scores
from inarow.game.rules import legal_moves
from inarow.kernels.bits import count_cells, has_cell, lowest_cell, without_lowest
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.limits import gave_up
from inarow.solver.scores import UNFINISHED, WON

_GLANCE = 4  # nodes for each move


@no_alloc_kernel
def value_games(
    search: Search,
    positions: Positions,
    ends: NDArray[np.int64],
    nodes: int,
    discount: float,
    values: Scores,
) -> None:
    """Work back from each game's end. Those before a position that is too hard get a glance."""
    start = 0
    for end in ends:
        budget = nodes
        for index in range(end - 1, start - 1, -1):
            own, other = positions[index, 0], positions[index, 1]
            if not _value_moves(search, own, other, budget, discount, values[index]):
                budget = min(nodes, _GLANCE * count_cells(legal_moves(search.rules, own | other)))
        start = end


@no_alloc_kernel
def _value_moves(
    search: Search, own: int, other: int, nodes: int, discount: float, values: Scores
) -> bool:
    """Fill in `values`, and tell whether that solves the position."""
    rules, state = search.rules, search.state
    ending = begin(search, own, other)[0].completing
    unknown, won = legal_moves(rules, own | other), False
    for _ in range(2):  # the second pass shares out what the easy moves left
        pending = unknown
        while pending != 0:
            cell, share = lowest_cell(pending), nodes // count_cells(pending)
            pending, before = without_lowest(pending), state.nodes
            state.node_limit = before + share
            if has_cell(ending, cell):
                score = -WON if rules.misere else WON
            else:
                score = _move_score(search, own, other, cell)
            nodes -= min(state.nodes - before, share)
            if score != UNFINISHED:
                values[cell] = np.sign(score) * discount ** max(WON - abs(score), 0)
                unknown &= ~(1 << cell)
                won |= score > 0
    return won or unknown == 0


@no_alloc_kernel
def _move_score(search: Search, own: int, other: int, cell: int) -> int:
    """A win is timed as well as the nodes that are left allow."""
    score = _bound(search, own, other, cell, 0)
    if score == 0:
        score = max(_bound(search, own, other, cell, 1), 0)
    while 0 < score < WON:
        quicker = _bound(search, own, other, cell, score + 1)
        if quicker <= score or quicker == UNFINISHED:
            break
        score = quicker
    return score


@no_alloc_kernel
def _bound(search: Search, own: int, other: int, cell: int, target: int) -> int:
    """On the move's score: a lower one if it reaches `target`, and else an upper one."""
    reply = reply_score(search, own, other, cell, -target)
    return UNFINISHED if gave_up(search.state) else -reply
