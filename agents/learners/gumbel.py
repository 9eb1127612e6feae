"""Gumbel AlphaZero (Danihelka and others, 2022), on the rules that the learner found.

A few simulations a move are enough to improve its policy. It departs in that its search also reads
forcing moves, and in that a position's value is taught a lambda-return of the searches' values.
"""

from typing import Any, TypeGuard

import numpy as np
from pydantic import Field

from inarow.agents.episodes import Episodes
from inarow.agents.learners.neural.learner import Values
from inarow.agents.learners.neural.policy_value import (
    LOSSES,
    PolicyValueLearner,
    PolicyValueSettings,
)
from inarow.agents.named_arrays import Arrays, nested, unnested
from inarow.agents.networks.layers import Network
from inarow.agents.networks.patterns import bridge
from inarow.agents.networks.patterns.network import PatternNet
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.agents.search.policies import Search, gumbel
from inarow.game.arrays import Actions, Masks, Observations
from inarow.game.encoding import bitboards_of, grids, masks_of, positions_of
from inarow.game.moves import random_legal_moves

#: A player's search is far longer than those of training, and gains by trying more moves.
_PLAYERS_OPTIONS, _PLAYERS_EXPLORATION_FACTOR = {"pessimism": 0.1, "caution": 0.6}, 1.5


class GumbelSettings(PolicyValueSettings):
    #: The moves at the root among which the simulations are shared.
    considered: int = Field(8, ge=2, le=256)
    #: A move that the search values higher by 1 gains this much in its logit.
    value_scale: float = Field(20.0, gt=0, le=100)
    #: Of the network's move probabilities in a search. Above 1, it keeps the policy from narrowing.
    temperature: float = Field(1.25, ge=0.1, le=100)
    #: Nodes for the search of forcing moves in each new position.
    forcing_nodes: int = Field(60, ge=1, le=1_000_000)
    #: The lambda of its returns: 0 trusts a position's own search, 1 trusts how the game went on.
    trace: float = Field(0.7, ge=0, le=1)
    #: Batches are drawn from this many of the latest positions.
    position_memory: int = Field(4000, ge=1, le=1_000_000)

    @property
    def finds_rules(self) -> bool:
        return True


class Gumbel(PolicyValueLearner[GumbelSettings]):
    settings_class = GumbelSettings
    knowledge = ("planning",)
    found_rules: FoundRules

    def __init__(self, shape: tuple[int, int], settings: GumbelSettings, seed: int) -> None:
        super().__init__(shape, settings, seed)
        self._memory: Arrays = {}
        self._search: Search | None = None  # with the weights and the rules of this round

    @property
    def search_options(self) -> dict[str, Any]:
        return self.settings.model_dump(include={"forcing_nodes", "temperature"}) | _PLAYERS_OPTIONS

    def search_model(self) -> tuple[Any, float]:
        network = self.average
        model = bridge.compiled(network) if self._compiles(network) else super().search_model()[0]
        return model, _PLAYERS_EXPLORATION_FACTOR * self.puct_constant

    def _compiles(self, network: Network) -> TypeGuard[PatternNet]:
        return bridge.compiles(network)

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions:
        if not self.found_rules.patterns:  # there is nothing to search yet
            return random_legal_moves(masks, rng)
        settings, roots = self.settings, positions_of(observations)
        if not self._search:
            network, effort = self.network, (settings.simulations, settings.exploration)
            model = bridge.compiled(network) if self._compiles(network) else self.evaluate
            options = settings.forcing_nodes, settings.temperature
            self._search = Search(self.found_rules.compiled, model, *effort, *options)
        moves, *taught = gumbel(self._search, roots, settings.considered, settings.value_scale, rng)
        self.note_search(roots, *taught)
        # Where its rules are wrong about what is legal, the mask decides.
        return np.where(masks[np.arange(len(moves)), moves], moves, masks.argmax(axis=1))

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        settings, self._search = self.settings, None
        if not (added := self._remember(episodes)):
            return {}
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
        policies, values = self.take_searches(episodes.observations)
        new: Arrays = {
            "positions": positions_of(episodes.observations),
            "legal": bitboards_of(episodes.masks),
            "policies": policies.astype(np.float16),
            "values": _lambda_returns(episodes, values, self.settings.trace),
        }
        searched, latest = policies.any(axis=1), slice(-self.settings.position_memory, None)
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
