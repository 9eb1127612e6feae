"""Sets of a game's positions, grown ply by ply."""

import numpy as np
from numpy.typing import NDArray

from inarow.envs import batch
from inarow.envs.arrays import ONGOING, Actions, Positions, Results
from inarow.envs.game import Game
from inarow.envs.index import PositionIndex
from inarow.envs.player import Player

_BATCH = 4096


def successors(game: Game, positions: Positions) -> tuple[NDArray[np.intp], Positions, Results]:
    """For every legal move: the index of its position, where it leads, and its maker's result."""
    parents, actions = np.nonzero(batch.observe(game, positions)[1])
    children = positions[parents]
    return parents, children, batch.play(game, children, actions)


def moves_of(
    game: Game, player: Player, positions: Positions, rng: np.random.Generator | None = None
) -> Actions:
    """The player's move in any number of positions, asked a batch at a time and checked."""
    moves = np.empty(len(positions), np.int64)
    for start in range(0, len(positions), _BATCH):
        asked = positions[start : start + _BATCH]
        actions = player.act(*batch.observe(game, asked), rng)
        batch.play(game, asked.copy(), actions)  # refuses moves that are not legal
        moves[start : start + _BATCH] = actions
    return moves


def all_positions(game: Game, limit: int) -> list[Positions] | None:
    """Every unfinished position, by ply, or None if there are more than `limit`."""
    plies, positions = [], batch.empty_positions(1)
    while len(positions):
        limit -= len(positions)
        if limit < 0:
            return None
        plies.append(positions)
        positions = _next_ply(game, positions)
    return plies


def sampled_positions(game: Game, size: int, rng: np.random.Generator) -> list[Positions]:
    """Unfinished positions by ply, each an equal sample of all that follow the ply before."""
    plies, positions, width = [], batch.empty_positions(1), max(1, size // game.cells)
    while len(positions):
        if len(positions) > width:
            positions = positions[rng.choice(len(positions), width, replace=False)]
        plies.append(positions)
        positions = _next_ply(game, positions)
    return plies


def _next_ply(game: Game, positions: Positions) -> Positions:
    index = PositionIndex()
    for start in range(0, len(positions), _BATCH):
        _, children, results = successors(game, positions[start : start + _BATCH])
        index.add(children[results == ONGOING])
    return index.positions
