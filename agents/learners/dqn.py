"""Deep Q-learning for two sides, close to PQN (Gallici and others, 2024).

As there, LayerNorm stands in for a target network, and targets are lambda-returns. It departs in
that a move is worth minus the best reply to it, batches hold whole games so that the trained pass
supplies every target, and an exploring move's result counts only if it beat the best one's value.
"""

import numpy as np
from torch import Tensor

from inarow.agents.episodes import Episodes
from inarow.agents.learners.neural.q_lambda import QLearner, QSettings, lambda_returns
from inarow.agents.networks.own import OwnNetwork


class Dqn(QLearner[QSettings]):
    settings_class = QSettings

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        batches = episodes.batches(self.settings.batch_size)
        losses = [self.descend(self._loss(batch, rng), progress) for batch in batches]
        return {"loss": float(np.mean(losses))}

    def _loss(self, batch: Episodes, rng: np.random.Generator) -> Tensor:
        values = self.training_values(batch.observations, batch.masks, rng)
        estimates = values.detach().cpu().numpy()
        if isinstance(self.network, OwnNetwork):  # the best of values under dropout is too high
            estimates = self.move_values(self.network, batch.observations, batch.masks)
        targets = lambda_returns(batch, estimates, np.zeros(len(batch), np.bool_), self.settings)
        played = values.gather(1, self.tensor(batch.actions[:, None]))[:, 0]
        return (played - self.tensor(targets)).square().mean()
