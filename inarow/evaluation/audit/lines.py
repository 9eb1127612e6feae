"""The walks behind one seat's verdict, and the best line that they have found."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from inarow.agents.players.protocol import BasePlayer
from inarow.evaluation.audit import determinism
from inarow.evaluation.audit.failures import Failures, WalkProgress, find_failures, followed_moves
from inarow.evaluation.audit.ledger import OutOfCallsError, affordable, asking_again
from inarow.evaluation.audit.merging import safe_equivalence
from inarow.game.arrays import FORFEIT, NO_MOVE, Seat
from inarow.game.board import Board
from inarow.game.playout import Policy, moves_or_forfeits
from inarow.game.symmetry import Symmetries
from inarow.game.tree.equivalence import Equivalence
from inarow.game.tree.walk import expand
from inarow.kernels.bits import bitboard_of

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
    untested: bool = False  #: whether a proof lacks only the calls for its test of determinism

    @cached_property
    def equivalence(self) -> Equivalence | None:
        """What `prove` merges."""
        return safe_equivalence(self.start.game, self.player, self.tolerance)

    @property
    def symmetries(self) -> Symmetries | None:
        """The mirror images among that, if there are any."""
        equivalence = self.equivalence
        return equivalence.symmetries if equivalence and len(equivalence.symmetries) > 1 else None

    @property
    def merged(self) -> tuple[str, ...]:
        dead_cells = self.equivalence is not None and self.equivalence.patterns is not None
        return ("symmetry",) * (self.symmetries is not None) + ("dead-cells",) * dead_cells

    def sample(self, goal: int, count: bool = False) -> Failures:
        """A weak player's tree is huge, but a narrow sample of it soon meets a failure."""
        room = affordable(self.player, self.budget)
        width = max(1, min(_SAMPLE_WIDTH, room // (4 * self.start.game.cells)))
        return self._walk(goal, 1, tolerance=0, stop_at_failure=not count, width=width)

    def follow(self, goal: int, share: float, count: bool) -> Failures:
        """Follow only the moves played, with at most this `share` of the budget."""
        return self._walk(goal, share, tolerance=0, stop_at_failure=not count)

    def prove(self, goal: int, share: float = 1) -> Failures | None:
        """Follow near-ties too, to the first failure. None if the player is not deterministic."""
        test = determinism.DeterminismTest(self.start.game, self.player, self.symmetries)
        options = {"tolerance": self.tolerance, "equivalence": self.equivalence}
        try:
            found = self._walk(goal, share, stop_at_failure=True, watch=test.watch, **options)
            if found.complete and not found.failures:
                test.finish()
        except determinism.NotDeterministicError as error:
            self.strayed_at = error.board
            return None
        except OutOfCallsError:
            self.untested = True
            return replace(found, complete=False)
        self.asked_again += test.asked
        return found

    def real_line(self, found: Failures) -> list[int] | None:
        """The first of these lines that the player repeats, asked one position at a time."""
        repeats = _REPLAYS if determinism.runs_users_code(self.player) else 0
        act = asking_again(self.player)
        most = len(found.lines) * (1 + repeats) * self.start.game.cells
        if affordable(self.player, most, "replaying the lines found") < most:
            repeats, act = 0, self.player.act  # the answers that it has given
        replayed = (self._as_played(line[line != NO_MOVE].tolist(), act) for line in found.lines)
        # A count and "shortest" assume determinism too, so a user's code replays every line.
        for line in list(replayed) if repeats else replayed:
            if line and all(self._as_played(line, act) == line for _ in range(repeats)):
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

    def _as_played(self, line: list[int], act: Policy) -> list[int] | None:
        """`line`, or where the player takes a move that was merged with its own, an equivalent."""
        walked, board, moves, merging = self.start, self.start, list[int](), self.equivalence
        for followed in line:
            walked = walked.play(followed) if merging else walked
            equivalent = _moves_towards(board, walked, merging) if merging else [followed]
            move = followed if followed in equivalent else equivalent[0]
            if board.seat == self.seat:
                (move,) = moves_or_forfeits(board.game, act, board.positions).tolist()
                if move not in equivalent:
                    self._check_near_tie(board, equivalent, move)
                    return None
            board = board if move == FORFEIT else board.play(move)
            moves.append(move)
        return moves

    def _check_near_tie(self, board: Board, followed: list[int], played: int) -> None:
        """A move followed at the edge of the tolerance may be just past it in another batch."""
        (near,) = followed_moves(board.game, self.player, board.positions, 2 * self.tolerance)
        if FORFEIT in (*followed, played) or not (
            near & bitboard_of(followed) and near >> played & 1
        ):
            self.strayed_at = self.strayed_at or board


def _moves_towards(board: Board, target: Board, merging: Equivalence) -> list[int]:
    """The moves from `board` to a position that is equivalent to `target`."""
    children, _, moves = expand(board.game, board.positions)
    return moves[(merging.keys(children) == merging.keys(target.positions)).all(axis=1)].tolist()
