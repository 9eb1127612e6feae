"""Off-policy Monte Carlo control (Sutton and Barto, 2018), with a constant step and no weights.

No value is ever learned from another value. A result only speaks for a move if both sides played
their best-known moves from then on, so the walk back ends at the first move that was not one.
"""

import numpy as np
from numpy.typing import NDArray

from inarow.agents.learners.exploration import best_value
from inarow.agents.learners.table import TableLearner
from inarow.game.arrays import Actions, Masks, Results, Scores
from inarow.kernels.jit import no_alloc_kernel


@no_alloc_kernel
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


class MonteCarlo(TableLearner):
    update = staticmethod(_credit_results)
