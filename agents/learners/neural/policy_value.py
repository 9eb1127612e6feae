"""What `alphazero` and `gumbel` share: a network of logits and a value, taught by a tree search."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from inarow.agents.learners.neural.learner import NeuralLearner, Values, masked_log_softmax
from inarow.agents.learners.neural.settings import PolicyValueSettings
from inarow.agents.networks.patterns import bridge
from inarow.game.arrays import Masks, Observations, Scores
from inarow.game.encoding import positions_of
from inarow.game.moves import softmax

LOSSES = "loss", "policy_loss", "value_loss"


OwnSettings = TypeVar("OwnSettings", bound=PolicyValueSettings)


class PolicyValueLearner(NeuralLearner[OwnSettings]):
    """Its `scores` are the bare network's. `SearchPlayer` plays it with search."""

    score_kind = "logit"

    def __init__(self, shape: tuple[int, int], settings: OwnSettings, seed: int) -> None:
        super().__init__(shape, settings, seed)
        self.puct_constant = settings.exploration

    def _games_worth_a_shard(self) -> int:
        """A search asks about one position of each game at once, and games end one by one."""
        return self._shard_size if self.is_thread_safe else super()._games_worth_a_shard()

    def priors_and_values(
        self, cell_scores: Scores, grid_scores: Values, masks: Masks
    ) -> tuple[Scores, Values]:
        return softmax(cell_scores, masks), np.tanh(grid_scores)

    def evaluate(self, observations: Observations, masks: Masks) -> tuple[Scores, Values]:
        """The model of the network that is being trained."""
        return self._evaluate(self.network, observations, masks)

    def train_on(
        self,
        batch: tuple[Observations, Masks, Scores, Values],
        progress: float,
        rng: np.random.Generator,
    ) -> list[float]:
        """Take a gradient step towards these policies and values, and return the `LOSSES`."""
        observations, masks, policies, targets = batch
        weight = self.settings.value_weight
        if bridge.compiles(self.network):
            wanted = positions_of(observations), policies, targets
            loss, *parts = bridge.policy_value_losses(self.network, wanted, weight)
            return [self.descend(loss, progress), *parts]
        logits, values = self.training_outputs(self.planes(observations, masks), rng)
        log_policy = masked_log_softmax(logits, self.tensor(masks))
        policy_loss = -(self.tensor(policies) * log_policy).sum(1).mean()
        value_loss = (values.tanh() - self.tensor(targets)).square().mean()
        loss = policy_loss + weight * value_loss
        return [self.descend(loss, progress), policy_loss.item(), value_loss.item()]


def shares(amounts: NDArray[np.floating]) -> Scores:
    return (amounts / np.maximum(amounts.sum(axis=1, keepdims=True), 1e-30)).astype(np.float32)
