"""Monte Carlo control: once a game has finished, go back over its moves and credit its result.

No value is ever learned from another value. A result only speaks for a move if both sides played
their best-known moves from then on, so the walk back ends at the first move that was not one.
"""

import numpy as np
from numpy.typing import NDArray

from inarow.agents.learners.episodes import Episodes
from inarow.agents.learners.exploration import best_value
from inarow.agents.learners.table import TableLearner
from inarow.envs.arrays import Actions, Masks, Results, Scores
from inarow.jit import lean_kernel


class MonteCarlo(TableLearner):
    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        rows = self.rows_for(episodes.observations)
        squared_error, updates = _credit_results(
            self.values,
            rows,
            episodes.masks,
            episodes.actions,
            episodes.ends,
            episodes.results,
            self.settings.learning_rate,
            self.settings.discount,
        )
        return self.figures(squared_error, updates)


@lean_kernel
def _credit_results(
    values: Scores,
    rows: NDArray[np.int64],
    masks: Masks,
    actions: Actions,
    ends: NDArray[np.int64],
    results: Results,
    learning_rate: float,
    discount: float,
) -> tuple[float, int]:
    squared_error, updates, start = 0.0, 0, 0
    for game, end in enumerate(ends):
        result = float(results[game])
        for move in range(end - 1, start - 1, -1):
            row, action = values[rows[move]], actions[move]
            error = result - row[action]
            row[action] += learning_rate * error
            squared_error += error**2
            updates += 1
            if row[action] < best_value(row, masks[move]):
                break
            result *= -discount
        start = end
    return squared_error, updates
