"""AlphaZero (Silver and others, 2018): play by tree search, and teach the network what it found.

This is the one learner that is given the rules. It departs in training on the latest round only,
with no replay buffer, and in keeping one temperature for the whole game.
"""

import numpy as np
from pydantic import Field

from inarow.agents.episodes import Episodes
from inarow.agents.learners.exploration import softmax_moves
from inarow.agents.learners.neural.policy_value import LOSSES, PolicyValueLearner, shares
from inarow.agents.learners.neural.settings import PolicyValueSettings
from inarow.agents.notes import Explored
from inarow.agents.search.model import Guide
from inarow.agents.search.policies import puct_search
from inarow.game.arrays import Masks, Observations
from inarow.game.definition import Game


class AlphaZeroSettings(PolicyValueSettings):
    #: The share of Dirichlet noise in the probabilities at the root, and its concentration.
    noise: float = Field(0.25, ge=0, le=1)
    concentration: float = Field(1.0, ge=0.01, le=100)
    #: Moves are drawn in proportion to `visits ** (1 / temperature)`.
    temperature: float = Field(0.5, ge=0, le=100)


class AlphaZero(PolicyValueLearner[AlphaZeroSettings]):
    settings_class = AlphaZeroSettings
    knowledge = ("simulator",)

    def __init__(self, game: Game, settings: AlphaZeroSettings, seed: int) -> None:
        super().__init__(game.shape, settings, seed)
        self.game = game

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Explored:
        settings = self.settings
        visits = puct_search(
            self.game,
            Guide(self.evaluate, settings.exploration),
            observations,
            masks,
            simulations=settings.simulations,
            noise=shares(masks * rng.gamma(settings.concentration, size=masks.shape)),
            noise_share=settings.noise,
        ).visits
        moves = softmax_moves(np.log(visits + 1e-9), masks, settings.temperature, rng)
        return Explored(moves, by_cell={"policy": shares(visits)})

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        observations, masks, results = episodes.observations, episodes.masks, episodes.returns()
        policies = episodes.notes.get("policy", np.zeros(masks.shape, np.float32))
        losses = []
        for indices in self.shuffled_batches(len(episodes), self.settings.epochs, rng):
            some = indices.cpu().numpy()
            batch = observations[some], masks[some], policies[some], results[some]
            losses.append(self.train_on(batch, progress, rng))
        return dict(zip(LOSSES, np.mean(losses, axis=0).tolist(), strict=True))
