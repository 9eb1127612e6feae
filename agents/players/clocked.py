"""`search:seconds=S:RUN`: a network with a search that remembers, as an engine's does."""

import numpy as np

from inarow.agents.players.interactive import check_seconds
from inarow.agents.players.protocol import Assessment, by_cell_or_column
from inarow.agents.players.timed import TimedPlayer
from inarow.agents.search.lasting import LastingSearch, Thought
from inarow.agents.search.model import Guide
from inarow.errors import check_range
from inarow.game.arrays import Actions, Masks, Observations
from inarow.game.rules import RuleSet

MAX_SIMULATIONS = 10**9


class ClockedPlayer(TimedPlayer):
    """Its move depends on the clock and on its earlier searches, so no audit can prove it."""

    answers_singly = ignores_rng = True
    thought: Thought | None = None  #: the latest

    def __init__(
        self,
        rules: RuleSet,
        guide: Guide,
        seconds: float | None = None,
        simulations: int = MAX_SIMULATIONS,
        threads: int = 1,
        memory_mb: float = 512,
    ) -> None:
        if seconds is not None:
            check_seconds(seconds)
        check_range("A search's simulations", simulations, 1, MAX_SIMULATIONS)
        self.seconds, self.simulations = seconds, simulations
        self.tree = LastingSearch(rules, guide, threads, memory_mb)

    @by_cell_or_column
    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        return self.assess(observations, masks, rng).moves

    def assess(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None
    ) -> Assessment:
        count = len(masks)
        found = Assessment(
            np.empty(count, np.int64), np.empty(np.shape(masks)), np.empty(count, np.float32)
        )
        for index in range(count):
            one, go_on = slice(index, index + 1), self._start_clock(1)
            self.thought = self.tree.think(observations[one], masks[one], self.simulations, go_on)
            found.moves[one], found.policies[one], found.values[one], _ = self.thought.found
        return found
