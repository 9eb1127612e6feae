"""Gumbel AlphaZero (Danihelka and others, 2022), on the rules that the learner found.

A few simulations a move are enough to improve its policy. It departs in that its search also reads
forcing moves, and in that a position's value is taught a lambda-return of the searches' values.
"""

from functools import cached_property
from typing import TypeGuard

import numpy as np

from inarow.agents.episodes import Episodes
from inarow.agents.learners.gumbel.settings import GumbelSettings
from inarow.agents.learners.neural.learner import Values
from inarow.agents.learners.neural.policy_value import LOSSES, PolicyValueLearner
from inarow.agents.named_arrays import Arrays, nested, unnested
from inarow.agents.networks.layers import Network
from inarow.agents.networks.patterns import bridge
from inarow.agents.networks.patterns.network import PatternNet
from inarow.agents.notes import Explored
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.agents.search.model import Guide
from inarow.agents.search.policies import gumbel_search
from inarow.game.arrays import Actions, Masks, Model, Observations, Scores
from inarow.game.encoding import bitboards_of, grids, masks_of, positions_of
from inarow.game.moves import random_legal_moves

#: The compiled network gains nothing by a batch, but Python takes as long for one game as for all.
_GAMES_PER_COMPILED_SHARD = 8


class Gumbel(PolicyValueLearner[GumbelSettings]):
    settings_class = GumbelSettings
    knowledge = ("planning",)
    finds_rules = True
    found_rules: FoundRules
    _only_for_learning = (*PolicyValueLearner._only_for_learning, "_memory", "_guide")

    def __init__(self, shape: tuple[int, int], settings: GumbelSettings, seed: int) -> None:
        super().__init__(shape, settings, seed)
        self._memory: Arrays = {}

    def _games_worth_a_shard(self) -> int:
        compiled = self._compiles(self.network)
        return _GAMES_PER_COMPILED_SHARD if compiled else super()._games_worth_a_shard()

    def search_model(self) -> Guide:
        if self._compiles(self.average):
            model: Model = bridge.compiled(self.average, "search")
        else:
            model = super().search_model().model
        return self.settings.guide_for_play(model, self.found_rules)

    @cached_property
    def _guide(self) -> Guide:
        """For training, with the weights and the rules of this round."""
        if self._compiles(self.network):
            return self.settings.guide_for_training(bridge.compiled(self.network, "search"))
        return self.settings.guide_for_training(self.evaluate)

    def predict(
        self, network: Network, observations: Observations, masks: Masks
    ) -> tuple[Scores, Values]:
        if self._compiles(network):
            return bridge.compiled(network).outputs(positions_of(observations))
        return super().predict(network, observations, masks)

    def _compiles(self, network: Network) -> TypeGuard[PatternNet]:
        return bridge.compiles(network)

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions | Explored:
        if not self.found_rules.patterns:  # there is nothing to search yet
            return random_legal_moves(masks, rng)
        found = gumbel_search(
            self.found_rules,
            self._guide,
            observations,
            masks,
            simulations=self.settings.simulations,
            rng=rng,
            considered=self.settings.considered,
            value_scale=self.settings.value_scale,
        )
        return Explored(found.moves, {"policy": found.policies}, {"value": found.values})

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        vars(self).pop("_guide", None)
        if not episodes.notes:
            return {}
        settings, added = self.settings, self._remember(episodes)
        memory, losses = self._memory, []
        for _ in range(max(1, round(settings.epochs * added / settings.batch_size))):
            drawn = rng.integers(len(memory["values"]), size=settings.batch_size)
            batch = (
                grids(memory["positions"][drawn], *self.shape),
                masks_of(memory["legal"][drawn], episodes.masks.shape[1]),
                memory["policies"][drawn].astype(np.float32),
                memory["values"][drawn],
            )
            losses.append(self.train_on(batch, progress, rng))
        return dict(zip(LOSSES, np.mean(losses, axis=0).tolist(), strict=True))

    def _remember(self, episodes: Episodes) -> int:
        """Keep the positions that were searched, and return how many they are."""
        searched, latest = episodes.own, slice(-self.settings.position_memory, None)
        values = np.where(searched, episodes.notes["value"], np.float32(np.nan))
        new: Arrays = {
            "positions": positions_of(episodes.observations),
            "legal": bitboards_of(episodes.masks),
            "policies": episodes.notes["policy"].astype(np.float16),
            "values": _lambda_returns(episodes, values, self.settings.trace),
        }
        self._memory = {
            name: np.concatenate([self._memory.get(name, array[:0]), array[searched]])[latest]
            for name, array in new.items()
        }
        return int(searched.sum())

    def training_state(self) -> Arrays:
        return super().training_state() | nested("memory", self._memory)

    def load_training_state(self, state: Arrays) -> None:
        super().load_training_state(state)
        self._memory = unnested("memory", state)


def _lambda_returns(episodes: Episodes, values: Values, trace: float) -> Values:
    """A value that is proven stands, and one that is NaN is left to what followed."""
    returns = np.empty_like(values)
    last_moves = dict(zip(episodes.ends, episodes.results, strict=True))
    trusts = np.select([np.isnan(values), abs(values) == 1], [0, 1], 1 - trace).tolist()
    known, earned = np.nan_to_num(values).tolist(), 0.0
    for move in reversed(range(len(values))):
        earned = float(last_moves.get(move + 1, -earned))
        returns[move] = earned = earned + trusts[move] * (known[move] - earned)
    return returns
