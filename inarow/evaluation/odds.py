"""A deterministic player's exact chances against an opponent that moves at random."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.envs import batch
from inarow.envs.arrays import ONGOING, RESULT_NAMES, SEATS, ResultName, Seat
from inarow.envs.game import Game
from inarow.envs.index import PositionIndex
from inarow.envs.player import Player
from inarow.evaluation.positions import moves_of, successors

# Replies are listed before they are merged, so their number needs a bound of its own.
_REPLIES_PER_POSITION = 8


def odds_against_random(
    game: Game, player: Player, seat: Seat, budget: int
) -> dict[ResultName, float] | None:
    """The probability of each result, or None if that takes more than `budget` positions."""
    if not player.deterministic:
        return None
    odds = dict.fromkeys(RESULT_NAMES.values(), 0.0)
    positions, ply, scored = batch.empty_positions(1), 0, 0
    chances: NDArray[Any] = np.ones(1)
    while len(positions):
        if players_turn := SEATS[ply % 2] == seat:
            scored += len(positions)
            if scored > budget:
                return None
            results = batch.play(game, positions, moves_of(game, player, positions))
        elif len(positions) * (game.cells - ply) > _REPLIES_PER_POSITION * budget:
            return None
        else:
            parents, positions, results = successors(game, positions)
            chances = (chances / np.bincount(parents))[parents]
        for result, name in RESULT_NAMES.items():
            odds[name] += float(chances[results == (result if players_turn else -result)].sum())
        index, going_on = PositionIndex(), results == ONGOING
        chances = np.bincount(index.add(positions[going_on]), chances[going_on])
        positions, ply = index.positions, ply + 1
    total = sum(odds.values())  # 1 but for rounding, which would spoil a certain result
    return {name: chance / total for name, chance in odds.items()}
