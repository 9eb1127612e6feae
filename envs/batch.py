"""Many games at once, both seats: the board under self-play, matches and the vector environment.

A batch is just an array of `Positions`, so NumPy's indexing selects, joins and copies games.

>>> from inarow.envs.notation import parse_game
>>> game = parse_game("3x3")
>>> positions = empty_positions(2)
>>> play(game, positions, np.array([0, 4])).tolist() == [ONGOING, ONGOING]
True
>>> observations, masks = observe(game, positions)
>>> masks[1].tolist()
[1, 1, 1, 1, 0, 1, 1, 1, 1]
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inarow.envs.arrays import ONGOING, Actions, Masks, Observations, Positions, Results
from inarow.envs.bits import has_cell, random_cell
from inarow.envs.encoding import grids, masks_of
from inarow.envs.game import Game
from inarow.envs.player import random_cells
from inarow.envs.rules import Rules, legal_moves, move_result
from inarow.errors import InputError
from inarow.jit import kernel, lean_kernel


def empty_positions(count: int) -> Positions:
    return np.zeros((count, 2), np.int64)


def observe(game: Game, positions: Positions) -> tuple[Observations, Masks]:
    """What the side to move sees in each of these unfinished games."""
    legal = legal_words(game.rules, positions)
    return grids(positions, game.rows, game.columns), masks_of(legal, game.cells)


def play(game: Game, positions: Positions, actions: ArrayLike) -> Results:
    """Make one move in each unfinished game, in place, and return the results for its maker.

    If any move is not legal, this raises and changes nothing.
    """
    moves = as_actions(actions, len(positions))
    illegal = _first_illegal(game.rules, positions, moves)
    if illegal >= 0:
        raise InputError(f"A player chose action {moves[illegal]}, which its mask rules out.")
    return _play(game.rules, positions, moves)


def as_actions(actions: ArrayLike, count: int) -> Actions:
    """Whatever a player returned as `count` int64 numbers; anything else raises."""
    moves = np.asarray(actions)
    if moves.shape != (count,) or moves.dtype.kind not in "iu":
        raise InputError(
            f"Expected {count} whole-number actions, "
            f"got an array of {moves.dtype} with shape {moves.shape}."
        )
    return np.ascontiguousarray(moves, np.int64)


@lean_kernel
def restart_finished(positions: Positions, results: Results) -> None:
    """Empty the board of each game that has a result, in place."""
    for index in range(len(positions)):
        kept = results[index] == ONGOING
        positions[index, 0] *= kept
        positions[index, 1] *= kept


def random_moves(game: Game, positions: Positions, rng: np.random.Generator) -> Actions:
    """A uniformly random legal move for each unfinished game."""
    return random_cells(legal_words(game.rules, positions), rng)


def random_openings(
    game: Game, plies: ArrayLike, rng: np.random.Generator
) -> tuple[Positions, NDArray[np.int64]]:
    """Unfinished positions after `plies[i]` random moves each, and how many moves each has.

    An opening stops short where its next random move would have ended the game.
    """
    wanted = np.asarray(plies, np.int64)
    return _random_openings(game.rules, wanted, rng.random((len(wanted), wanted.max(initial=0))))


@kernel
def legal_words(rules: Rules, positions: Positions) -> NDArray[np.int64]:
    """The legal moves of each unfinished game, as a word."""
    legal = np.empty(len(positions), np.int64)
    words: Any = positions.flat  # a stride known to be 2 lets the compiler vectorise
    for index in range(len(positions)):
        legal[index] = legal_moves(rules, words[2 * index] | words[2 * index + 1])
    return legal


@lean_kernel
def _first_illegal(rules: Rules, positions: Positions, actions: Actions) -> int:
    for index in range(len(positions)):
        legal = legal_moves(rules, positions[index, 0] | positions[index, 1])
        if not (0 <= actions[index] < rules.cells and has_cell(legal, actions[index])):
            return index
    return -1


@kernel
def _play(rules: Rules, positions: Positions, actions: Actions) -> Results:
    results = np.empty(len(positions), np.int8)
    for index in range(len(positions)):
        mover, waiter, cell = positions[index, 0], positions[index, 1], actions[index]
        results[index] = move_result(rules, mover, waiter, cell)
        positions[index, 0], positions[index, 1] = waiter, mover | 1 << cell
    return results


@kernel
def _random_openings(
    rules: Rules, wanted: NDArray[np.int64], draws: NDArray[np.float64]
) -> tuple[Positions, NDArray[np.int64]]:
    positions = np.empty((len(wanted), 2), np.int64)
    plies = np.zeros(len(wanted), np.int64)
    for index in range(len(wanted)):
        mover, waiter = 0, 0
        for ply in range(wanted[index]):
            cell = random_cell(legal_moves(rules, mover | waiter), draws[index, ply])
            if move_result(rules, mover, waiter, cell) != ONGOING:
                break
            mover, waiter = waiter, mover | 1 << cell
            plies[index] += 1
        positions[index, 0], positions[index, 1] = mover, waiter
    return positions, plies
