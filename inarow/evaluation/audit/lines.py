"""The walks behind one seat's verdict, and the best line that they have found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from inarow.agents.players.protocol import BasePlayer
from inarow.evaluation.audit.determinism import (
    DeterminismTest,
    NotDeterministicError,
    runs_users_code,
)
from inarow.evaluation.audit.failures import Failures, WalkProgress, find_failures, followed_moves
from inarow.evaluation.audit.mirrors import safe_symmetries
from inarow.game.arrays import NO_MOVE, Seat
from inarow.game.board import Board
from inarow.game.playout import moves_of
from inarow.game.symmetry import Symmetries, image_of

_SAMPLE_WIDTH = 4096
# A user's player must repeat a line this often, so that luck cannot make it look deterministic.
_REPLAYS = 20


@dataclass
class LineSearch:
    """Walks from `start` that share one budget of positions."""

    start: Board
    player: BasePlayer
    seat: Seat
    tolerance: float
    budget: int
    progress: WalkProgress | None
    positions: int = 0  #: how many the player has scored
    asked_again: int = 0  #: how many moves the test of determinism took
    strayed_at: Board | None = None  #: where the player was seen to change its move

    @cached_property
    def symmetries(self) -> Symmetries | None:
        """Those that `prove` merges."""
        return safe_symmetries(self.start.game, self.player, self.tolerance)

    def sample(self, goal: int, count: bool = False) -> Failures:
        """A weak player's tree is huge, but a narrow sample of it soon meets a failure."""
        width = max(1, min(_SAMPLE_WIDTH, self.budget // (4 * self.start.game.cells)))
        return self._walk(goal, 1, tolerance=0, stop_at_failure=not count, width=width)

    def follow(self, goal: int, share: float, count: bool) -> Failures:
        """Follow only the moves played, with at most this `share` of the budget."""
        return self._walk(goal, share, tolerance=0, stop_at_failure=not count)

    def prove(self, goal: int, share: float = 1) -> Failures | None:
        """Follow near-ties too, to the first failure. None if the player is not deterministic."""
        test = DeterminismTest(self.start.game, self.player, self.symmetries)
        options = {"tolerance": self.tolerance, "symmetries": self.symmetries, "watch": test.watch}
        try:
            found = self._walk(goal, share, stop_at_failure=True, **options)
            if found.complete and not found.failures:
                test.finish()
        except NotDeterministicError as error:
            self.strayed_at = error.board
            return None
        self.asked_again += test.asked
        return found

    def real_line(self, found: Failures) -> list[int] | None:
        """The first of these lines that the player repeats, asked one position at a time."""
        repeats = _REPLAYS if runs_users_code(self.player) else 0
        replayed = (self._as_played(padded[padded != NO_MOVE].tolist()) for padded in found.lines)
        # A count and "shortest" assume determinism too, so a user's code replays every line.
        for line in list(replayed) if repeats else replayed:
            if line and all(self._as_played(line) == line for _ in range(repeats)):
                return line
        return None

    def _walk(self, goal: int, share: float, **options: Any) -> Failures:
        before = self.positions

        def report(ply: int, scored: int) -> None:
            self.positions = before + scored
            if self.progress:
                self.progress(self.start.ply + ply, self.positions)

        options |= {"budget": min(self.budget - before, int(self.budget * share))}
        options |= {"start": self.start, "progress": report}
        return find_failures(self.start.game, self.player, self.seat, goal, **options)

    def _as_played(self, line: list[int]) -> list[int] | None:
        """`line`, or where the player takes the mirror image of a move, mirrored from there on."""
        board, moves = self.start, np.array(line)
        for ply in range(len(moves)):
            if board.seat == self.seat:
                (played,) = moves_of(board.game, self.player.act, board.positions)
                if played != moves[ply]:
                    self._check_near_tie(board, moves[ply], played)
                    mirrors = [one for one in self._keeping(board) if one[moves[ply]] == played]
                    if not mirrors:
                        return None
                    moves[ply:] = mirrors[0][moves[ply:]]
            board = board.play(int(moves[ply]))
        return moves.tolist()

    def _check_near_tie(self, board: Board, followed: int, played: int) -> None:
        """A move followed at the edge of the tolerance may be just past it in another batch."""
        (near,) = followed_moves(board.game, self.player, board.positions, 2 * self.tolerance)
        if not near >> followed & near >> played & 1:
            self.strayed_at = self.strayed_at or board

    def _keeping(self, board: Board) -> list[Symmetries]:
        """The merged symmetries that leave `board` as it is."""
        return [
            moved
            for moved in (() if self.symmetries is None else self.symmetries)
            if (image_of(moved, board.own), image_of(moved, board.other))
            == (board.own, board.other)
        ]
