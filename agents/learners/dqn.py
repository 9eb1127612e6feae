"""Deep Q-learning for two sides, close to PQN (Gallici and others, 2024).

As there, LayerNorm stands in for a target network, and targets are lambda-returns. It departs in
that a move is worth minus the best reply to it, batches hold whole games so that the trained pass
supplies every target, and an exploring move's result counts only if it beat the best one's value.
As in a dueling network, the grid's score is added to each cell's.
"""

from collections import deque
from dataclasses import fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor

from inarow.agents.learners.base import Arrays, nested, numbered, unnested
from inarow.agents.learners.episodes import Episodes
from inarow.agents.learners.exploration import (
    best_value,
    between,
    softmax,
    softmax_moves,
    sometimes_random,
)
from inarow.agents.learners.found_rules import FoundRules
from inarow.agents.learners.lookahead import Lookahead
from inarow.agents.learners.mistakes import (
    ORDER_TEMPERATURE,
    MistakeMemory,
    ordering_losses,
    runners_up,
)
from inarow.agents.learners.neural import NeuralLearner, Values
from inarow.agents.learners.neural_settings import NeuralSettings
from inarow.agents.networks.own import OwnNetwork
from inarow.game.arrays import Actions, Masks, Observations, Results, Scores
from inarow.game.encoding import bitboards_of, grids, masks_of, positions_of
from inarow.kernels.jit import kernel

#: From this share of a run on, moves that are not settled count as level too. Before, the favourite
#: among them is still a matter of chance, and must not be made to last.
_FAVOURITES_FORMED = 0.03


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
    #: Nodes of planning on the rules that it finds, for a position's targets. 0 plans nothing.
    lookahead: int = Field(0, ge=0, le=1_000_000)
    #: The weight of the loss that puts the look-ahead's best moves first.
    order_weight: float = Field(0.1, ge=0)
    #: With a look-ahead, the favourite among level moves is trained to lead the others by this.
    action_gap: float = Field(0.05, ge=0, le=1)
    #: With a look-ahead, each batch also has this many of the last `mistake_memory` mistakes.
    mistakes: int = Field(128, ge=0, le=65_536)
    mistake_memory: int = Field(50_000, ge=1, le=1_000_000)

    @property
    def finds_rules(self) -> bool:
        return super().finds_rules or self.lookahead > 0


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

    def priors_and_values(
        self, cell_scores: Scores, grid_scores: Values, masks: Masks
    ) -> tuple[Scores, Values]:
        best = cell_scores.max(axis=1, where=masks != 0, initial=-np.inf) + grid_scores
        return softmax(cell_scores / ORDER_TEMPERATURE, masks), best.clip(-1, 1)

    def fit(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        rounds = [episodes]
        if self.settings.replays:
            self._memory.append(episodes)
            drawn = rng.integers(len(self._memory), size=self.settings.replays)
            rounds += [self._memory[index] for index in drawn]
        losses = []
        for games in rounds:
            for batch in games.batches(self.settings.batch_size):
                if self.settings.lookahead:
                    loss = self._lookahead_loss(batch, progress, rng)
                else:
                    loss = self._loss(batch, rng)
                self.descend(loss, progress)
                losses.append(loss.item())
        return {"loss": float(np.mean(losses))}

    def _loss(self, batch: Episodes, rng: np.random.Generator) -> Tensor:
        values = self._values(batch.observations, batch.masks, rng)
        unknown = np.full(batch.masks.shape, np.nan, np.float32)
        played = values.gather(1, self.tensor(batch.actions[:, None]))[:, 0]
        return (played - self.tensor(self._returns(batch, values, unknown))).square().mean()

    def _lookahead_loss(self, batch: Episodes, progress: float, rng: np.random.Generator) -> Tensor:
        """Over the batch and some past mistakes, with a target for every move that is settled."""
        settings, mistakes, new = self.settings, self._mistakes, len(batch)
        old = mistakes.draw(settings.mistakes, rng)
        positions = np.concatenate([positions_of(batch.observations), mistakes.positions[old]])
        legal = np.concatenate([bitboards_of(batch.masks), mistakes.legal[old]])
        known = np.concatenate([self._lookahead.move_values(batch), mistakes.known[old]])
        masks = masks_of(legal, known.shape[1])
        values = self._values(grids(positions, *self.shape), masks, rng)

        targets = known.copy()
        targets[np.arange(new), batch.actions] = self._returns(batch, values[:new], known[:new])
        level = known == 0
        if progress >= _FAVOURITES_FORMED:
            level |= np.isnan(known) & (masks != 0)
        targets -= settings.action_gap * runners_up(values.detach().cpu().numpy(), level)
        given = self.tensor(~np.isnan(targets))
        errors = (values - self.tensor(np.nan_to_num(targets))) * given
        order = ordering_losses(values, self.tensor(known), self.tensor(masks != 0))

        losses = order.detach().cpu().numpy()
        mistakes.losses[old] = losses[new:]
        mistakes.add(positions[:new], legal[:new], known[:new], losses[:new])
        return (errors.square().sum(1) / given.sum(1) + settings.order_weight * order).mean()

    def _values(self, observations: Observations, masks: Masks, rng: np.random.Generator) -> Tensor:
        cell_scores, grid_scores = self.training_outputs(self.planes(observations, masks), rng)
        return cell_scores + grid_scores[:, None]

    def _returns(self, batch: Episodes, values: Tensor, known: Scores) -> Values:
        estimates, settings = values.detach().cpu().numpy(), self.settings
        if isinstance(self.network, OwnNetwork):  # the best of values under dropout is too high
            cell_scores, grid_scores = self.predict(self.network, batch.observations, batch.masks)
            estimates = cell_scores + grid_scores[:, None]
        return move_targets(
            np.where(np.isnan(known), estimates, known),
            ~np.isnan(known[np.arange(len(batch)), batch.actions]),
            batch.masks,
            batch.actions,
            batch.ends,
            batch.results,
            settings.discount,
            settings.trace,
            settings.margin,
        )

    def _use_rules(self, rules: FoundRules) -> None:
        super()._use_rules(rules)
        for outdated in "_lookahead", "_mistakes":  # their values rest on the old rules
            vars(self).pop(outdated, None)

    @cached_property
    def _lookahead(self) -> Lookahead:
        rules, settings = self.found_rules or FoundRules(), self.settings
        return Lookahead(self.shape, rules, settings.lookahead, settings.discount)

    @cached_property
    def _mistakes(self) -> MistakeMemory:
        return MistakeMemory(self.shape[0] * self.shape[1], self.settings.mistake_memory)

    def training_state(self) -> Arrays:
        state = super().training_state()
        for number, episodes in enumerate(self._memory):
            arrays = {field.name: getattr(episodes, field.name) for field in fields(episodes)}
            state |= nested(f"memory/{number}", arrays)
        if self.settings.lookahead:
            state |= nested("mistakes", self._mistakes.state()) | {"table": self._lookahead.table}
        return state

    def load_training_state(self, state: Arrays) -> None:
        super().load_training_state(state)
        self._memory.extend(Episodes(**arrays) for arrays in numbered("memory", state))
        if self.settings.lookahead:
            self._mistakes.load_state(unnested("mistakes", state))
            self._lookahead.table[:] = state["table"]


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
