"""What `dqn` and `planner` share: a network of move values, and Q(lambda) for two sides.

As in a dueling network, a move's value is its cell's score plus the grid's.
"""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor

from inarow.agents.episodes import Episodes
from inarow.agents.learners.exploration import best_value, between, softmax_moves
from inarow.agents.learners.neural.learner import NeuralLearner, Values
from inarow.agents.learners.neural.settings import NeuralSettings
from inarow.agents.networks.layers import Network
from inarow.game.arrays import Actions, Masks, Observations, Results, Scores
from inarow.game.moves import random_legal_moves, softmax
from inarow.kernels.jit import kernel

#: Turns move values into a tree search's priors.
_PRIOR_TEMPERATURE = 0.25


class QSettings(NeuralSettings):
    #: Below 1, quick wins and slow losses are preferred.
    discount: float = Field(0.95, gt=0, le=1)
    #: The lambda of Q(lambda): 0 trusts the network's value of a reply, 1 trusts how it turned out.
    trace: float = Field(0.8, ge=0, le=1)
    #: A move valued within this of the best counts as the best, so its result passes back.
    margin: float = Field(0.0, ge=0, le=2)
    #: The share of random moves at the start of the run, and at its end.
    epsilon: float = Field(0.2, ge=0, le=1)
    final_epsilon: float = Field(0.1, ge=0, le=1)
    #: Other moves are drawn by softmax of their values at this temperature.
    temperature: float = Field(0.05, ge=0, le=100)


OwnSettings = TypeVar("OwnSettings", bound=QSettings)


class QLearner(NeuralLearner[OwnSettings]):
    puct_constant = 0.7

    def scores_from(self, cell_scores: Any, grid_scores: Any) -> Any:
        return cell_scores + grid_scores[:, None]

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions:
        cell_scores, _ = self.predict(self.network, observations, masks)
        actions = softmax_moves(cell_scores, masks, self.settings.temperature, rng)
        epsilon = between(self.settings.epsilon, self.settings.final_epsilon, progress)
        return np.where(rng.random(len(masks)) < epsilon, random_legal_moves(masks, rng), actions)

    def priors_and_values(
        self, cell_scores: Scores, grid_scores: Values, masks: Masks
    ) -> tuple[Scores, Values]:
        best = cell_scores.max(axis=1, where=masks != 0, initial=-np.inf) + grid_scores
        return softmax(cell_scores / _PRIOR_TEMPERATURE, masks), best.clip(-1, 1)

    def move_values(self, network: Network, observations: Observations, masks: Masks) -> Scores:
        return self.scores_from(*self.predict(network, observations, masks))

    def training_values(
        self, observations: Observations, masks: Masks, rng: np.random.Generator
    ) -> Tensor:
        cell_scores, grid_scores = self.training_outputs(self.planes(observations, masks), rng)
        return cell_scores + grid_scores[:, None]


def lambda_returns(
    games: Episodes, values: Scores, solved: NDArray[np.bool_], settings: QSettings
) -> NDArray[np.float32]:
    """A target for each move that was played, given `values` for all."""
    moves = games.masks, games.actions, games.ends, games.results
    return move_targets(values, solved, *moves, settings.discount, settings.trace, settings.margin)


@kernel
def move_targets(
    values: Scores,
    solved: NDArray[np.bool_],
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
    The value of a move that is `solved` is taken as it stands.
    """
    targets = np.empty(len(actions), np.float32)
    start = 0
    for game, end in enumerate(ends):
        target = float(results[game])
        for move in range(end - 1, start - 1, -1):
            expected, best = values[move, actions[move]], best_value(values[move], masks[move])
            targets[move] = target = expected if solved[move] else target
            worth = (1 - trace) * expected + trace * target
            if expected < best - margin:
                worth = max(worth, best)
            target = -discount * min(max(worth, -1.0), 1.0)
        start = end
    return targets
