"""The time limit of the players that search a tree."""

import math
from collections.abc import Callable

from inarow.agents.players.protocol import BasePlayer, Search
from inarow.kernels.clock import working_seconds


class TimedPlayer(BasePlayer):
    """It is its own `search`. With no `seconds`, only its simulations limit it."""

    seconds: float | None = None
    depth_reached, guessed = 0, False
    _deadline = math.inf

    @property
    def search(self) -> Search:
        return self

    def stop(self) -> None:
        self._deadline = 0

    def _start_clock(self, moves: int) -> Callable[[], bool] | None:
        """What tells the search for so many moves whether to go on."""
        if self.seconds is None:
            return None
        self._deadline = working_seconds() + moves * self.seconds
        return lambda: working_seconds() < self._deadline
