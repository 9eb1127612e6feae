"""Expert iteration (Anthony and others, 2017) with counterexample-guided repair.

The expert is the solver's exact search, on the rules that the learner found. It departs in that the
search has a budget of nodes and no network, so Q(lambda) supplies the targets that it leaves open.
A checkpoint plays the bare network.
"""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from pydantic import Field
from torch import Tensor

from inarow.agents.episodes import Counterexamples, Episodes
from inarow.agents.learners.neural.q_lambda import QLearner, QSettings, lambda_returns
from inarow.agents.learners.planner.lookahead import Lookahead
from inarow.agents.learners.planner.mending import Constraints, find_mistakes, mend
from inarow.agents.learners.planner.ordering import move_ranks, ordering_losses, runners_up
from inarow.agents.learners.planner.replay import Examples, Losses, ReplayMemory
from inarow.agents.named_arrays import Arrays, nested, unnested
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.game.encoding import bitboards_of, grids, masks_of, positions_of

#: From this share of a run on, moves that are not solved count as tied too. Before, the favourite
#: among them is still a matter of chance, and must not be made to last.
_FAVOURITES_FORMED = 0.03
#: An ordering loss above this is a mistake, or close to one.
_MISTAKE = 0.02


class PlannerSettings(QSettings):
    #: Nodes of search on the found rules, for one position's targets.
    lookahead: int = Field(1000, ge=1, le=1_000_000)
    #: The weight of the loss that puts the best moves first.
    order_weight: float = Field(0.1, ge=0)
    #: The favourite among tied moves is trained to lead the others by this.
    action_gap: float = Field(0.05, ge=0, le=1)
    #: Batches are drawn from this many of the latest positions.
    position_memory: int = Field(100_000, ge=1, le=1_000_000)
    #: Each batch also has this many of the last `mistake_memory` mistakes.
    mistakes: int = Field(128, ge=0, le=65_536)
    mistake_memory: int = Field(50_000, ge=1, le=1_000_000)
    #: Up to this many mistakes are mended between two rounds of training.
    mending: int = Field(0, ge=0, le=100_000)
    #: The nodes shared by the positions at one distance from the end of the games to be mended.
    mending_nodes: int = Field(2_000_000, ge=0, le=10**10)

    @property
    def finds_rules(self) -> bool:
        return True

    @property
    def mends(self) -> bool:
        return self.mending > 0


class _Kept(NamedTuple):
    lookahead: Lookahead
    recent: ReplayMemory
    mistakes: ReplayMemory


class Planner(QLearner[PlannerSettings]):
    settings_class = PlannerSettings
    knowledge = ("planning",)
    found_rules: FoundRules

    def use_rules(self, rules: FoundRules) -> None:
        """All that was remembered rests on the earlier rules, so it goes."""
        super().use_rules(rules)
        vars(self).pop("_kept", None)
        self._mended = Constraints.none(self._cells)  # since the last round of training

    @property
    def _cells(self) -> int:
        return self.shape[0] * self.shape[1]

    @cached_property
    def _kept(self) -> _Kept:
        """Made on first use, as a player never needs it."""
        settings, cells = self.settings, self._cells
        return _Kept(
            Lookahead(self.shape, self.found_rules, settings.lookahead, settings.discount),
            ReplayMemory(cells, settings.position_memory),
            ReplayMemory(cells, settings.mistake_memory),
        )

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        settings, recent, mistakes = self.settings, self._kept.recent, self._kept.mistakes
        self._remember(episodes, progress)
        batches = max(1, round((1 + settings.replays) * len(episodes) / settings.batch_size))
        losses = []
        for new, old in zip(
            recent.draw(batches, settings.batch_size, rng),
            mistakes.draw(batches, settings.mistakes, rng),
            strict=True,
        ):
            batch = recent.examples.select(new).joined(mistakes.examples.select(old))
            masks = masks_of(batch.legal, episodes.masks.shape[1])
            values = self.training_values(grids(batch.positions, *self.shape), masks, rng)
            errors, order = self._losses(batch, values, progress)
            latest = _priorities(errors, order)
            recent.losses[new], mistakes.losses[old] = latest[: len(new)], latest[len(new) :]
            losses.append(self.descend((errors + settings.order_weight * order).mean(), progress))
        return {"loss": float(np.mean(losses))}

    def mend(self, found: Counterexamples, rng: np.random.Generator) -> bool:
        """What was mended before has to stay so."""
        room = self.settings.mending - len(self._mended.legal)
        values = partial(self._kept.lookahead.separate_values, nodes=self.settings.mending_nodes)
        new = find_mistakes(found.games, found.goals, values, room)
        if not 0 < len(new.legal) <= room:
            return False
        self._mended = self._mended.updated(new)
        if mended := mend(self.average, self._mended, found.observations, found.masks, rng):
            self.network.load_state_dict(self.average.state_dict())
        return mended

    def _remember(self, episodes: Episodes, progress: float) -> None:
        values = self.move_values(self.network, episodes.observations, episodes.masks)
        self._mended = Constraints.none(self._cells)
        targets = self._kept.lookahead.move_values(episodes)
        solved, played = ~np.isnan(targets), (np.arange(len(episodes)), episodes.actions)
        targets[played] = lambda_returns(
            episodes, np.where(solved, targets, values), solved[played], self.settings
        )
        moves = bitboards_of(episodes.masks), bitboards_of(solved.view(np.int8))
        new = Examples(positions_of(episodes.observations), *moves, targets)

        errors, order = self._losses(new, self.tensor(values), progress)
        losses = _priorities(errors, order)
        self._kept.recent.add(new, losses)
        # Exact targets never go stale, so those that the network got wrong are kept for longer.
        exact = (solved == episodes.masks).all(axis=1) | (solved & (targets > 0)).any(axis=1)
        wrong = np.flatnonzero(exact & (order.cpu().numpy() > _MISTAKE))
        self._kept.mistakes.add(new.select(wrong), losses[wrong])

    def _losses(self, examples: Examples, values: Tensor, progress: float) -> tuple[Tensor, Tensor]:
        """For each position, the mean squared error of its values, and its ordering loss."""
        settings, targets = self.settings, examples.targets
        estimates, given = values.detach().cpu().numpy(), ~np.isnan(targets)
        legal, solved = (
            masks_of(moves, targets.shape[1]) != 0 for moves in (examples.legal, examples.solved)
        )
        ranks = move_ranks(estimates, targets, legal, solved)

        tied = np.where(solved, targets == 0, legal & (progress >= _FAVOURITES_FORMED))
        targets = np.where(runners_up(estimates, tied), targets - settings.action_gap, targets)

        errors = (values - self.tensor(targets)).where(self.tensor(given), 0).square()
        order = ordering_losses(values, self.tensor(ranks), self.tensor(legal))
        return errors.sum(1) / self.tensor(given.sum(1)), order

    def training_state(self) -> Arrays:
        return (
            super().training_state()
            | nested("recent", self._kept.recent.state())
            | nested("mistakes", self._kept.mistakes.state())
            | nested("mended", self._mended._asdict())
            | {"transpositions": self._kept.lookahead.table}
        )

    def load_training_state(self, state: Arrays) -> None:
        super().load_training_state(state)
        self._kept.recent.load_state(unnested("recent", state))
        self._kept.mistakes.load_state(unnested("mistakes", state))
        self._mended = Constraints(**unnested("mended", state))
        self._kept.lookahead.table[:] = state["transpositions"]


def _priorities(errors: Tensor, order: Tensor) -> Losses:
    return (order + errors / 2).detach().cpu().numpy()
