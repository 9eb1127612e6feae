"""Rates the learner against earlier checkpoints of its run, for a game with no exact measures."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inarow.agents.learners.base import GreedyPlayer
from inarow.agents.players.protocol import BasePlayer
from inarow.evaluation.matches import play_seat
from inarow.evaluation.metrics import ELO, Row
from inarow.evaluation.openings import random_openings
from inarow.evaluation.ratings.elo import performance_rating
from inarow.game.arrays import SEATS
from inarow.storage.checkpoint import is_whole, permission_for, readable
from inarow.storage.config import Config
from inarow.storage.run import Run
from inarow.training.streams import Stream, generator

#: The pairs of games grow with the training since the last evaluation.
_STEPS_PER_PAIR, _LEAST_PAIRS, _MOST_PAIRS = 400, 48, 3000
#: The least pairs err by some 35 Elo. So a rating this close to the best gets several times those.
_CLOSE, _TIMES_IF_CLOSE = 70, 4
_OPENING_MOVES = 4


class _Rival(NamedTuple):
    player: BasePlayer
    elo: float


def rating(player: BasePlayer, config: Config, run: Run, step: int, history: list[Row]) -> float:
    """In Elo, with the run's first checkpoint at 0. Earlier ratings stay as they are."""
    if not (rivals := _rivals(config, run, history)):
        return history[-1].get(ELO, 0.0) if history else 0.0
    game, rng = config.game, generator(config.seed, Stream.RATING, step)

    def duels(pairs: int) -> Iterator[tuple[float, int, float]]:
        """Against each rival: the points taken, the games, and its rating."""
        count = math.ceil(pairs / len(rivals))
        for rival, elo in rivals:
            openings = random_openings(game, count, _OPENING_MOVES, rng)
            results = [
                play_seat(game, player, rival, seat, openings, rng).results for seat in SEATS
            ]
            yield np.sum(results) / 2 + count, 2 * count, elo

    least = min(_LEAST_PAIRS, config.eval.games)
    pairs = min(max((step - history[-1]["step"]) // _STEPS_PER_PAIR, least), _MOST_PAIRS)
    played, best = [*duels(pairs)], max(row.get(ELO, 0) for row in history)
    elo = performance_rating(*np.transpose(played))
    if abs(elo - best) < _CLOSE and (more := _TIMES_IF_CLOSE * least - pairs) > 0:
        return performance_rating(*np.transpose([*played, *duels(more)]))
    return elo


def _rivals(config: Config, run: Run, history: list[Row]) -> list[_Rival]:
    """The latest kept checkpoint, and those from half and a quarter of the way.

    The best serves only if no other is left. It owes its place partly to luck, so ratings that
    build on its own drift upwards.
    """
    rated = [row for row in history if ELO in row] or history[-1:]  # a run may predate ratings
    steps = [row["step"] for row in rated[::-1][: config.eval.keep_checkpoints]][::-1]
    chosen = {steps[(len(steps) - 1) // part] for part in (1, 2, 4) if steps}
    saved = [*filter(is_whole, readable(map(run.checkpoint_at, sorted(chosen))))]
    ratings = {row["step"]: row.get(ELO, 0.0) for row in history}
    own_code = permission_for(dict(config.learner))
    return [
        _Rival(GreedyPlayer(checkpoint.restore(config.game, own_code)), ratings[checkpoint.step])
        for checkpoint in saved or filter(is_whole, readable([run.best]))
        if checkpoint.step in ratings
    ]
