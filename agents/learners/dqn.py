"""Deep Q-learning for two sides, close to PQN (Gallici and others, 2024).

As there, LayerNorm stands in for a target network, and targets are lambda-returns. It departs in
that a move is worth minus the best reply to it, batches hold whole games so that the trained pass
supplies every target, and an exploring move's result counts only if it beat the best one's value.
"""

from collections import deque

import numpy as np
from pydantic import Field
from torch import Tensor

from inarow.agents.episodes import Episodes
from inarow.agents.learners.neural.q_lambda import QLearner, QSettings, lambda_returns
from inarow.agents.named_arrays import Arrays, nested, numbered
from inarow.agents.networks.own import OwnNetwork


class DqnSettings(QSettings):
    #: `replays` are drawn from this many of the latest rounds.
    replay_memory: int = Field(32, ge=1, le=10_000)


class Dqn(QLearner[DqnSettings]):
    settings_class = DqnSettings

    def __init__(self, shape: tuple[int, int], settings: DqnSettings, seed: int) -> None:
        super().__init__(shape, settings, seed)
        self._memory: deque[Episodes] = deque(maxlen=settings.replay_memory)

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        rounds, losses = [episodes], []
        if self.settings.replays:
            self._memory.append(episodes)
            drawn = rng.integers(len(self._memory), size=self.settings.replays)
            rounds += [self._memory[index] for index in drawn]
        for games in rounds:
            for batch in games.batches(self.settings.batch_size):
                losses.append(self.descend(self._loss(batch, rng), progress))
        return {"loss": float(np.mean(losses))}

    def _loss(self, batch: Episodes, rng: np.random.Generator) -> Tensor:
        values = self.training_values(batch.observations, batch.masks, rng)
        estimates = values.detach().cpu().numpy()
        if isinstance(self.network, OwnNetwork):  # the best of values under dropout is too high
            estimates = self.move_values(self.network, batch.observations, batch.masks)
        targets = lambda_returns(batch, estimates, np.zeros(len(batch), np.bool_), self.settings)
        played = values.gather(1, self.tensor(batch.actions[:, None]))[:, 0]
        return (played - self.tensor(targets)).square().mean()

    def training_state(self) -> Arrays:
        state = super().training_state()
        for number, episodes in enumerate(self._memory):
            state |= nested(f"memory/{number}", vars(episodes))
        return state

    def load_training_state(self, state: Arrays) -> None:
        super().load_training_state(state)
        self._memory.extend(Episodes(**arrays) for arrays in numbered("memory", state))
