"""The rules applied to arrays of positions. `inarow.batch` exports the public part."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inarow.errors import InputError
from inarow.game.arrays import (
    NO_MOVE,
    ONGOING,
    Actions,
    Bitboards,
    Lines,
    Masks,
    Observations,
    Positions,
    Results,
)
from inarow.game.definition import Game
from inarow.game.encoding import grids, masks_of
from inarow.game.moves import random_cells
from inarow.game.rules import Rules, legal_moves, move_result
from inarow.kernels.bits import has_cell, random_cell
from inarow.kernels.jit import kernel, no_alloc_kernel


def empty_positions(count: int) -> Positions:
    """A batch of `count` empty boards."""
    return np.zeros((count, 2), np.int64)


def plies_of(positions: Positions) -> NDArray[np.int64]:
    """The number of moves made in each position."""
    return np.bitwise_count((positions[:, 0] | positions[:, 1]).view(np.uint64)).astype(np.int64)


def observe(game: Game, positions: Positions) -> tuple[Observations, Masks]:
    """What the side to move sees in each of these unfinished games."""
    legal = legal_bitboards(game.rules, positions)
    return grids(positions, game.rows, game.columns), masks_of(legal, game.cells)


def play(game: Game, positions: Positions, actions: ArrayLike) -> Results:
    """Make one move in each unfinished game, in place, and return the results for its maker.

    If any move is not legal, this raises and changes nothing.
    """
    return _play(game.rules, positions, legal_actions(game, positions, actions))


def legal_actions(game: Game, positions: Positions, actions: ArrayLike) -> Actions:
    """A move for each position as int64 numbers. If any is not legal, this raises."""
    moves = as_actions(actions, len(positions))
    illegal = _first_illegal(game.rules, positions, moves)
    if illegal >= 0:
        raise InputError(f"A player chose action {moves[illegal]}, which its mask rules out.")
    return moves


def as_actions(actions: ArrayLike, count: int) -> Actions:
    """Whatever a player returned as `count` int64 numbers; anything else raises."""
    moves = np.asarray(actions)
    if moves.shape != (count,) or moves.dtype.kind not in "iu":
        raise InputError(
            f"Expected {count} whole-number actions, "
            f"got an array of {moves.dtype} with shape {moves.shape}."
        )
    return np.ascontiguousarray(moves, np.int64)


@no_alloc_kernel
def restart_finished(positions: Positions, results: Results) -> None:
    """Empty the board of each game that has a result, in place."""
    for index in range(len(positions)):
        kept = results[index] == ONGOING
        positions[index, 0] *= kept
        positions[index, 1] *= kept


def random_moves(game: Game, positions: Positions, rng: np.random.Generator) -> Actions:
    """A uniformly random legal move for each unfinished game."""
    return random_cells(legal_bitboards(game.rules, positions), rng)


def random_openings(
    game: Game, plies: ArrayLike, rng: np.random.Generator
) -> tuple[Positions, NDArray[np.int64]]:
    """Unfinished positions after `plies[i]` random moves each, and how many moves each has.

    An opening stops short where its next random move would have ended the game.
    """
    wanted = np.asarray(plies, np.int64)
    draws = rng.random((len(wanted), wanted.max(initial=0)))
    return follow_lines(game.rules, np.full(draws.shape, NO_MOVE, np.int8), wanted, draws)


@kernel
def legal_bitboards(rules: Rules, positions: Positions) -> Bitboards:
    """The legal moves of each unfinished game, as a bitboard."""
    legal = np.empty(len(positions), np.int64)
    bitboards: Any = positions.flat  # a stride known to be 2 lets the compiler vectorise
    for index in range(len(positions)):
        legal[index] = legal_moves(rules, bitboards[2 * index] | bitboards[2 * index + 1])
    return legal


@no_alloc_kernel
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
        own, other, cell = positions[index, 0], positions[index, 1], actions[index]
        results[index] = move_result(rules, own, other, cell)
        positions[index, 0], positions[index, 1] = other, own | 1 << cell
    return results


@kernel
def follow_lines(
    rules: Rules, lines: Lines, lengths: NDArray[np.int64], draws: NDArray[np.float64]
) -> tuple[Positions, NDArray[np.int64]]:
    """Play each line up to its length, while it stays legal and does not end the game.

    In place of NO_MOVE comes the random move that the same place in `draws` picks.
    """
    positions, plies = np.empty((len(lines), 2), np.int64), np.zeros(len(lines), np.int64)
    for index in range(len(lines)):
        own, other = 0, 0
        for ply in range(lengths[index]):
            legal, cell = legal_moves(rules, own | other), int(lines[index, ply])
            cell = random_cell(legal, draws[index, ply]) if cell == NO_MOVE else cell
            if not has_cell(legal, cell) or move_result(rules, own, other, cell) != ONGOING:
                break
            own, other = other, own | 1 << cell
            plies[index] += 1
        positions[index, 0], positions[index, 1] = own, other
    return positions, plies
