"""Deep Q-learning for two sides, close to PQN (Gallici and others, 2024).

As there, LayerNorm stands in for a target network, and targets are lambda-returns. It departs in
that a move is worth minus the best reply to it, batches hold whole games so that the trained pass
supplies every target, and an exploring move's result counts only if it beat the best one's value.
As in a dueling network, the grid's score is added to each cell's. With a look-ahead, batches are
replayed positions instead: see planning.py.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import fields
from functools import cached_property, partial

import numpy as np
from torch import Tensor

from inarow.agents.learners.base import Arrays, nested, numbered
from inarow.agents.learners.dqn_settings import DqnSettings
from inarow.agents.learners.episodes import Counterexamples, Episodes
from inarow.agents.learners.exploration import between, softmax, softmax_moves, sometimes_random
from inarow.agents.learners.found_rules import FoundRules
from inarow.agents.learners.neural import Network, NeuralLearner, Values
from inarow.agents.learners.planning import Planning
from inarow.agents.learners.returns import lambda_returns
from inarow.agents.networks.own import OwnNetwork
from inarow.game.arrays import Actions, Masks, Observations, Scores

#: Turns move values into a tree search's priors.
_PRIOR_TEMPERATURE = 0.25


class Dqn(NeuralLearner[DqnSettings]):
    settings_class = DqnSettings

    def __init__(self, shape: tuple[int, int], settings: DqnSettings, seed: int) -> None:
        super().__init__(shape, settings, seed)
        self._memory: deque[Episodes] = deque(maxlen=settings.replay_memory)

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        return self._values(self.average, observations, masks)

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions:
        cell_scores, _ = self.predict(self.network, observations, masks)
        actions = softmax_moves(cell_scores, masks, self.settings.temperature, rng)
        epsilon = between(self.settings.epsilon, self.settings.final_epsilon, progress)
        return sometimes_random(actions, masks, epsilon, rng)

    def priors_and_values(
        self, cell_scores: Scores, grid_scores: Values, masks: Masks
    ) -> tuple[Scores, Values]:
        best = cell_scores.max(axis=1, where=masks != 0, initial=-np.inf) + grid_scores
        return softmax(cell_scores / _PRIOR_TEMPERATURE, masks), best.clip(-1, 1)

    def fit(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        batch_losses = self._planned_losses if self.settings.lookahead else self._game_losses
        losses = []
        for loss in batch_losses(episodes, progress, rng):
            self.descend(loss, progress)
            losses.append(loss.item())
        return {"loss": float(np.mean(losses))}

    def mend(self, found: Counterexamples, rng: np.random.Generator) -> bool:
        if not (self.settings.lookahead and self.settings.mending):
            return False
        if mended := self._planning.mend(self.average, found, rng):
            self.network.load_state_dict(self.average.state_dict())
        return mended

    def _game_losses(
        self, episodes: Episodes, _progress: float, rng: np.random.Generator
    ) -> Iterator[Tensor]:
        rounds = [episodes]
        if self.settings.replays:
            self._memory.append(episodes)
            drawn = rng.integers(len(self._memory), size=self.settings.replays)
            rounds += [self._memory[index] for index in drawn]
        for games in rounds:
            for batch in games.batches(self.settings.batch_size):
                yield self._loss(batch, rng)

    def _loss(self, batch: Episodes, rng: np.random.Generator) -> Tensor:
        values = self._training_values(batch.observations, batch.masks, rng)
        estimates = values.detach().cpu().numpy()
        if isinstance(self.network, OwnNetwork):  # the best of values under dropout is too high
            estimates = self._values(self.network, batch.observations, batch.masks)
        targets = lambda_returns(batch, estimates, np.zeros(len(batch), np.bool_), self.settings)
        played = values.gather(1, self.tensor(batch.actions[:, None]))[:, 0]
        return (played - self.tensor(targets)).square().mean()

    def _planned_losses(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> Iterator[Tensor]:
        values = self._values(self.network, episodes.observations, episodes.masks)
        self._planning.study(episodes, values, progress)
        moves = (1 + self.settings.replays) * len(episodes)
        batches = max(1, round(moves / self.settings.batch_size))
        network = partial(self._training_values, rng=rng)
        return self._planning.batch_losses(batches, network, progress, rng)

    def _values(self, network: Network, observations: Observations, masks: Masks) -> Scores:
        cell_scores, grid_scores = self.predict(network, observations, masks)
        return cell_scores + grid_scores[:, None]

    def _training_values(
        self, observations: Observations, masks: Masks, rng: np.random.Generator
    ) -> Tensor:
        cell_scores, grid_scores = self.training_outputs(self.planes(observations, masks), rng)
        return cell_scores + grid_scores[:, None]

    def _use_rules(self, rules: FoundRules) -> None:
        super()._use_rules(rules)
        vars(self).pop("_planning", None)

    @cached_property
    def _planning(self) -> Planning:
        return Planning(self.shape, self.found_rules or FoundRules(), self.settings)

    def training_state(self) -> Arrays:
        state = super().training_state()
        for number, episodes in enumerate(self._memory):
            arrays = {field.name: getattr(episodes, field.name) for field in fields(episodes)}
            state |= nested(f"memory/{number}", arrays)
        return state | (self._planning.state() if self.settings.lookahead else {})

    def load_training_state(self, state: Arrays) -> None:
        super().load_training_state(state)
        self._memory.extend(Episodes(**arrays) for arrays in numbered("memory", state))
        if self.settings.lookahead:
            self._planning.load_state(state)
