"""Swap2: one side lays three stones, and the other may choose its colour."""

import numpy as np

from inarow.agents.players.protocol import Player, as_player
from inarow.game.board import Board
from inarow.game.definition import Game

#: How far the later stones of an opening lie from the first, at most.
_REACH = 3


def weighed(player: Player, board: Board, rng: np.random.Generator) -> tuple[int, float]:
    """Its move, and its value for the side to move, which is 0 if it has none."""
    moves, _, values = as_player(player).assess(*board.observe(), rng)
    return int(moves[0]), float(np.nan_to_num(values[0]))


def evenest_opening(player: Player, game: Game, count: int, rng: np.random.Generator) -> list[int]:
    """Of so many random ones, as the opponent will take the better side."""

    def imbalance(opening: list[int]) -> float:
        return abs(weighed(player, Board(game).play_all(opening), rng)[1])

    return min((_random_opening(game, rng) for _ in range(count)), key=imbalance)


def _random_opening(game: Game, rng: np.random.Generator) -> list[int]:
    places, first = np.indices(game.shape).reshape(2, -1), int(rng.integers(game.cells))
    distances = abs(places - places[:, [first]]).max(axis=0)
    near = np.flatnonzero((distances > 0) & (distances <= _REACH))
    return [first, *rng.choice(near, 2, replace=False).tolist()]
