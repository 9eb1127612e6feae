"""`search:N:RUN`: a network with a tree search."""

import numpy as np

from inarow.agents.players.protocol import Assessment, ScoringPlayer, by_cell_or_column
from inarow.agents.players.timed import TimedPlayer
from inarow.agents.search.policies import Search, check_simulations, puct
from inarow.agents.search.running import Searched
from inarow.game.arrays import Masks, Observations, Scores
from inarow.game.encoding import positions_of
from inarow.game.moves import best_moves


class SearchPlayer(ScoringPlayer, TimedPlayer):
    """The most visited move, with no noise. The priors break ties."""

    score_kind = "logit"

    def __init__(self, how: Search) -> None:
        check_simulations(how.simulations)
        self._how = how

    @by_cell_or_column
    def scores(self, observations: Observations, masks: Masks) -> Scores:
        return _scores_of(self._search(observations))

    def assess(
        self, observations: Observations, masks: Masks, rng: np.random.Generator
    ) -> Assessment:
        found = self._search(observations)
        return Assessment(best_moves(_scores_of(found), masks), found.policies, found.values)

    def _search(self, observations: Observations) -> Searched:
        go_on = self._start_clock(len(observations))
        return puct(self._how, positions_of(observations), go_on=go_on)


def _scores_of(found: Searched) -> Scores:
    return np.log(found.visits + found.priors + 1e-30)
