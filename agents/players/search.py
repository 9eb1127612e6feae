"""`search:N:RUN`: a network with a tree search."""

import numpy as np

from inarow.agents.players.protocol import Assessment, ScoringPlayer, by_cell_or_column
from inarow.agents.players.timed import TimedPlayer
from inarow.agents.search.model import Guide
from inarow.agents.search.policies import Searched, check_simulations, puct_search
from inarow.game.arrays import Masks, Observations, Scores
from inarow.game.moves import best_moves
from inarow.game.rules import RuleSet


class SearchPlayer(ScoringPlayer, TimedPlayer):
    """The most visited move, with no noise. The priors break ties."""

    score_kind = "logit"

    def __init__(self, rules: RuleSet, guide: Guide, simulations: int, thread_safe: bool) -> None:
        check_simulations(simulations)
        self._rules, self._guide, self._simulations = rules, guide, simulations
        self.is_thread_safe = thread_safe

    @by_cell_or_column
    def scores(self, observations: Observations, masks: Masks) -> Scores:
        return _scores_of(self._search(observations, masks))

    def assess(
        self, observations: Observations, masks: Masks, rng: np.random.Generator
    ) -> Assessment:
        found = self._search(observations, masks)
        return Assessment(best_moves(_scores_of(found), masks), found.policies, found.values)

    def _search(self, observations: Observations, masks: Masks) -> Searched:
        asked, go_on = (observations, masks), self._start_clock(len(masks))
        return puct_search(
            self._rules, self._guide, *asked, simulations=self._simulations, go_on=go_on
        )


def _scores_of(found: Searched) -> Scores:
    return np.log(found.policies + 1e-30)
