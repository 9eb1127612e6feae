"""Follows a deterministic player through every reply of its opponent, one ply at a time.

Each ply is one set of distinct positions, so transpositions merge and the player is asked in large
batches. Only the newest ply keeps its positions; older ones keep four bytes each, a link to the
parent, from which lines are read backwards.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inarow.envs import batch
from inarow.envs.arrays import SEATS, WIN, Positions, Seat
from inarow.envs.bits import MAX_CELLS
from inarow.envs.game import Game
from inarow.envs.index import PositionIndex
from inarow.envs.player import Player
from inarow.evaluation.defaults import BUDGET, TOLERANCE
from inarow.evaluation.expansion import MAX_LINKED, Links, expand, followed_moves
from inarow.evaluation.matches import NO_MOVE

_BATCH = 2048
_MAX_PLY_SIZE = MAX_LINKED - _BATCH * MAX_CELLS

#: Called after each batch with the ply and the number of positions scored so far.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Walk:
    """What a walk found. It is a proof if it is `complete` and has no `failures`."""

    complete: bool  #: whether it followed every line to its end
    plies: int  #: it found a failure of up to this many moves if there is one
    positions: int  #: how many the player scored
    failures: int  #: distinct end positions short of the goal
    worst: int | None  #: the player's worst result among them
    #: (lines, cells): the actions from the empty board to failures, padded with NO_MOVE, shortest
    #: first. A sample always holds one of the shortest.
    lines: NDArray[np.int64]


def walk(
    game: Game,
    player: Player,
    seat: Seat,
    goal: int,
    *,
    tolerance: float = TOLERANCE,
    budget: int = BUDGET,
    stop_at_failure: bool = False,
    max_lines: int = 64,
    width: int | None = None,
    rng: np.random.Generator | None = None,
    progress: Progress | None = None,
) -> Walk:
    """Find the ways in which `player`, in `seat`, can get less than `goal` (WIN or TIE).

    Args:
        tolerance: Also follow every move that the player scores within this of its best. With 0,
            follow only the move that it plays.
        budget: The most positions to score. A ply that would not fit is not begun.
        stop_at_failure: Stop after the first ply that has a failure.
        max_lines: If there are more failures, return the lines to a random sample of them.
        width: Keep a random sample of at most this many positions from each ply.
        rng: Draws both samples; by default it is seeded with 0.
    """
    rng = rng or np.random.default_rng(0)
    walker = _Walker(game, player, seat, goal, tolerance, progress)
    whole, plies = True, 0
    while len(walker.positions) and not (stop_at_failure and walker.worst is not None):
        room = budget - walker.scored
        if walker.players_turn and len(walker.positions) > room:
            break
        too_many = _MAX_PLY_SIZE if walker.players_turn or width else min(room, _MAX_PLY_SIZE)
        fits = walker.advance(too_many)
        plies += whole
        if not fits:
            whole = False
            break
        if width and len(walker.positions) > width:
            walker.keep(rng.choice(len(walker.positions), width, replace=False))
            whole = False
    return Walk(
        complete=whole and not len(walker.positions),
        plies=plies,
        positions=walker.scored,
        failures=sum(map(len, walker.failed)),
        worst=walker.worst,
        lines=walker.lines(max_lines, rng),
    )


class _Ply:
    """Distinct positions, each with the first link that reached it."""

    def __init__(self) -> None:
        self.index = PositionIndex()
        self._links = [np.empty(0, np.uint32)]

    def add(self, positions: Positions, links: Links) -> None:
        if len(positions):
            known = len(self.index)
            numbers = self.index.add(positions)
            highest_before = np.maximum.accumulate(np.concatenate([[known - 1], numbers[:-1]]))
            self._links.append(links[numbers > highest_before])

    @property
    def links(self) -> Links:
        return np.concatenate(self._links)


class _Walker:
    def __init__(
        self,
        game: Game,
        player: Player,
        seat: Seat,
        goal: int,
        tolerance: float,
        progress: Progress | None,
    ) -> None:
        self._game, self._player, self._seat, self._goal = game, player, seat, goal
        self._tolerance, self._progress = float(tolerance), progress
        self.positions = batch.empty_positions(1)
        self.scored = 0
        self._worst = WIN
        self.links: list[Links] = []  # [p]: to the open positions after move p
        self.failed: list[Links] = []  # [p]: to the failures after move p

    @property
    def worst(self) -> int | None:
        return None if self._worst == WIN else self._worst

    @property
    def players_turn(self) -> bool:
        return SEATS[len(self.links) % 2] == self._seat

    def advance(self, too_many: int) -> bool:
        """Move on one ply. Past `too_many` positions, drop them, and return False.

        The rest of such a ply is still searched for a failure, which would be among the shortest.
        """
        following, failed, fits = _Ply(), _Ply(), True
        for start in range(0, len(self.positions), _BATCH):
            parents = self.positions[start : start + _BATCH]
            children, links, open_end, failed_start, worst = expand(
                self._game.rules,
                parents,
                self._moves(parents),
                start,
                self.players_turn,
                self._goal,
            )
            failed.add(children[failed_start:], links[failed_start:])
            self._worst = min(self._worst, worst)
            if fits:
                following.add(children[:open_end], links[:open_end])
            if len(following.index) > too_many:
                following, fits = _Ply(), False
            if self._progress:
                self._progress(len(self.links), self.scored)
            if not fits and self.worst is not None:
                break
        self.positions = following.index.positions
        self.links.append(following.links)
        self.failed.append(failed.links)
        return fits

    def keep(self, numbers: NDArray[np.int64]) -> None:
        self.positions, self.links[-1] = self.positions[numbers], self.links[-1][numbers]

    def lines(self, limit: int, rng: np.random.Generator) -> NDArray[np.int64]:
        sizes = [len(links) for links in self.failed]
        total = sum(sizes)
        if not (total and limit):
            return np.empty((0, self._game.cells), np.int64)
        others = 1 + rng.choice(total - 1, min(limit, total) - 1, replace=False)
        chosen = np.concatenate([[0], np.sort(others)])
        last_ply = np.searchsorted(np.cumsum(sizes), chosen, side="right")
        links = np.concatenate(self.failed)[chosen]
        lines = np.full((len(chosen), self._game.cells), NO_MOVE, np.int64)
        for ply in range(last_ply[-1], -1, -1):
            begun = last_ply >= ply
            parents, lines[begun, ply] = np.divmod(links[begun], MAX_CELLS)
            if ply:
                links[begun] = self.links[ply - 1][parents]
        return lines

    def _moves(self, parents: Positions) -> NDArray[np.int64]:
        if not self.players_turn:
            return ~(parents[:, 0] | parents[:, 1])
        self.scored += len(parents)
        return followed_moves(self._game, self._player, parents, self._tolerance)
