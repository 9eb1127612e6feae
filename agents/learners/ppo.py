"""Masked proximal policy optimisation (Schulman and others, 2017) for two sides.

It departs in that one network plays both seats, so advantages flip their sign at every move, and
they are not normalised. The policy learns from the learner's own moves only, as learning from an
opponent's would be imitation; the value learns from all of them.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field

from inarow.agents.episodes import Episodes
from inarow.agents.learners.exploration import between, softmax_moves
from inarow.agents.learners.neural.learner import NeuralLearner, Values, masked_log_softmax
from inarow.agents.learners.neural.settings import NeuralSettings
from inarow.game.arrays import Actions, Masks, Observations, Results, Scores
from inarow.game.moves import softmax
from inarow.kernels.jit import kernel


class PpoSettings(NeuralSettings):
    #: Below 1, quick wins and slow losses are preferred.
    discount: float = Field(0.95, gt=0, le=1)
    #: The lambda of generalised advantage estimation.
    trace: float = Field(0.5, ge=0, le=1)
    #: Passes over each round.
    epochs: int = Field(2, ge=1, le=100)
    #: How far a move's probability ratio may stray from 1 and still earn more.
    clip: float = Field(0.2, gt=0)
    value_weight: float = Field(1.0, ge=0)
    #: The weight of the entropy bonus at the start of the run, and at its end.
    entropy: float = Field(0.2, ge=0)
    final_entropy: float = Field(0.1, ge=0)


class Ppo(NeuralLearner[PpoSettings]):
    settings_class = PpoSettings
    score_kind = "logit"

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions:
        logits, _ = self.predict(self.network, observations, masks)
        return softmax_moves(logits, masks, 1.0, rng)

    def priors_and_values(
        self, cell_scores: Scores, grid_scores: Values, masks: Masks
    ) -> tuple[Scores, Values]:
        return softmax(cell_scores, masks), grid_scores.clip(-1, 1)

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        settings = self.settings
        old_logits, old_values = self.predict(self.network, episodes.observations, episodes.masks)
        targets = lambda_returns(
            old_values, episodes.ends, episodes.results, settings.discount, settings.trace
        )
        planes = self.planes(episodes.observations, episodes.masks)
        masks, actions = self.tensor(episodes.masks), self.tensor(episodes.actions[:, None])
        own, returns = self.tensor(episodes.own), self.tensor(targets)
        advantages = self.tensor(targets - old_values)
        old_log_chances = masked_log_softmax(self.tensor(old_logits), masks).gather(1, actions)
        entropy_weight = between(settings.entropy, settings.final_entropy, progress)

        metrics = []
        for batch in self.shuffled_batches(len(episodes), settings.epochs, rng):
            logits, values = self.training_outputs(planes[batch], rng)
            log_policy = masked_log_softmax(logits, masks[batch])
            ratio = (log_policy.gather(1, actions[batch]) - old_log_chances[batch])[:, 0].exp()
            clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
            gain = torch.minimum(ratio * advantages[batch], clipped * advantages[batch])
            policy_loss = -(gain * own[batch]).mean()
            entropy = -((log_policy.exp() * log_policy).sum(1) * own[batch]).mean()
            value_loss = (values - returns[batch]).square().mean()
            loss = policy_loss + settings.value_weight * value_loss - entropy_weight * entropy
            self.descend(loss, progress)
            metrics.append([part.item() for part in (loss, policy_loss, value_loss, entropy)])
        names = "loss", "policy_loss", "value_loss", "entropy"
        return dict(zip(names, np.mean(metrics, axis=0).tolist(), strict=True))


@kernel
def lambda_returns(
    values: NDArray[np.float32],
    ends: NDArray[np.int64],
    results: Results,
    discount: float,
    trace: float,
) -> NDArray[np.float32]:
    """What each move earned its maker: the result, blended with the values of later positions."""
    returns = np.empty_like(values)
    start = 0
    for game, end in enumerate(ends):
        earned = float(results[game])
        for move in range(end - 1, start - 1, -1):
            returns[move] = earned
            earned = -discount * ((1 - trace) * values[move] + trace * earned)
        start = end
    return returns
