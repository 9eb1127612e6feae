"""What a Gomocup manager allows our engine, in time, nodes and memory."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from inarow.agents.players.clocked import ClockedPlayer
from inarow.agents.players.protocol import Player, as_player
from inarow.agents.search.lasting import MIN_MEMORY_MB
from inarow.errors import notify

#: A move takes at most this share of the time for a turn, and of what is left of the match.
_SHARE_OF_TURN, _SHARE_OF_MATCH = 0.8, 0.05
_SPARE_SECONDS, _LEAST_SECONDS = 0.03, 0.001
#: What the process takes beside a tree, with a compiled network and its kernels in the cache.
_OTHER_MB = 210


class Allowance:
    """For one player, which never gets more than it came with. `info` is as INFO gave it."""

    def __init__(self, player: Player, info: dict[str, int]) -> None:
        self._player, self._search, self._info = player, as_player(player).search, info
        self._own_seconds = (self._search and self._search.seconds) or math.inf
        if isinstance(player, ClockedPlayer):
            self._own_simulations, self._own_mb = player.simulations, player.tree.memory_mb
        self.begin_game()

    def begin_game(self) -> None:
        self._time_left = math.inf  # of the match, in milliseconds

    @contextmanager
    def turn(self) -> Iterator[float]:
        """Puts the limits on the player, and gives its seconds."""
        started = time.monotonic()
        self._update_time_left()
        allowed = min(
            _SHARE_OF_TURN * self._info["timeout_turn"], _SHARE_OF_MATCH * self._time_left
        )
        seconds = min(allowed / 1000 - _SPARE_SECONDS, self._own_seconds)
        self.give(seconds)
        if isinstance(self._player, ClockedPlayer):
            self._limit_tree(self._player)
        yield seconds
        self._time_left -= 1000 * (time.monotonic() - started)  # for a manager that does not say

    def give_least(self) -> None:
        """Until the next turn, for a move that comes before the manager has named its limits."""
        self.give(0)
        if isinstance(self._player, ClockedPlayer):
            self._player.tree.resize(MIN_MEMORY_MB)

    def give(self, seconds: float) -> None:
        if self._search:
            self._search.seconds = max(seconds, _LEAST_SECONDS)

    def _update_time_left(self) -> None:
        """A manager may give either key without the other, before START or after it."""
        whole, told = self._info.get("timeout_match"), self._info.pop("time_left", None)
        if whole == 0:  # the match has no limit
            self._time_left = math.inf
        elif told is not None:
            self._time_left = told
        elif whole is not None:
            self._time_left = min(self._time_left, whole)

    def _limit_tree(self, player: ClockedPlayer) -> None:
        player.simulations = int(min(self._limit("max_node"), self._own_simulations))
        room = self._limit("max_memory") / 1e6 - _OTHER_MB
        if (memory_mb := min(max(room, MIN_MEMORY_MB), self._own_mb)) != player.tree.memory_mb:
            player.tree.resize(memory_mb)
        if room < MIN_MEMORY_MB:
            notify(f"inarow needs {_OTHER_MB + MIN_MEMORY_MB} MB, which is over max_memory.")

    def _limit(self, key: str) -> float:
        given = self._info.get(key, 0)
        return given if given > 0 else math.inf
