"""Expert iteration (Anthony and others, 2017), with Q-learning where the expert has no answer.

The expert's search has a budget of nodes and no network, so Q(lambda) supplies the targets that it
leaves open. Past 64 cells that is all of them. A checkpoint plays the bare network.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import Field
from torch import Tensor

from inarow.agents.episodes import Episodes
from inarow.agents.expert.expert import Expert
from inarow.agents.learners.neural.q_lambda import QLearner, QSettings, lambda_returns
from inarow.agents.learners.planner.ordering import move_ranks, ordering_losses
from inarow.agents.learners.planner.replay import Examples, Losses, ReplayMemory
from inarow.agents.named_arrays import Arrays, nested, unnested
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.game.encoding import bitboards_of, grids, masks_of, positions_of

_TABLE_MB = 8
#: An ordering loss above this is a mistake, or close to one.
_MISTAKE = 0.02


class PlannerSettings(QSettings):
    #: Nodes of search on the found rules, for one position's targets.
    lookahead: int = Field(1000, ge=1, le=1_000_000)
    #: The weight of the loss that puts the best moves first.
    order_weight: float = Field(0.1, ge=0)
    #: Batches are drawn from this many of the latest positions.
    position_memory: int = Field(100_000, ge=1, le=1_000_000)
    #: Each batch also has this many of the last `mistake_memory` mistakes.
    mistakes: int = Field(128, ge=0, le=65_536)
    mistake_memory: int = Field(50_000, ge=1, le=1_000_000)


class _Kept(NamedTuple):
    expert: Expert | None
    recent: ReplayMemory
    mistakes: ReplayMemory


class Planner(QLearner[PlannerSettings]):
    settings_class = PlannerSettings
    knowledge = ("planning",)
    finds_rules = True
    found_rules: FoundRules
    _only_for_learning = (*QLearner._only_for_learning, "_kept")

    def use_rules(self, rules: FoundRules) -> None:
        """All that was remembered rests on the earlier rules, so it goes."""
        super().use_rules(rules)
        vars(self).pop("_kept", None)

    @cached_property
    def _kept(self) -> _Kept:
        """Made on first use, as a player never needs it."""
        settings, rules = self.settings, self.found_rules
        return _Kept(
            Expert(rules, _TABLE_MB) if rules.fits_one_word else None,
            ReplayMemory(rules.cells, settings.position_memory),
            ReplayMemory(rules.cells, settings.mistake_memory),
        )

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        settings, recent, mistakes = self.settings, self._kept.recent, self._kept.mistakes
        self._remember(episodes)
        batches = max(1, round(len(episodes) / settings.batch_size))
        losses = []
        for new, old in zip(
            recent.draw(batches, settings.batch_size, rng),
            mistakes.draw(batches, settings.mistakes, rng),
            strict=True,
        ):
            batch = recent.examples.select(new).joined(mistakes.examples.select(old))
            masks = masks_of(batch.legal, episodes.masks.shape[1])
            values = self.training_values(grids(batch.positions, *self.shape), masks, rng)
            errors, order = self._losses(batch, values)
            latest = _priorities(errors, order)
            recent.losses[new], mistakes.losses[old] = latest[: len(new)], latest[len(new) :]
            losses.append(self.descend((errors + settings.order_weight * order).mean(), progress))
        return {"loss": float(np.mean(losses))}

    def _remember(self, episodes: Episodes) -> None:
        values = self.move_values(self.network, episodes.observations, episodes.masks)
        settings, positions = self.settings, positions_of(episodes.observations)
        if expert := self._kept.expert:
            targets = expert.move_values(
                positions, episodes.ends, settings.lookahead, settings.discount
            )
        else:
            targets = np.full_like(values, np.nan)
        solved, played = ~np.isnan(targets), (np.arange(len(episodes)), episodes.actions)
        targets[played] = lambda_returns(
            episodes, np.where(solved, targets, values), solved[played], settings
        )
        moves = bitboards_of(episodes.masks), bitboards_of(solved.view(np.int8))
        new = Examples(positions, *moves, targets)

        errors, order = self._losses(new, self.tensor(values))
        losses = _priorities(errors, order)
        self._kept.recent.add(new, losses)
        # Exact targets never go stale, so those that the network got wrong are kept for longer.
        exact = (solved == episodes.masks).all(axis=1) | (solved & (targets > 0)).any(axis=1)
        wrong = np.flatnonzero(exact & (order.cpu().numpy() > _MISTAKE))
        self._kept.mistakes.add(new.select(wrong), losses[wrong])

    def _losses(self, examples: Examples, values: Tensor) -> tuple[Tensor, Tensor]:
        """For each position, the mean squared error of its values, and its ordering loss."""
        targets = examples.targets
        estimates, given = values.detach().cpu().numpy(), ~np.isnan(targets)
        legal, solved = (
            masks_of(moves, targets.shape[1]) != 0 for moves in (examples.legal, examples.solved)
        )
        ranks = move_ranks(estimates, targets, legal, solved)
        errors = (values - self.tensor(targets)).where(self.tensor(given), 0).square()
        order = ordering_losses(values, self.tensor(ranks), self.tensor(legal))
        return errors.sum(1) / self.tensor(given.sum(1)), order

    def training_state(self) -> Arrays:
        return (
            super().training_state()
            | nested("recent", self._kept.recent.state())
            | nested("mistakes", self._kept.mistakes.state())
            | ({"transpositions": self._kept.expert.table} if self._kept.expert else {})
        )

    def load_training_state(self, state: Arrays) -> None:
        super().load_training_state(state)
        self._kept.recent.load_state(unnested("recent", state))
        self._kept.mistakes.load_state(unnested("mistakes", state))
        if self._kept.expert:  # what it solves within its budget depends on its table
            self._kept.expert.table[:] = state["transpositions"]


def _priorities(errors: Tensor, order: Tensor) -> Losses:
    return (order + errors / 2).detach().cpu().numpy()
