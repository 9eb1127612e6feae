"""`search:N:RUN`: a network with a tree search."""

import math
import time

import numpy as np

from inarow.agents.players import protocol
from inarow.agents.players.protocol import ScoringPlayer, by_cell_or_column
from inarow.agents.search.policies import Search, check_simulations, puct
from inarow.game.arrays import Masks, Observations, Scores
from inarow.game.encoding import positions_of


class SearchPlayer(ScoringPlayer):
    """The most visited move, with no noise. The priors break ties. It is its own `search`."""

    score_kind = "logit"
    seconds: float | None = None
    depth_reached, guessed = 0, False

    def __init__(self, how: Search) -> None:
        check_simulations(how.simulations)
        self._how, self._deadline = how, math.inf

    @property
    def search(self) -> protocol.Search:
        return self

    def stop(self) -> None:
        self._deadline = 0

    @by_cell_or_column
    def scores(self, observations: Observations, masks: Masks) -> Scores:
        self._deadline = time.monotonic() + len(masks) * (self.seconds or 0)
        go_on = None if self.seconds is None else lambda: time.monotonic() < self._deadline
        visits, priors = puct(self._how, positions_of(observations), go_on=go_on)
        return np.log(visits + priors + 1e-30)
