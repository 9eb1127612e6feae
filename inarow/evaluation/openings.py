"""The moves that the games of a match begin with: random ones, or those of a file."""

import os

import numpy as np

from inarow.agents.players.protocol import BasePlayer
from inarow.errors import InputError
from inarow.game import batch
from inarow.game.arrays import FORFEIT, NO_MOVE, Actions, Lines, Masks, Observations
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.moves import nearby_moves, random_legal_moves
from inarow.game.playout import Policy, play_out
from inarow.inputs.defaults import OPENING_MOVES
from inarow.protocols.records import read_games

MAX_GAMES = 1_000_000

_SPARE_DRAWS_PER_OPENING, _MAX_SPARE_DRAWS = 39, 78_000


def check_games(games: int) -> None:
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"The number of games must be from 1 to {MAX_GAMES:,}, not {games}.")


def would_repeat(*players: BasePlayer) -> bool:
    """Whether one opening gives them one game."""
    return all(player.deterministic or player.ignores_rng for player in players)


def default_opening_moves(game: Game, *players: BasePlayer) -> int:
    """No moves, unless the players would then repeat one game."""
    return min(OPENING_MOVES, game.cells - 1) if would_repeat(*players) else 0


def random_openings(game: Game, games: int, plies: int, rng: np.random.Generator) -> Lines:
    """An opening for each of a match's games. They repeat only where there are too few."""
    check_games(games)
    if not 0 <= plies < game.cells:
        raise InputError(f"An opening has from 0 to {game.cells - 1} moves, not {plies}.")
    distinct = distinct_openings(game, games, plies, rng) if plies else np.empty((1, 0), np.int16)
    return distinct[np.arange(games) % len(distinct)]


def varied_openings(game: Game, games: int, rng: np.random.Generator) -> Lines:
    """Of as few moves as make them all differ, but with no more than a quarter of the board."""
    plies = min(OPENING_MOVES, game.cells - 1)
    while plies < game.cells // 4 and len(distinct_openings(game, games, plies, rng)) < games:
        plies += 1
    return random_openings(game, games, plies, rng)


def distinct_openings(game: Game, count: int, plies: int, rng: np.random.Generator) -> Lines:
    """Up to `count` different starts of random games, cut shorter only if no game outlasts them.

    On a large board their marks lie near one another.
    """

    def nearby(observations: Observations, masks: Masks, rng: np.random.Generator) -> Actions:
        if observations[0].sum() > plies:  # whole games would take long here
            return np.full(len(masks), FORFEIT)
        return nearby_moves(observations, masks, rng)

    spare = count if game.is_large else count * _SPARE_DRAWS_PER_OPENING
    starts = batch.empty_positions(count + min(spare, _MAX_SPARE_DRAWS), game)
    policy: Policy = nearby if game.is_large else lambda _, *rest: random_legal_moves(*rest)
    lines = play_out(game, starts, [policy], np.zeros((len(starts), 2), np.int64), rng).lines
    lengths = batch.lengths_of(lines)
    plies = min(plies, lengths.max() - 1)
    by_position = {
        (frozenset(start[::2]), frozenset(start[1::2])): start
        for start in lines[lengths > plies, :plies].tolist()
    }
    distinct = list(by_position.values())[:count]
    return np.array(distinct, np.int16).reshape(len(distinct), plies)


def read_openings(game: Game, path: str | os.PathLike[str]) -> Lines:
    games = read_games(path, game)
    openings = np.full((len(games), max(map(len, games))), NO_MOVE, np.int16)
    for number, (row, line) in enumerate(zip(openings, games, strict=True), start=1):
        if Board(game).play_all(line).finished:
            raise InputError(f"Game {number} of {path} is over, so it is no opening.")
        row[: len(line)] = line
    return openings
