"""Plays a network with tree search."""

import numpy as np

from inarow.agents.learners.base import Model
from inarow.agents.players.protocol import ScoringPlayer
from inarow.agents.players.tree_search import check_simulations, search
from inarow.game.arrays import Masks, Observations, Scores
from inarow.game.definition import Game
from inarow.game.encoding import positions_of


class SearchPlayer(ScoringPlayer):
    """Plays the most visited move, with no noise; the network's preference breaks ties."""

    score_kind = "logit"

    def __init__(self, game: Game, model: Model, exploration: float, simulations: int) -> None:
        check_simulations(simulations)
        self._game, self._model, self._effort = game, model, (simulations, exploration)

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        priors, _ = self._model(observations, masks)
        visits = search(self._game, positions_of(observations), priors, self._model, *self._effort)
        return np.log(visits + priors + 1e-30)
