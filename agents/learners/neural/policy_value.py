"""What `alphazero` and `gumbel` share: a network of logits and a value, taught by a tree search."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from inarow.agents.learners.neural.learner import NeuralLearner, Values, masked_log_softmax
from inarow.agents.learners.neural.settings import NeuralSettings
from inarow.agents.networks.patterns import bridge
from inarow.game.arrays import Masks, Observations, Positions, Scores
from inarow.game.encoding import positions_of
from inarow.game.index import MISSING, PositionIndex
from inarow.game.moves import softmax

LOSSES = "loss", "policy_loss", "value_loss"


class PolicyValueSettings(NeuralSettings):
    #: Simulations for each move in training.
    simulations: int = Field(32, ge=1, le=10_000)
    #: PUCT's constant: how much the search trusts the network's move probabilities.
    exploration: float = Field(1.5, ge=0, le=100)
    #: How often a position is trained on.
    epochs: int = Field(2, ge=1, le=100)
    value_weight: float = Field(1.0, ge=0)


OwnSettings = TypeVar("OwnSettings", bound=PolicyValueSettings)


class PolicyValueLearner(NeuralLearner[OwnSettings]):
    """Its `scores` are the bare network's. `SearchPlayer` plays it with search."""

    score_kind = "logit"

    def __init__(self, shape: tuple[int, int], settings: OwnSettings, seed: int) -> None:
        super().__init__(shape, settings, seed)
        self.puct_constant = settings.exploration
        self._views = np.arange(shape[0] * shape[1])[None]  # no mirror images, unless allowed
        self._searches: list[tuple[Positions, Scores, Values]] = []  # of the round being played

    def use_symmetries(self, symmetries: NDArray[np.int64]) -> None:
        super().use_symmetries(symmetries)
        self._views = symmetries

    def priors_and_values(
        self, cell_scores: Scores, grid_scores: Values, masks: Masks
    ) -> tuple[Scores, Values]:
        return softmax(cell_scores, masks), np.tanh(grid_scores)

    def evaluate(self, observations: Observations, masks: Masks) -> tuple[Scores, Values]:
        """The model of the network that is being trained."""
        return self._guide(self.network, observations, masks)

    def note_search(self, roots: Positions, policies: Scores, values: Values | None = None) -> None:
        values = np.full(len(roots), np.nan, np.float32) if values is None else values
        self._searches.append((roots, policies, values))

    def take_searches(self, observations: Observations) -> tuple[Scores, Values]:
        """The mean policy and value of this round's searches in each position.

        Under `symmetry` a game comes back turned or mirrored, so a position that was not searched
        takes those of an image that was. With none, it has a policy of zeros and the value NaN.
        """
        cells = observations.reshape(len(observations), -1, 2)
        policies, values = np.zeros(cells.shape[:2]), np.full(len(cells), np.nan, np.float32)
        searches, self._searches = self._searches, []
        if searches:
            roots, found_policies, found_values = map(np.concatenate, zip(*searches, strict=True))
            numbers = (searched := PositionIndex()).add(roots)
            totals = np.zeros((len(searched), cells.shape[1]), np.float32)
            np.add.at(totals, numbers, found_policies)
            means = np.bincount(numbers, found_values) / np.bincount(numbers)
            for view in self._views:
                numbers = searched.find(positions_of(cells[:, view].reshape(observations.shape)))
                found = np.flatnonzero((numbers != MISSING) & ~policies.any(axis=1))
                policies[np.ix_(found, view)] = totals[numbers[found]]
                values[found] = means[numbers[found]]
        return shares(policies), values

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
