"""Tests what every proof assumes: that the player, asked again, makes a move that was followed."""

from itertools import cycle

import numpy as np

from inarow import threads
from inarow.agents.catalog import LEARNERS
from inarow.agents.learners.base import GreedyPlayer
from inarow.agents.players.protocol import BasePlayer
from inarow.evaluation.audit.ledger import Ledger, OutOfCallsError, affordable, asking_again
from inarow.evaluation.audit.merging import mirrored
from inarow.game import batch
from inarow.game.arrays import FORFEIT, Bitboards, Positions
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.playout import moves_or_forfeits
from inarow.game.symmetry import Symmetries
from inarow.inputs import plugins

#: How often a user's code is asked again: one position at a time, and in batches. Were one answer
#: in 1,000 random, even each call's as a whole, over 99.5% of such tests would see it.
SINGLY, IN_BATCHES = 10_000, 20_000
#: The same for inarow's own networks. They draw no random numbers, which leaves only rounding.
BUILT_IN_SINGLY, BUILT_IN_BATCHES = 32, 2000

_BATCH_SIZES = (2, 7, 40, 300, 1500)
# During a walk, a sample of each so many positions is asked again, and kept for the end.
_WATCH_EVERY, _WATCH_SAMPLE, _WATCH_SINGLY = 65_536, 512, 2


class NotDeterministicError(Exception):
    """At `board`, the player changed its move by more than a near-tie."""

    def __init__(self, board: Board) -> None:
        self.board = board


def runs_users_code(player: BasePlayer) -> bool:
    """Whether the player, its learner or its network is a user's own.

    A search does not count, as each of its moves asks its network many times over.
    """
    player = player.player if isinstance(player, Ledger) else player
    if not isinstance(player, GreedyPlayer):
        return not player.plays_best_score
    settings = player.learner.settings
    own_network = str(getattr(settings, "network", "")).startswith(plugins.PREFIX)
    return settings.name not in LEARNERS or own_network


class DeterminismTest:
    """Watches one walk, and asks again for its positions, under `symmetries` as mirror images."""

    def __init__(self, game: Game, player: BasePlayer, symmetries: Symmetries | None) -> None:
        self._game, self._player, self._rng = game, player, np.random.default_rng(0)
        mirrors = () if symmetries is None else symmetries[1:]
        act = asking_again(player)
        self._policies = [act, *(mirrored(act, moved) for moved in mirrors)]
        # Each row is a position's two bitboards, and one of the moves that the walk followed.
        self._kept = [np.empty((0, 3), np.int64)]
        self._recent, self._recent_count = self._kept[:], 0
        self.asked = 0

    def watch(self, positions: Positions, followed: Bitboards) -> None:
        self._recent.append(np.column_stack([positions, followed]))
        self._recent_count += len(positions)
        if self._recent_count >= _WATCH_EVERY:
            recent = np.concatenate(self._recent)
            sample = recent[self._rng.integers(len(recent), size=_WATCH_SAMPLE)]
            with threads.using_threads(1, in_torch=None):  # the others have a whole ply to do
                self._ask(sample[_WATCH_SINGLY:], len(sample))
                self._ask(sample[:_WATCH_SINGLY], 1)
            self._kept.append(recent if len(self._kept) == 1 else sample)  # all the early plies
            self._recent, self._recent_count = [], 0

    def finish(self) -> None:
        """The full test. It covers a small tree whole, and of a large one the first plies."""
        rows = np.concatenate(self._kept + self._recent)
        legal = batch.legal_bitboards(self._game.compiled, rows[:, :2].copy())
        rows = rows[legal != rows[:, 2]]  # where every move was followed, none can surprise
        if not len(rows):
            return
        singly, in_batches = SINGLY, IN_BATCHES
        if not runs_users_code(self._player):
            singly, in_batches = min(BUILT_IN_SINGLY, len(rows)), min(BUILT_IN_BATCHES, len(rows))
        needed = singly + in_batches
        if affordable(self._player, needed, f"the {needed:,} repeated moves of a proof") < needed:
            raise OutOfCallsError
        self._ask(rows[self._rng.permutation(self._chosen(len(rows), in_batches))], *_BATCH_SIZES)
        self._ask(rows[self._chosen(len(rows), singly)], 1)

    def _chosen(self, among: int, count: int) -> Bitboards:
        """Indexes: the first ones, then as many at random. None repeats before all have come."""
        first = min(among, count // 2)
        others = first + self._rng.permutation(among - first)
        return np.resize(np.concatenate([np.arange(first), others]), count)

    def _ask(self, rows: Positions, *batch_sizes: int) -> None:
        sizes, start = cycle(batch_sizes), 0
        while len(some := rows[start : start + next(sizes)]):
            policy = self._policies[self._rng.integers(len(self._policies))]
            rng = self._rng if self._rng.integers(2) else None  # matches pass one, and walks none
            moves = moves_or_forfeits(self._game, policy, some[:, :2].copy(), rng)
            agree = np.where(moves == FORFEIT, some[:, 2] == 0, some[:, 2] & 1 << moves != 0)
            if len(strayed := some[~agree]):
                raise NotDeterministicError(Board.at(self._game, strayed[0, :2]))
            start += len(some)
        self.asked += len(rows)
