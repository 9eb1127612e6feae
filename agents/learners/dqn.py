"""Deep Q-learning for two sides, close to PQN (Gallici and others, 2024).

As there, LayerNorm stands in for a target network, and targets are lambda-returns. It departs in
that a move is worth minus the best reply to it, batches hold whole games so that the trained pass
supplies every target, and an exploring move's result counts only if it beat the best one's value.
As in a dueling network, the grid's score is added to each cell's.
"""

from collections import deque
from dataclasses import fields

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from inarow.agents.learners.base import Arrays, nested, unnested
from inarow.agents.learners.episodes import Episodes
from inarow.agents.learners.exploration import best_value, between, softmax_moves, sometimes_random
from inarow.agents.learners.neural import NeuralLearner, NeuralSettings
from inarow.game.arrays import Actions, Masks, Observations, Results, Scores
from inarow.kernels.jit import kernel


class DqnSettings(NeuralSettings):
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
    #: After each new round, train again on this many of the last `replay_memory` rounds.
    replays: int = Field(0, ge=0, le=100)
    replay_memory: int = Field(32, ge=1, le=10_000)


class Dqn(NeuralLearner[DqnSettings]):
    settings_class = DqnSettings

    def __init__(self, shape: tuple[int, int], settings: DqnSettings, seed: int) -> None:
        super().__init__(shape, settings, seed)
        self._memory: deque[Episodes] = deque(maxlen=settings.replay_memory)

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        cell_scores, grid_scores = self.predict(self.average, observations, masks)
        return cell_scores + grid_scores[:, None]

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions:
        cell_scores, _ = self.predict(self.network, observations, masks)
        actions = softmax_moves(cell_scores, masks, self.settings.temperature, rng)
        epsilon = between(self.settings.epsilon, self.settings.final_epsilon, progress)
        return sometimes_random(actions, masks, epsilon, rng)

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        rounds = [episodes]
        if self.settings.replays:
            self._memory.append(episodes)
            drawn = rng.integers(len(self._memory), size=self.settings.replays)
            rounds += [self._memory[index] for index in drawn]
        losses = [
            self._fit(batch, progress)
            for games in rounds
            for batch in games.batches(self.settings.batch_size)
        ]
        return {"loss": float(np.mean(losses))}

    def _fit(self, batch: Episodes, progress: float) -> float:
        cell_scores, grid_scores = self.network(self.planes(batch.observations, batch.masks))
        values = cell_scores + grid_scores[:, None]
        targets = move_targets(
            values.detach().cpu().numpy(),
            batch.masks,
            batch.actions,
            batch.ends,
            batch.results,
            self.settings.discount,
            self.settings.trace,
            self.settings.margin,
        )
        played = values.gather(1, self.tensor(batch.actions[:, None]))[:, 0]
        loss = (played - self.tensor(targets)).square().mean()
        self.descend(loss, progress)
        return loss.item()

    def training_state(self) -> Arrays:
        state = super().training_state()
        for number, episodes in enumerate(self._memory):
            arrays = {field.name: getattr(episodes, field.name) for field in fields(episodes)}
            state |= nested(f"memory/{number}", arrays)
        return state

    def load_training_state(self, state: Arrays) -> None:
        super().load_training_state(state)
        while arrays := unnested(f"memory/{len(self._memory)}", state):
            self._memory.append(Episodes(**arrays))


@kernel
def move_targets(
    values: Scores,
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
    """
    targets = np.empty(len(actions), np.float32)
    start = 0
    for game, end in enumerate(ends):
        target = float(results[game])
        for move in range(end - 1, start - 1, -1):
            targets[move] = target
            expected, best = values[move, actions[move]], best_value(values[move], masks[move])
            worth = (1 - trace) * expected + trace * target
            if expected < best - margin:
                worth = max(worth, best)
            target = -discount * min(max(worth, -1.0), 1.0)
        start = end
    return targets
