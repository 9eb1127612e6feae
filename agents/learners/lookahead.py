"""Bounded planning on the rules that a learner found, for targets in training.

It is negamax with alpha-beta and a transposition table. It knows nothing of the real game: where
the found rules are wrong, so are its answers. A score is positive for a win, negative for a loss,
and larger the more cells are still free at the end.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.agents.learners.episodes import Episodes
from inarow.agents.learners.found_rules import MAX_PATTERNS, FoundRules
from inarow.game.arrays import Bitboards, Positions, Scores
from inarow.game.encoding import positions_of
from inarow.game.index import position_hash
from inarow.kernels.bits import (
    MAX_CELLS,
    bitboard_of,
    count_cells,
    lowest_cell,
    shift_down,
    without_lowest,
)
from inarow.kernels.jit import no_alloc_kernel

_TABLE_SIZE = 2**20
_BEYOND = MAX_CELLS + 1  # no score is larger
_CERTAIN = 1 << 20  # the potential of a complete pattern; each missing cell halves it
_GLANCE = 4  # nodes for each move

#: One record of `_LAYOUT`, which kernels receive as a plain pointer.
_Search: TypeAlias = Any
_LAYOUT = np.dtype(
    [
        ("board", np.int64),
        ("floor", np.int64),  # the cells that need no mark below
        ("upper_rows", np.int64),  # every other row, from the top one down
        ("columns", np.int64),
        ("misere", np.bool_),
        ("gravity", np.bool_),
        ("patterns", np.int64, (MAX_PATTERNS + 1,)),  # a 0 ends this list, and those below
        # By free cells, for the mover and the other side: what each live pattern still lacks.
        ("missing", np.int64, (MAX_CELLS + 1, 2, MAX_PATTERNS + 1)),
        ("nodes_left", np.int64),  # below 0, the search is cut off and its scores mean nothing
        ("promise", np.int64, (MAX_CELLS + 1, MAX_CELLS)),  # by free cells: each move's order
        # An entry, from its high bits down: 40 of the hash, then a byte each for the nodes that
        # it took (as a logarithm), and the least and the most that its position is worth.
        ("table", np.int64, (_TABLE_SIZE,)),
    ],
    align=True,
)


class Lookahead:
    """Values moves exactly, as far as `nodes` for each position go."""

    def __init__(
        self, shape: tuple[int, int], rules: FoundRules, nodes: int, discount: float
    ) -> None:
        self._nodes, self._discount, self._cells = nodes, discount, shape[0] * shape[1]
        floor = range(self._cells - shape[1] if rules.gravity else 0, self._cells)
        self._search = search = np.zeros(1, _LAYOUT)[0]
        search["board"], search["floor"] = bitboard_of(range(self._cells)), bitboard_of(floor)
        search["upper_rows"] = bitboard_of(np.arange(self._cells).reshape(shape)[::2].ravel())
        search["columns"], search["misere"], search["gravity"] = (
            shape[1],
            rules.misere,
            rules.gravity,
        )
        search["patterns"][: len(rules.patterns)] = rules.bitboards
        #: What it settles within its budget depends on this, so resuming must restore it.
        self.table: NDArray[np.int64] = search["table"]

    def move_values(self, episodes: Episodes) -> Scores:
        """(moves, cells): each move's result, discounted by how long it takes; NaN if unknown."""
        return self._values(positions_of(episodes.observations), episodes.ends, self._nodes)

    def separate_values(self, positions: Positions, nodes: int) -> Scores:
        """The same for positions that come from no one game, and that share these `nodes`."""
        each = max(self._nodes, nodes // max(1, len(positions)))
        return self._values(positions, 1 + np.arange(len(positions)), each)

    def _values(self, positions: Positions, ends: NDArray[np.int64], nodes: int) -> Scores:
        values = np.full((len(positions), self._cells), np.nan, np.float32)
        _value_games(self._search, positions, ends, nodes, self._discount, values)
        return values


@no_alloc_kernel
def _value_games(
    search: _Search,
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
                budget = min(nodes, _GLANCE * count_cells(_legal(search, own | other)))
        start = end


@no_alloc_kernel
def _value_moves(
    search: _Search, own: int, other: int, nodes: int, discount: float, values: Scores
) -> bool:
    """Fill in `values`, and tell whether that settles the position."""
    free = count_cells(search.board & ~(own | other))
    unknown, won = _legal(search, own | other), False
    _prospects(search.patterns, search.missing[free, 0], own, other, free)
    _prospects(search.patterns, search.missing[free, 1], other, own, free)
    for _ in range(2):  # the second pass shares out what the easy moves left
        pending = unknown
        while pending != 0:
            cell, share = lowest_cell(pending), nodes // count_cells(pending)
            pending, search.nodes_left = without_lowest(pending), share
            if _completes(search.missing[free, 0], 1 << cell):
                score = -free if search.misere else free
            else:
                score = -_negamax(search, other, own | 1 << cell, -1, 1)
            nodes -= share - max(search.nodes_left, 0)
            if search.nodes_left >= 0:
                values[cell] = np.sign(score) * discount ** (free - abs(score))
                unknown, won = unknown & ~(1 << cell), won or score > 0
    return won or unknown == 0


@no_alloc_kernel
def _negamax(search: _Search, own: int, other: int, alpha: int, beta: int) -> int:
    """The score for the side to move if it lies between `alpha` and `beta`, else a bound on it."""
    search.nodes_left -= 1
    if search.nodes_left < 0:
        return 0
    free = count_cells(search.board & ~(own | other))
    moves, least, most = _survey(search, own, other, free)
    if least < beta and most > alpha and least < most:
        key = position_hash(own, other)
        least, most = _recall(search, key, least, most)
    if least >= beta or least == most:
        return least
    if most <= alpha:
        return most

    alpha, beta, nodes_before = max(alpha, least), min(beta, most), search.nodes_left
    promise = search.promise[free]
    _rate_moves(search, free, moves, promise)
    best = -_BEYOND
    while moves != 0 and best < beta:
        cell = _most_promising(moves, promise)
        moves &= ~(1 << cell)
        best = max(best, -_negamax(search, other, own | 1 << cell, -beta, -max(alpha, best)))
        if search.nodes_left < 0:
            return 0
    least, most = best if best > alpha else least, best if best < beta else most
    _store(search, key, least, most, nodes_before - search.nodes_left)
    return min(max(best, least), most)


@no_alloc_kernel
def _survey(search: _Search, own: int, other: int, free: int) -> tuple[int, int, int]:
    """The moves worth trying, and the least and the most that the position is worth."""
    legal, before, now = _legal(search, own | other), search.missing[free + 1], search.missing[free]
    own_threats, own_potential, own_cells = _prospects(before[1], now[0], own, other, free + 1 >> 1)
    if legal & own_threats != 0 and not search.misere:
        return 0, free, free
    threats, potential, cells = _prospects(before[0], now[1], other, own, free >> 1)
    if search.misere:
        if free and legal & ~own_threats == 0:
            return 0, -free, -free
        return legal & ~own_threats, -_BEYOND * (own_cells != 0), _BEYOND * (cells != 0)
    forced = legal & threats
    moves = forced if forced != 0 else legal
    if search.gravity:
        moves &= ~(threats << search.columns)  # these would open the cell that the other side needs
        least, most = -_BEYOND * (cells != 0), _BEYOND * (own_cells != 0)
        # Claimeven (Allis, 1988): by answering each move above it, or else at the foot of another
        # column of odd height, the other side gets these cells.
        claimed = search.upper_rows & ~legal
        if free % 2 == 0 and not _completes(now[0], ~claimed):
            most = -1 if _completes(now[1], claimed) else 0
    else:
        moves &= own_cells | cells if own_cells | cells != 0 else -1
        # Erdős and Selfridge (1973): below these potentials, blocking greedily stops every pattern.
        least, most = -_BEYOND * (potential >= _CERTAIN), _BEYOND * (2 * own_potential >= _CERTAIN)
    if free and (moves == 0 or count_cells(forced) > 1):
        return 0, 1 - free, 1 - free
    return moves, least, most


@no_alloc_kernel
def _prospects(
    before: Bitboards, now: Bitboards, marks: int, blockers: int, turns: int
) -> tuple[int, int, int]:
    """List in `now` what a side lacks of those patterns in `before` that it can still fill.

    Returns their last cells, their potential, and all their free cells.
    """
    threats, potential, cells, index, kept = 0, 0, 0, 0, 0
    while before[index] != 0:
        missing = now[kept] = before[index] & ~marks
        count = count_cells(missing)
        live = -int((missing & blockers == 0) & (0 < count <= turns))  # all bits or none: no branch
        threats |= missing & live & -int(count == 1)
        potential += (_CERTAIN >> min(count, 20)) & live
        cells |= missing & live
        index, kept = index + 1, kept - live
    now[kept] = 0
    return threats, potential, cells


@no_alloc_kernel
def _rate_moves(search: _Search, free: int, moves: int, promise: NDArray[np.int64]) -> None:
    """A move is as promising as the patterns through it are near to complete."""
    if without_lowest(moves) == 0:
        return
    promise[:] = 0
    for side in range(2):
        for missing in search.missing[free, side]:
            if missing == 0:
                break
            count, cells = count_cells(missing), missing & moves
            weight = (3 - side) * (_CERTAIN >> min(count, 20))
            if search.gravity and side == 0 and count == 2:  # it makes a threat
                weight *= 3
            elif search.gravity and side == 0 and count == 1:  # the move below gives a threat away
                weight, cells = -3 * weight, missing << search.columns & moves
            while cells != 0:
                promise[lowest_cell(cells)] += -weight if search.misere else weight
                cells = without_lowest(cells)


@no_alloc_kernel
def _most_promising(moves: int, promise: NDArray[np.int64]) -> int:
    best = lowest_cell(moves)
    while moves != 0:
        cell, moves = lowest_cell(moves), without_lowest(moves)
        best = cell if promise[cell] > promise[best] else best
    return best


@no_alloc_kernel
def _legal(search: _Search, occupied: int) -> int:
    return (search.floor | shift_down(occupied, search.columns)) & search.board & ~occupied


@no_alloc_kernel
def _completes(missing: Bitboards, cells: int) -> bool:
    """Whether `cells` hold all that one of these patterns lacks."""
    index = 0
    while missing[index] & ~cells != 0:
        index += 1
    return missing[index] != 0


@no_alloc_kernel
def _recall(search: _Search, key: int, least: int, most: int) -> tuple[int, int]:
    for slot in key & _TABLE_SIZE - 2, key & _TABLE_SIZE - 1 | 1:
        entry = search.table[slot]
        if (entry ^ key) >> 24 == 0:
            return max(least, (entry >> 8 & 255) - _BEYOND), min(most, (entry & 255) - _BEYOND)
    return least, most


@no_alloc_kernel
def _store(search: _Search, key: int, least: int, most: int, nodes: int) -> None:
    """Of each two slots, one keeps the entry that took most work, and the other the newest."""
    slot, work = key & _TABLE_SIZE - 2, int(np.log2(nodes + 1))
    kept = search.table[slot]
    slot += (kept ^ key) >> 24 != 0 and kept >> 16 & 255 > work
    search.table[slot] = key >> 24 << 24 | work << 16 | least + _BEYOND << 8 | most + _BEYOND
