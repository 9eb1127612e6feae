"""Gives a learner the rules that explain the games which it is shown."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.agents.episodes import Episodes
from inarow.agents.learners.base import Learner, Review
from inarow.agents.named_arrays import Arrays, nested, unnested
from inarow.agents.notes import Explored
from inarow.agents.rule_finding.finder import RuleFinder
from inarow.agents.rule_finding.found_rules import FoundRules, holds_rules, without_rules
from inarow.agents.search.model import Guide
from inarow.game.arrays import Actions, Masks, Observations, Scores
from inarow.game.tree.equivalence import Equivalence


class RuleFindingLearner(Learner[Any]):
    """Revises the rules by each game that `inner` is shown, and keeps them with its weights."""

    finds_rules = True
    found_rules: FoundRules

    def __init__(self, inner: Learner[Any]) -> None:
        self.inner, self.shape, self.settings = inner, inner.shape, inner.settings
        self.knowledge, self.score_kind = ("rule-family", *inner.knowledge), inner.score_kind
        self._finder = RuleFinder(self.shape)
        self._use(FoundRules(*self.shape))

    def __getstate__(self) -> dict[str, Any]:
        """A copy is for playing, so it needs no evidence."""
        return {name: value for name, value in vars(self).items() if name != "_finder"}

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        self._finder.study(episodes)
        if (rules := self._finder.rules) != self.found_rules:
            self._use(rules)
        return self.inner.learn(episodes, progress, rng)

    def warm_start(self, weights: Arrays, shape: tuple[int, int]) -> None:
        """The earlier rules are only a first guess, as they may not hold in this game."""
        self.inner.warm_start(without_rules(weights), shape)
        if holds_rules(weights):
            earlier = FoundRules.among(weights, shape)
            self._finder.guess(earlier.patterns, columns=shape[1])
            self._use(replace(self._finder.rules, misere=earlier.misere, gravity=earlier.gravity))

    def weights(self) -> Arrays:
        return self.inner.weights() | self.found_rules.arrays()

    def load_weights(self, weights: Arrays) -> None:
        self.inner.load_weights(without_rules(weights))
        self._use(FoundRules.among(weights, self.shape))

    def training_state(self) -> Arrays:
        return self.inner.training_state() | nested("finder", self._finder.state())

    def load_training_state(self, state: Arrays) -> None:
        self.inner.load_training_state(state)
        self._finder.load_state(unnested("finder", state))

    def _use(self, rules: FoundRules) -> None:
        self.found_rules = self.inner.found_rules = rules
        self.inner.use_rules(rules)

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        return self.inner.scores(observations, masks)

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions | Explored:
        return self.inner.explore(observations, masks, progress, rng)

    def review(self, rng: np.random.Generator) -> Review | None:
        return self.inner.review(rng)

    def use_symmetries(self, symmetries: NDArray[np.int64]) -> None:
        self.inner.use_symmetries(symmetries)

    def position_values(self, observations: Observations, masks: Masks) -> NDArray[np.float32]:
        return self.inner.position_values(observations, masks)

    @property
    def games_per_shard(self) -> int | None:  # type: ignore[override]
        return self.inner.games_per_shard

    @property
    def is_thread_safe(self) -> bool:
        return self.inner.is_thread_safe

    def search_model(self) -> Guide:
        return self.inner.search_model()

    @property
    def symmetries_by_construction(self) -> NDArray[np.int64] | None:
        return equivalence.symmetries if (equivalence := self.equivalence) else None

    @property
    def equivalence(self) -> Equivalence | None:
        return self.inner.equivalence
