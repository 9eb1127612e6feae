"""Swap2: one side lays three stones, and the other may choose its colour."""

import math
import time

import numpy as np

from inarow.agents.players.protocol import Player, as_player
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.protocols.allowance import Allowance

#: How far the later stones of an opening lie from the first, at most.
_REACH = 3
#: It weighs up to so many openings, each for at least so long.
_MOST_OPENINGS, _SECONDS_PER_OPENING = 100, 0.04


def weighed(player: Player, board: Board, rng: np.random.Generator) -> tuple[int, float]:
    """Its move, and its value for the side to move, which is NaN if it has none."""
    moves, _, values = as_player(player).assess(*board.observe(), rng)
    return int(moves[0]), float(values[0])


def evenest_opening(
    player: Player, game: Game, allowance: Allowance, seconds: float, rng: np.random.Generator
) -> list[int]:
    """Of the random ones that there is time for, as the opponent will take the better side."""
    allowance.give(min(max(seconds / _MOST_OPENINGS, _SECONDS_PER_OPENING), seconds))
    started, imbalances = time.monotonic(), list[tuple[float, list[int]]]()
    for count in range(1, _MOST_OPENINGS + 1):
        opening = _random_opening(game, rng)
        _, value = weighed(player, Board(game).play_all(opening), rng)
        if math.isnan(value):
            return opening
        imbalances.append((abs(value), opening))
        if (time.monotonic() - started) * (count + 2) / count > seconds:  # with one to spare
            break
    return min(imbalances)[1]


def _random_opening(game: Game, rng: np.random.Generator) -> list[int]:
    places, first = np.indices(game.shape).reshape(2, -1), int(rng.integers(game.cells))
    distances = abs(places - places[:, [first]]).max(axis=0)
    near = np.flatnonzero((distances > 0) & (distances <= _REACH))
    return [first, *rng.choice(near, 2, replace=False).tolist()]
