"""A deterministic player's exact chances against an opponent that moves at random."""

import numpy as np

from inarow.agents.players.protocol import Player
from inarow.game import batch
from inarow.game.arrays import RESULT_NAMES, SEATS, ResultName, Seat
from inarow.game.board import Board
from inarow.game.playout import moves_of
from inarow.game.walk import Walk


def odds_against_random(
    start: Board, player: Player, seat: Seat, budget: int
) -> dict[ResultName, float] | None:
    """The probability of each result, or None if that takes more than `budget` positions."""
    if not player.deterministic or start.game.is_large:
        return None
    game, odds = start.game, dict.fromkeys(RESULT_NAMES.values(), 0.0)
    walk = Walk(game, start.positions, weight=1.0)
    while walk:
        if players_turn := SEATS[(start.ply + walk.ply) % 2] == seat:
            budget -= len(walk.open.positions)
            walk.advance(lambda positions: 1 << moves_of(game, player.act, positions))
        else:
            legal = batch.legal_bitboards(game.rules, walk.open.positions)
            walk.open.weights[:] /= np.bitwise_count(legal.view(np.uint64))
            if not walk.advance(limit=budget):
                return None
        results = walk.ended.results if players_turn else -walk.ended.results
        for result, name in RESULT_NAMES.items():
            odds[name] += float(walk.ended.weights[results == result].sum())
    total = sum(odds.values())  # 1 but for rounding, which would spoil a certain result
    return {name: chance / total for name, chance in odds.items()}
