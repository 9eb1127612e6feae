"""A round robin in which every pair plays the same openings from both seats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import Player
from inarow.evaluation.matches import play_games
from inarow.game.definition import Game


@dataclass(frozen=True)
class Tournament:
    openings: NDArray[np.int8]  #: (openings, plies): actions, each row to a different position
    results: NDArray[np.int8]  #: [i, j, opening]: player i's result as x against player j

    @property
    def points(self) -> NDArray[np.float64]:
        """[i, j, opening]: what i took from j in both seats, 1 for a win and 1/2 for a tie."""
        points = 1 + (self.results - self.results.swapaxes(0, 1)) / 2
        return points * (1 - np.eye(len(points)))[..., None]


def round_robin(
    game: Game,
    players: Sequence[Player],
    openings: NDArray[np.int8],
    rng: np.random.Generator,
    on_round: Callable[[int], None] = lambda _: None,
) -> Tournament:
    """In round i, player i plays x against all the others at once."""
    results = np.zeros((len(players), len(players), len(openings)), np.int8)
    for x in range(len(players)):
        on_round(x)
        others = [o for o in range(len(players)) if o != x]
        seating = np.repeat([(x, o) for o in others], len(openings), axis=0)
        played, _ = play_games(game, players, seating, rng, np.tile(openings, (len(others), 1)))
        results[x, others] = played.reshape(len(others), len(openings))
    return Tournament(openings, results)
