"""AlphaZero (Silver and others, 2018): play by tree search, and teach the network what it found.

This is the one learner that is given the rules. It departs in training on the latest round only,
with no replay buffer, and in keeping one temperature for the whole game.
"""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from inarow.agents.episodes import Episodes
from inarow.agents.learners.exploration import softmax, softmax_moves
from inarow.agents.learners.neural.learner import NeuralLearner, Values, masked_log_softmax
from inarow.agents.learners.neural.settings import NeuralSettings
from inarow.agents.players.tree_search import MAX_SIMULATIONS, search
from inarow.game.arrays import Actions, Masks, Observations, Positions, Scores
from inarow.game.definition import Game
from inarow.game.encoding import positions_of
from inarow.game.index import MISSING, PositionIndex


class AlphaZeroSettings(NeuralSettings):
    #: Simulations for each move in training.
    simulations: int = Field(32, ge=1, le=MAX_SIMULATIONS)
    #: PUCT's constant: how much the search trusts the network's move probabilities.
    exploration: float = Field(1.5, ge=0, le=100)
    #: The share of Dirichlet noise in the probabilities at the root, and its concentration.
    noise: float = Field(0.25, ge=0, le=1)
    concentration: float = Field(1.0, ge=0.01, le=100)
    #: Moves are drawn in proportion to `visits ** (1 / temperature)`.
    temperature: float = Field(0.5, ge=0, le=100)
    #: Passes over each round.
    epochs: int = Field(2, ge=1, le=100)
    value_weight: float = Field(1.0, ge=0)


class AlphaZero(NeuralLearner[AlphaZeroSettings]):
    """Its `scores` are the bare network's. `SearchPlayer` plays it with search."""

    settings_class = AlphaZeroSettings
    knowledge = ("simulator",)
    score_kind = "logit"

    def __init__(self, game: Game, settings: AlphaZeroSettings, seed: int) -> None:
        super().__init__(game.shape, settings, seed)
        self.game, self.puct_constant = game, settings.exploration
        self._views = np.arange(game.cells)[None]  # no mirror images, unless the config allows them
        self._searches: list[tuple[Positions, Scores]] = []  # of the round being played

    def use_symmetries(self, symmetries: NDArray[np.int64]) -> None:
        super().use_symmetries(symmetries)
        self._views = symmetries

    def priors_and_values(
        self, cell_scores: Scores, grid_scores: Values, masks: Masks
    ) -> tuple[Scores, Values]:
        return softmax(cell_scores, masks), np.tanh(grid_scores)

    def _evaluate(self, observations: Observations, masks: Masks) -> tuple[Scores, Values]:
        return self.priors_and_values(*self.predict(self.network, observations, masks), masks)

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions:
        settings, roots = self.settings, positions_of(observations)
        evaluate = self._evaluate
        noise = _shares(masks * rng.gamma(settings.concentration, size=masks.shape))
        priors = (1 - settings.noise) * evaluate(observations, masks)[0] + settings.noise * noise
        visits = search(
            self.game, roots, priors, evaluate, settings.simulations, settings.exploration
        )
        self._searches.append((roots, visits))
        return softmax_moves(np.log(visits + 1e-9), masks, settings.temperature, rng)

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        planes, masks = (
            self.planes(episodes.observations, episodes.masks),
            self.tensor(episodes.masks),
        )
        policies = self.tensor(self._search_policies(episodes.observations))
        results = self.tensor(episodes.returns())
        self._searches.clear()

        metrics = []
        for moves in self.shuffled_batches(len(episodes), self.settings.epochs, rng):
            logits, values = self.training_outputs(planes[moves], rng)
            log_policy = masked_log_softmax(logits, masks[moves])
            policy_loss = -(policies[moves] * log_policy).sum(1).mean()
            value_loss = (values.tanh() - results[moves]).square().mean()
            loss = policy_loss + self.settings.value_weight * value_loss
            self.descend(loss, progress)
            metrics.append([part.item() for part in (loss, policy_loss, value_loss)])
        names = "loss", "policy_loss", "value_loss"
        return dict(zip(names, np.mean(metrics, axis=0).tolist(), strict=True))

    def _search_policies(self, observations: Observations) -> Scores:
        """Each move's share of this round's visits in that position.

        Under `symmetry` a game comes back turned or mirrored, so a position that was not searched
        takes the visits of an image that was. With none, it has all zeros and teaches no policy.
        """
        searched = PositionIndex()
        totals = np.zeros((sum(len(roots) for roots, _ in self._searches), self.game.cells))
        for roots, visits in self._searches:
            np.add.at(totals, searched.add(roots), visits)
        cells = observations.reshape(len(observations), -1, 2)
        policies = np.zeros(cells.shape[:2])
        for view in self._views:
            numbers = searched.find(positions_of(cells[:, view].reshape(observations.shape)))
            found = np.flatnonzero((numbers != MISSING) & ~policies.any(axis=1))
            policies[np.ix_(found, view)] = totals[numbers[found]]
        return _shares(policies)


def _shares(amounts: NDArray[np.floating]) -> Scores:
    return (amounts / np.maximum(amounts.sum(axis=1, keepdims=True), 1e-30)).astype(np.float32)
