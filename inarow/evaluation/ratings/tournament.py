"""A round robin in which every pair plays the same openings from both seats."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import Player
from inarow.evaluation.matches import play_games
from inarow.game.arrays import Lines, Results
from inarow.game.definition import Game


def round_robin(
    game: Game,
    players: Sequence[Player],
    openings: Lines,
    rng: np.random.Generator,
    on_round: Callable[[int], None],
) -> Results:
    """[i, j, opening]: i's result as x against j. In round i, it plays all the others at once."""
    results = np.zeros((len(players), len(players), len(openings)), np.int8)
    for x in range(len(players)):
        on_round(x)
        others = [o for o in range(len(players)) if o != x]
        seating = np.repeat([(x, o) for o in others], len(openings), axis=0)
        played = play_games(game, players, seating, rng, np.tile(openings, (len(others), 1)))
        results[x, others] = played.results.reshape(len(others), len(openings))
    return results


def points_of(results: Results, openings: Lines) -> NDArray[np.float64]:
    """[i, j, opening]: what i took from j in both seats, 1 for a win and 1/2 for a tie.

    An opening that a file has twice is still one, with the points of both.
    """
    points = (1 + (results - results.swapaxes(0, 1)) / 2) * (1 - np.eye(len(results)))[..., None]
    distinct, kinds = np.unique(openings, axis=0, return_inverse=True)
    return points @ np.eye(len(distinct))[kinds.ravel()]
