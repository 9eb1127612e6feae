"""The rules applied to arrays of positions. `inarow.batch` exports the public part."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inarow.errors import InputError
from inarow.game.arrays import (
    FORFEIT,
    NO_MOVE,
    ONGOING,
    Actions,
    Lines,
    Masks,
    Observations,
    Positions,
    Results,
)
from inarow.game.definition import Game
from inarow.game.encoding import grids, masks_of
from inarow.game.moves import nearby_moves, random_cells
from inarow.game.position import is_legal, legal_bitboards, make_move, random_move, result_of
from inarow.game.rules import Rules
from inarow.kernels.bits import cell_counts, word_axis
from inarow.kernels.jit import kernel, no_alloc_kernel


def empty_positions(count: int, game: Game | None = None) -> Positions:
    """A batch of `count` empty boards. One of more than 64 cells needs its `game`."""
    return np.zeros((count, 2, *word_axis(game.cells if game else 1)), np.int64)


def plies_of(positions: Positions) -> NDArray[np.int64]:
    """The number of moves made in each position."""
    return cell_counts(positions[:, 0] | positions[:, 1])


def observe(game: Game, positions: Positions) -> tuple[Observations, Masks]:
    """What the side to move sees in each of these unfinished games."""
    _check_shape(game, positions)
    legal = legal_bitboards(game.compiled, positions)
    return grids(positions, game.rows, game.columns), masks_of(legal, game.cells)


def play(game: Game, positions: Positions, actions: ArrayLike) -> Results:
    """Make one move in each unfinished game, in place, and return the results for its maker.

    A result is +1, 0 or -1, or `batch.ONGOING`. If any move is not legal, this raises and changes
    nothing.
    """
    return _play(game.compiled, positions, legal_actions(game, positions, actions))


def legal_actions(game: Game, positions: Positions, actions: ArrayLike) -> Actions:
    """A move for each position as int64 numbers. If any is not legal, this raises."""
    _check_shape(game, positions)
    moves = as_actions(actions, len(positions))
    illegal = _first_illegal(game.compiled, positions, moves)
    if illegal >= 0 and moves[illegal] == FORFEIT:
        raise InputError("A player gave its game up, but here it must move.")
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
        if positions.ndim == 2:
            positions[index, 0] *= kept
            positions[index, 1] *= kept
        elif not kept:
            positions[index] = 0


def random_moves(game: Game, positions: Positions, rng: np.random.Generator) -> Actions:
    """A uniformly random legal move for each unfinished game."""
    return random_cells(legal_bitboards(game.compiled, positions), rng)


def random_openings(
    game: Game, plies: ArrayLike, rng: np.random.Generator
) -> tuple[Positions, NDArray[np.int64]]:
    """Unfinished positions after `plies[i]` random moves each, and how many moves each has.

    An opening stops short where its next random move would have ended the game. On a board of more
    than 64 cells, its marks lie near one another.
    """
    wanted = np.asarray(plies, np.int64)
    if not game.is_large:
        draws = rng.random((len(wanted), wanted.max(initial=0)))
        return follow_lines(game, np.full(draws.shape, NO_MOVE, np.int16), wanted, draws)
    positions, made = empty_positions(len(wanted), game), np.zeros_like(wanted)
    for ply in range(wanted.max(initial=0)):
        chosen = np.flatnonzero((made == ply) & (wanted > ply))
        after = positions[chosen]
        going_on = play(game, after, nearby_moves(*observe(game, after), rng)) == ONGOING
        positions[chosen[going_on]] = after[going_on]
        made[chosen] += going_on
    return positions, made


def follow_lines(
    game: Game, lines: Lines, lengths: NDArray[np.int64], draws: NDArray[np.float64] | None = None
) -> tuple[Positions, NDArray[np.int64]]:
    """Play each line up to its length, while it stays legal and does not end the game.

    In place of NO_MOVE comes the random move that the same place in `draws` picks.
    """
    positions = empty_positions(len(lines), game)
    draws = np.zeros(lines.shape) if draws is None else draws
    return positions, _follow(game.compiled, positions, lines, lengths, draws)


@kernel
def lengths_of(lines: Lines) -> NDArray[np.int64]:
    """The number of moves in each line."""
    lengths = np.zeros(len(lines), np.int64)
    for index in range(len(lines)):
        for ply in range(lines.shape[1]):
            lengths[index] += lines[index, ply] != NO_MOVE
    return lengths


def replay(starts: Positions, lines: Lines) -> tuple[Positions, Actions]:
    """Each move of each line from its start, one line after another, and where it was made."""
    positions = np.repeat(starts, lengths_of(lines), axis=0)
    return positions, _replay(positions, lines)


def _check_shape(game: Game, positions: Positions) -> None:
    if positions.shape[2:] != word_axis(game.cells):
        raise InputError(
            f"These are not positions of {game}. Make them with empty_positions(count, game)."
        )


@no_alloc_kernel
def _first_illegal(rules: Rules, positions: Positions, actions: Actions) -> int:
    for index in range(len(positions)):
        if not is_legal(rules, positions[index], actions[index]):
            return index
    return -1


@kernel
def _play(rules: Rules, positions: Positions, actions: Actions) -> Results:
    results = np.empty(len(positions), np.int8)
    for index in range(len(positions)):
        results[index] = result_of(rules, positions[index], actions[index])
        make_move(positions[index], actions[index], positions[index])
    return results


@kernel
def _follow(
    rules: Rules,
    positions: Positions,
    lines: Lines,
    lengths: NDArray[np.int64],
    draws: NDArray[np.float64],
) -> NDArray[np.int64]:
    plies = np.zeros(len(lines), np.int64)
    for index, position in enumerate(positions):
        for ply in range(lengths[index]):
            cell = int(lines[index, ply])
            cell = random_move(rules, position, draws[index, ply]) if cell == NO_MOVE else cell
            if not is_legal(rules, position, cell) or result_of(rules, position, cell) != ONGOING:
                break
            make_move(position, cell, position)
            plies[index] += 1
    return plies


@kernel
def _replay(positions: Positions, lines: Lines) -> Actions:
    """`positions` come with each line's start in the place of each of its moves."""
    moves, index = np.empty(len(positions), np.int64), 0
    for line in lines:
        for ply, cell in enumerate(line):
            if cell == NO_MOVE:
                break
            if ply:
                make_move(positions[index - 1], moves[index - 1], positions[index])
            moves[index], index = cell, index + 1
    return moves
