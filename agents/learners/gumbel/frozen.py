"""A trained `gumbel` whose network is compiled, without torch's seconds and hundreds of MB."""

import numpy as np
from numpy.typing import NDArray

from inarow.agents.episodes import Episodes
from inarow.agents.learners.base import Learner
from inarow.agents.learners.gumbel.settings import GumbelSettings
from inarow.agents.named_arrays import Arrays
from inarow.agents.networks.patterns.compiled import CompiledModel
from inarow.agents.networks.patterns.weights import WIDTHS, as_weights, packed, shapes_for
from inarow.agents.rule_finding.found_rules import FoundRules, holds_plain_rules
from inarow.agents.search.model import Guide
from inarow.game.arrays import Actions, Masks, Observations, Scores
from inarow.game.encoding import positions_of
from inarow.game.moves import best_moves


def can_be_frozen(settings: GumbelSettings, weights: Arrays) -> bool:
    has_kernel = settings.network == "patterns" and settings.nearby and settings.hidden[0] in WIDTHS
    return has_kernel and holds_plain_rules(weights)


class FrozenGumbel(Learner[GumbelSettings]):
    """It plays as `Gumbel` does, and learns nothing more."""

    knowledge, score_kind, finds_rules, is_thread_safe = ("planning",), "logit", True, True
    found_rules: FoundRules

    def weights(self) -> Arrays:
        return self._named

    def load_weights(self, weights: Arrays) -> None:
        width, layers = self.settings.hidden[0], len(self.settings.hidden)
        parts = packed(weights, layers, np.stack)
        has_more_layers = any(name.startswith(f"body.{layers}.") for name in weights)
        if has_more_layers or [part.shape for part in parts] != shapes_for(width, layers):
            raise ValueError("The weights do not fit.")  # and the kernels check no bounds
        self._named, self._weights = weights, as_weights(parts)

    def warm_start(self, weights: Arrays, shape: tuple[int, int]) -> None:
        self.load_weights(weights)

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        return self._outputs(observations)[0]

    def position_values(self, observations: Observations, masks: Masks) -> NDArray[np.float32]:
        return np.tanh(self._outputs(observations)[1])

    def search_model(self) -> Guide:
        model = CompiledModel(self._weights, self.found_rules, self.settings.min_marks, "search")
        return self.settings.guide_for_play(model, self.found_rules)

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions:
        return best_moves(self.scores(observations, masks), masks)

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        return {}

    def _outputs(self, observations: Observations) -> tuple[Scores, Scores]:
        model = CompiledModel(self._weights, self.found_rules, self.settings.min_marks, "scores")
        return model.outputs(positions_of(observations))
