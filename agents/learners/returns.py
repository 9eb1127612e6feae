"""The lambda-returns of Q(lambda), for two sides."""

import numpy as np
from numpy.typing import NDArray

from inarow.agents.learners.dqn_settings import DqnSettings
from inarow.agents.learners.episodes import Episodes
from inarow.agents.learners.exploration import best_value
from inarow.game.arrays import Actions, Masks, Results, Scores
from inarow.kernels.jit import kernel


def lambda_returns(
    games: Episodes, values: Scores, settled: NDArray[np.bool_], settings: DqnSettings
) -> NDArray[np.float32]:
    """A target for each move that was played, given `values` for all."""
    moves = games.masks, games.actions, games.ends, games.results
    return move_targets(values, settled, *moves, settings.discount, settings.trace, settings.margin)


@kernel
def move_targets(
    values: Scores,
    settled: NDArray[np.bool_],
    masks: Masks,
    actions: Actions,
    ends: NDArray[np.int64],
    results: Results,
    discount: float,
    trace: float,
    margin: float,
) -> NDArray[np.float32]:
    """What each move should be worth, working back from the end of its game.

    A position is worth what the move played turned out to be worth. But if that move was thought
    clearly worse than another, it was only a try, and counts only if it did better than that one.
    The value of a move that is `settled` is taken as it stands.
    """
    targets = np.empty(len(actions), np.float32)
    start = 0
    for game, end in enumerate(ends):
        target = float(results[game])
        for move in range(end - 1, start - 1, -1):
            expected, best = values[move, actions[move]], best_value(values[move], masks[move])
            targets[move] = target = expected if settled[move] else target
            worth = (1 - trace) * expected + trace * target
            if expected < best - margin:
                worth = max(worth, best)
            target = -discount * min(max(worth, -1.0), 1.0)
        start = end
    return targets
