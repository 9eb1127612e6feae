"""Games between two players, a whole batch at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from inarow.envs import batch
from inarow.envs.arrays import ONGOING, RESULT_NAMES, SEATS, ResultName, Results, Seat
from inarow.envs.game import Game
from inarow.envs.player import Player
from inarow.errors import InputError
from inarow.evaluation.positions import moves_of

MAX_GAMES = 1_000_000
#: Pads a row of actions after the end of its game.
NO_MOVE = -1

_Z_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Match:
    """How a player did against one opponent from one seat. Rates are from 0 to 1."""

    opponent: str
    seat: Seat
    games: int
    distinct_games: int
    win: float
    tie: float
    loss: float
    #: Wilson's 95% interval for each rate; None if every game was the same one.
    intervals: dict[ResultName, tuple[float, float]] | None


def play_match(
    game: Game,
    player: Player,
    opponent: Player,
    *,
    name: str,
    games: int,
    rng: np.random.Generator,
) -> list[Match]:
    """Play `games` games from each seat against the opponent called `name`: x first, then o."""
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"The number of games must be from 1 to {MAX_GAMES:,}, not {games}.")
    seating = np.tile([0, 1], (games, 1))
    as_x, lines_as_x = play_games(game, [player, opponent], seating, rng)
    as_o, lines_as_o = play_games(game, [opponent, player], seating, rng)
    return [_summary(name, "x", as_x, lines_as_x), _summary(name, "o", -as_o, lines_as_o)]


def play_games(
    game: Game,
    players: Sequence[Player],
    seating: NDArray[np.integer],
    rng: np.random.Generator,
    openings: NDArray[np.int8] | None = None,
) -> tuple[Results, NDArray[np.int8]]:
    """Play a game for each row of `seating`, (n, 2): the indexes of x and o among `players`.

    Each game starts with its row of `openings`, (n, plies) actions. Returns x's results, and each
    game's actions, (n, cells), padded with NO_MOVE.
    """
    results = np.empty(len(seating), np.int8)
    lines = np.full((len(seating), game.cells), NO_MOVE, np.int8)
    running, positions, ply = np.arange(len(seating)), batch.empty_positions(len(seating)), 0
    while len(running):
        if openings is not None and ply < openings.shape[1]:
            lines[running, ply] = openings[running, ply]
        else:
            movers = seating[running, ply % 2]
            for mover in np.unique(movers):
                own = movers == mover
                lines[running[own], ply] = moves_of(game, players[mover], positions[own], rng)
        for_mover = batch.play(game, positions, lines[running, ply])
        results[running] = for_mover if SEATS[ply % 2] == "x" else -for_mover
        going_on = for_mover == ONGOING
        running, positions, ply = running[going_on], positions[going_on], ply + 1
    return results, lines


def wilson_interval(count: int, games: int) -> tuple[float, float]:
    """A 95% interval for a rate, which keeps its width at 0% and 100%.

    >>> [round(end, 4) for end in wilson_interval(40, 40)]
    [0.9124, 1.0]
    """
    centre = count + _Z_95**2 / 2
    spread = _Z_95 * math.sqrt(count * (games - count) / games + _Z_95**2 / 4)
    low, high = ((centre + side * spread) / (games + _Z_95**2) for side in (-1, 1))
    return (0.0 if count == 0 else low), (1.0 if count == games else high)


def _summary(opponent: str, seat: Seat, results: Results, lines: NDArray[np.int8]) -> Match:
    games, distinct = len(results), len({line.tobytes() for line in lines})
    counts = {name: int(np.sum(results == result)) for result, name in RESULT_NAMES.items()}
    intervals = {name: wilson_interval(count, games) for name, count in counts.items()}
    win, tie, loss = (count / games for count in counts.values())
    return Match(
        opponent, seat, games, distinct, win, tie, loss, intervals if distinct > 1 else None
    )
