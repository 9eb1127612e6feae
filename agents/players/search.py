"""`search:N:RUN`: a network with a tree search."""

import numpy as np

from inarow.agents.players.protocol import ScoringPlayer, by_cell_or_column
from inarow.agents.players.timed import TimedPlayer
from inarow.agents.search.policies import Search, check_simulations, puct
from inarow.game.arrays import Masks, Observations, Scores
from inarow.game.encoding import positions_of


class SearchPlayer(ScoringPlayer, TimedPlayer):
    """The most visited move, with no noise. The priors break ties."""

    score_kind = "logit"

    def __init__(self, how: Search) -> None:
        check_simulations(how.simulations)
        self._how = how

    @by_cell_or_column
    def scores(self, observations: Observations, masks: Masks) -> Scores:
        go_on = self._start_clock(len(masks))
        visits, priors = puct(self._how, positions_of(observations), go_on=go_on)
        return np.log(visits + priors + 1e-30)
