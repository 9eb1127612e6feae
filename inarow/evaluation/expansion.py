"""One step of a walk, compiled: which moves to follow, and where they lead."""

import numpy as np
from numpy.typing import NDArray

from inarow.agents.learners.base import GreedyPlayer
from inarow.envs import batch
from inarow.envs.arrays import ONGOING, TIE, WIN, Masks, Positions, Scores
from inarow.envs.bits import MAX_CELLS, count_cells, lowest_cell, without_lowest
from inarow.envs.game import Game
from inarow.envs.player import Player, best_moves
from inarow.envs.rules import Rules, legal_moves, move_result
from inarow.errors import InputError
from inarow.jit import kernel, lean_kernel

#: How a position was reached: `number of its parent * MAX_CELLS + move`.
Links = NDArray[np.uint32]
#: The most positions in one ply that a link can tell apart.
MAX_LINKED = 2**32 // MAX_CELLS


def followed_moves(
    game: Game, player: Player, positions: Positions, tolerance: float
) -> NDArray[np.int64]:
    """For each position, as a word: the player's move, and those scored within `tolerance` of it.

    Only a `GreedyPlayer` is known to play its best score; any other is asked for its move as well.
    """
    observations, masks = batch.observe(game, positions)
    if tolerance == 0 or not hasattr(player, "scores"):
        return _words(game, positions, player.act(observations, masks))
    scores = np.ascontiguousarray(player.scores(observations, masks), np.float32)
    if scores.shape != masks.shape:
        raise InputError(f"A player's scores have shape {scores.shape}, not {masks.shape}.")
    near_best = _near_best(scores, masks, best_moves(scores, masks), tolerance)
    if isinstance(player, GreedyPlayer):
        return near_best
    return near_best | _words(game, positions, player.act(observations, masks))


def _words(game: Game, positions: Positions, actions: NDArray[np.int64]) -> NDArray[np.int64]:
    batch.play(game, positions.copy(), actions)  # refuses moves that are not legal
    return 1 << np.asarray(actions, np.int64)


@kernel
def _near_best(
    scores: Scores, masks: Masks, best: NDArray[np.int64], tolerance: float
) -> NDArray[np.int64]:
    words = np.empty(len(masks), np.int64)
    for index in range(len(masks)):
        word, least = 0, scores[index, best[index]] - tolerance
        for cell in range(masks.shape[1]):  # written so that a NaN is followed too
            word |= ((masks[index, cell] != 0) & (1 - (scores[index, cell] < least))) << cell
        words[index] = word
    return words


@kernel
def expand(
    rules: Rules,
    positions: Positions,
    moves: NDArray[np.int64],
    first_number: int,
    players_turn: bool,
    goal: int,
) -> tuple[Positions, Links, int, int, int]:
    """Play the legal ones of `moves` in each position; the first is number `first_number`.

    Returns `children, links, open_end, failed_start, worst`. Children before `open_end` may still
    fall short of the player's `goal`. Those from `failed_start` on have ended short of it, with
    the result `worst` at worst. All others are certain to meet it, and are left out.
    """
    room = 0
    for index in range(len(positions)):
        room += count_cells(moves[index] & rules.board)
    children, links = np.empty((room, 2), np.int64), np.empty(room, np.uint32)
    open_end, failed_start, worst = 0, room, WIN
    for index in range(len(positions)):
        mover, waiter = positions[index, 0], positions[index, 1]
        pending = moves[index] & legal_moves(rules, mover | waiter)
        while pending != 0:
            cell, pending = lowest_cell(pending), without_lowest(pending)
            marks, result = mover | 1 << cell, move_result(rules, mover, waiter, cell)
            if result == ONGOING:
                if goal == TIE and _cannot_lose(rules, waiter, marks, not players_turn):
                    continue
                place, open_end = open_end, open_end + 1
            else:
                result = result if players_turn else -result
                if result >= goal:
                    continue
                place = failed_start = failed_start - 1
                worst = min(worst, result)
            children[place, 0], children[place, 1] = waiter, marks
            links[place] = (first_number + index) * MAX_CELLS + cell
    return children, links, open_end, failed_start, worst


@lean_kernel
def _cannot_lose(rules: Rules, mover: int, waiter: int, players_turn: bool) -> bool:
    """Whether no play at all loses for the player, who is the mover if it is `players_turn`.

    A loss takes a completed pattern: the opponent's, or under misere the player's own.
    """
    free = rules.cells - count_cells(mover | waiter)
    if players_turn == rules.misere:
        return not _can_complete(rules, mover, waiter, (free + 1) // 2)
    return not _can_complete(rules, waiter, mover, free // 2)


@lean_kernel
def _can_complete(rules: Rules, marks: int, blockers: int, moves_left: int) -> bool:
    for index in range(rules.pattern_count):
        pattern = rules.patterns[index]
        if (pattern & blockers == 0) & (count_cells(pattern & ~marks) <= moves_left):
            return True
    return False
