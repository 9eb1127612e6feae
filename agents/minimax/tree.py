"""A game's positions ply by ply, with mirror images merged, and the counts that follow."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.agents.minimax.symmetry import least_images
from inarow.envs import batch
from inarow.envs.arrays import LOSS, ONGOING, SEATS, TIE, WIN, Actions, Positions, Results
from inarow.envs.board import Board
from inarow.envs.game import Game
from inarow.envs.index import PositionIndex
from inarow.envs.notation import parse_game
from inarow.errors import InputError

MAX_COUNTED = 3_000_000
_CHUNK = 1 << 14


class Moves(NamedTuple):
    """Every legal move of a batch of positions."""

    parents: NDArray[np.intp]
    cells: Actions
    results: Results  #: for the move's maker
    children: Positions  #: least images
    images: NDArray[np.int64]  #: how many different images each child has


class Ply(NamedTuple):
    """The positions with one number of marks, each standing for all its images."""

    positions: Positions
    results: Results  #: for the side that has just moved
    images: NDArray[np.int64]
    games: NDArray[np.int64]  #: the sequences of moves that lead to any of the images


@dataclass(frozen=True)
class Counts:
    """The size of a game."""

    positions: int
    positions_up_to_symmetry: int
    unfinished_positions: int
    games: int
    x_wins: int
    o_wins: int
    ties: int


def all_moves(game: Game, positions: Positions) -> Moves:
    parents, cells = np.nonzero(batch.observe(game, positions)[1])
    children = positions[parents]
    results = batch.play(game, children, cells)
    return Moves(parents, cells, results, *least_images(game.symmetries, children))


def plies(game: Game) -> Iterator[Ply]:
    """Every position that a game reaches, from the empty board on."""
    one = np.ones(1, np.int64)
    ply, room = Ply(Board(game).positions, np.full(1, ONGOING, np.int8), one, one), MAX_COUNTED
    while len(ply.positions):
        yield ply
        room -= len(ply.positions)
        ply = _next_ply(game, ply, room)


def count_positions(game: Game | str) -> Counts:
    """Count a game's positions and complete games. One too large for that raises.

    >>> count_positions("3x3").games
    255168
    """
    game = parse_game(game) if isinstance(game, str) else game
    positions = classes = unfinished = 0
    ended = {"x": 0, "o": 0, "tie": 0}
    for number, ply in enumerate(plies(game)):
        positions += int(ply.images.sum())
        classes += len(ply.positions)
        unfinished += int(ply.images[ply.results == ONGOING].sum())
        for result, name in (WIN, SEATS[1 - number % 2]), (LOSS, SEATS[number % 2]), (TIE, "tie"):
            ended[name] += int(ply.games[ply.results == result].sum())
    return Counts(positions, classes, unfinished, sum(ended.values()), *ended.values())


def _next_ply(game: Game, ply: Ply, room: int) -> Ply:
    going_on = ply.results == ONGOING
    parents, parent_games = ply.positions[going_on], ply.games[going_on]
    most = min(len(parents) * game.cells, room)
    results = np.zeros(most, np.int8)
    images, games = np.zeros((2, most), np.int64)
    index, games_fit = PositionIndex(), int(parent_games.sum()) * game.cells < 2**63
    for start in range(0, len(parents), _CHUNK):
        moves = all_moves(game, parents[start : start + _CHUNK])
        numbers = index.add(moves.children)
        if len(index) > room or not games_fit:
            raise InputError(
                f"{game} is too large to count: the limits are {MAX_COUNTED:,} positions, "
                "mirror images aside, and about 10^17 games."
            )
        results[numbers], images[numbers] = moves.results, moves.images
        np.add.at(games, numbers, parent_games[start + moves.parents])
    return Ply(index.positions, results[: len(index)], images[: len(index)], games[: len(index)])
