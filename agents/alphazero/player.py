"""Plays a trained AlphaZero network with tree search."""

import copy
from functools import partial

import numpy as np

from inarow.agents.alphazero.learner import AlphaZero
from inarow.agents.alphazero.tree import MAX_SIMULATIONS, search
from inarow.envs.arrays import Actions, Masks, Observations, Scores
from inarow.envs.encoding import positions_of
from inarow.envs.player import best_moves
from inarow.errors import InputError


class SearchPlayer:
    """Plays the most visited move, with no noise; the network's preference breaks ties."""

    deterministic = True
    score_kind = "logit"

    def __init__(self, learner: AlphaZero, simulations: int) -> None:
        if not 1 <= simulations <= MAX_SIMULATIONS:
            raise InputError(f"A search takes from 1 to {MAX_SIMULATIONS:,} simulations.")
        self._learner, self._simulations = learner, simulations
        # A search magnifies the shift in outputs between batch sizes past any tolerance. In double
        # precision that shift is lost when they are rounded to single, so a proof holds.
        network = copy.deepcopy(learner.average).double()
        self._evaluate = partial(learner.evaluate, lambda planes: network(planes.double()))

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        learner, roots = self._learner, positions_of(observations)
        priors, _ = self._evaluate(roots)
        exploration = learner.settings.exploration
        visits = search(learner.game, roots, priors, self._evaluate, self._simulations, exploration)
        return np.log(visits + priors + 1e-30)

    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        return best_moves(self.scores(observations, masks), masks)
