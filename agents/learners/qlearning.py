"""Tabular Q-learning for two sides: a move is worth minus the best reply to it.

Each game is replayed from its last move to its first, so that a result reaches the opening in one
pass. The target is the best reply whoever chose the actual one, so both sides' moves teach.
"""

import numpy as np
from numpy.typing import NDArray

from inarow.agents.learners.episodes import Episodes
from inarow.agents.learners.exploration import best_value
from inarow.agents.learners.table import TableLearner
from inarow.envs.arrays import Actions, Masks, Results, Scores
from inarow.jit import lean_kernel


class QLearning(TableLearner):
    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        rows = self.rows_for(episodes.observations)
        squared_error = _back_up(
            self.values,
            rows,
            episodes.masks,
            episodes.actions,
            episodes.ends,
            episodes.results,
            self.settings.learning_rate,
            self.settings.discount,
        )
        return self.figures(squared_error, len(episodes))


@lean_kernel
def _back_up(
    values: Scores,
    rows: NDArray[np.int64],
    masks: Masks,
    actions: Actions,
    ends: NDArray[np.int64],
    results: Results,
    learning_rate: float,
    discount: float,
) -> float:
    squared_error, start = 0.0, 0
    for game, end in enumerate(ends):
        target = float(results[game])
        for move in range(end - 1, start - 1, -1):
            row, action = values[rows[move]], actions[move]
            error = target - row[action]
            row[action] += learning_rate * error
            squared_error += error**2
            target = -discount * best_value(row, masks[move])
        start = end
    return squared_error
