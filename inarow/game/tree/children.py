"""One ply of a walk, from the rules alone: the children, and those that a proof must follow."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import ONGOING, TIE, Bitboards, Positions, Results
from inarow.game.position import legal_word, make_move, result_of
from inarow.game.rules import Rules
from inarow.kernels.bits import WORD, count_cells, lowest_cell, without_lowest
from inarow.kernels.jit import kernel, no_alloc_kernel

#: Each is `number of the parent in its ply * cells + move`.
Edges: TypeAlias = NDArray[np.uint32]


@kernel
def children_of(
    rules: Rules, positions: Positions, moves: Bitboards, first_number: int
) -> tuple[Positions, Results, Edges]:
    """Play the legal `moves`, (n, words), in positions numbered from `first_number`."""
    room = 0
    for index, word in np.ndindex(moves.shape):
        room += count_cells(moves[index, word] & legal_word(rules, positions[index], word))
    children, results = np.empty((room, *positions.shape[1:]), np.int64), np.empty(room, np.int8)
    edges, child = np.empty(room, np.uint32), 0
    for index, word in np.ndindex(moves.shape):
        position = positions[index]
        pending = moves[index, word] & legal_word(rules, position, word)
        while pending != 0:
            cell, pending = word * WORD + lowest_cell(pending), without_lowest(pending)
            make_move(position, cell, children[child])
            results[child] = result_of(rules, position, cell)
            edges[child] = (first_number + index) * rules.cells + cell
            child += 1
    return children, results, edges


@kernel
def may_fail(
    rules: Rules, positions: Positions, results: Results, player_moved: bool, goal: int
) -> NDArray[np.bool_]:
    """Whether a player may yet get less than `goal`, after moves that had these `results`."""
    failing = np.empty(len(positions), np.bool_)
    for index in range(len(positions)):
        own, other, result = positions[index, 0], positions[index, 1], results[index]
        if result == ONGOING:
            failing[index] = goal != TIE or _can_lose(rules, own, other, not player_moved)
        else:
            failing[index] = (result if player_moved else -result) < goal
    return failing


@no_alloc_kernel
def _can_lose(rules: Rules, own: int, other: int, players_turn: bool) -> bool:
    """Whether any play at all loses for the player, who is to move if it is `players_turn`.

    A loss takes a completed pattern: the opponent's, or under misere the player's own.
    """
    free = rules.cells - count_cells(own | other)
    if players_turn == rules.misere:
        return _can_complete(rules, own, other, (free + 1) // 2)
    return _can_complete(rules, other, own, free // 2)


@no_alloc_kernel
def _can_complete(rules: Rules, marks: int, blockers: int, moves_left: int) -> bool:
    for index in range(rules.pattern_count):
        pattern = rules.patterns[index]
        if (pattern & blockers == 0) & (count_cells(pattern & ~marks) <= moves_left):
            return True
    return False
