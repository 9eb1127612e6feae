"""Tabular Q-learning (Watkins and Dayan, 1992) for two sides.

It departs in that a move is worth minus the best reply, so both sides' moves teach, and in that a
game is replayed from its last move to its first, so a result reaches the opening in one pass.
"""

import numpy as np
from numpy.typing import NDArray

from inarow.agents.learners.exploration import best_value
from inarow.agents.learners.table import TableLearner
from inarow.game.arrays import Actions, Masks, Results, Scores
from inarow.kernels.jit import no_alloc_kernel


@no_alloc_kernel
def _back_up(
    values: Scores,
    rows: NDArray[np.int64],
    masks: Masks,
    actions: Actions,
    ends: NDArray[np.int64],
    results: Results,
    learning_rate: float,
    discount: float,
) -> tuple[float, int]:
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
    return squared_error, len(actions)


class QLearning(TableLearner):
    update = staticmethod(_back_up)
