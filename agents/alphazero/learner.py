"""AlphaZero's training: play by tree search, then teach the network what the search found."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from inarow.agents.alphazero.tree import MAX_SIMULATIONS, search
from inarow.agents.learners.episodes import Episodes
from inarow.agents.learners.exploration import softmax_moves
from inarow.agents.learners.neural import Network, NeuralLearner, NeuralSettings, masked_log_softmax
from inarow.envs import batch
from inarow.envs.arrays import Actions, Masks, Observations, Positions, Scores
from inarow.envs.encoding import positions_of
from inarow.envs.game import Game
from inarow.envs.index import MISSING, PositionIndex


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
        self.game = game
        self._searches: list[tuple[Positions, Scores]] = []  # of the round being played

    def evaluate(
        self, network: Network, positions: Positions
    ) -> tuple[Scores, NDArray[np.float32]]:
        """Move probabilities, and values for the side to move."""
        observations, masks = batch.observe(self.game, positions)
        logits, values = self.predict(network, observations, masks)
        logits[masks == 0] = -np.inf
        return _shares(np.exp(logits - logits.max(axis=1, keepdims=True))), np.tanh(values)

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions:
        settings, roots = self.settings, positions_of(observations)
        evaluate = partial(self.evaluate, self.network)
        noise = _shares(masks * rng.gamma(settings.concentration, size=masks.shape))
        priors = (1 - settings.noise) * evaluate(roots)[0] + settings.noise * noise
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

        figures = []
        for moves in self.shuffled_batches(len(episodes), self.settings.epochs, rng):
            logits, values = self.network(planes[moves])
            log_policy = masked_log_softmax(logits, masks[moves])
            policy_loss = -(policies[moves] * log_policy).sum(1).mean()
            value_loss = (values.tanh() - results[moves]).square().mean()
            loss = policy_loss + self.settings.value_weight * value_loss
            self.descend(loss, progress)
            figures.append([part.item() for part in (loss, policy_loss, value_loss)])
        names = "loss", "policy_loss", "value_loss"
        return dict(zip(names, np.mean(figures, axis=0).tolist(), strict=True))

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
        for view in self.game.symmetries:
            numbers = searched.find(positions_of(cells[:, view].reshape(observations.shape)))
            found = np.flatnonzero((numbers != MISSING) & ~policies.any(axis=1))
            policies[np.ix_(found, view)] = totals[numbers[found]]
        return _shares(policies)


def _shares(amounts: NDArray[np.floating]) -> Scores:
    return (amounts / np.maximum(amounts.sum(axis=1, keepdims=True), 1e-30)).astype(np.float32)
