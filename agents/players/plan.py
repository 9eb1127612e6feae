"""`plan:RUN`: the solver, on the rules that a learner found."""

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.minimax import PerfectPlayer
from inarow.game.arrays import Actions, Positions


class PlanPlayer(PerfectPlayer):
    """Breaks ties in one fixed order, so that it can be proven like a network."""

    deterministic = True

    def _choose(self, positions: Positions, seeds: NDArray[np.int64]) -> Actions:
        return super()._choose(positions, np.zeros_like(seeds))
