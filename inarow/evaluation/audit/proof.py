"""The verdict on one seat: can any opponent hold the player to less than the game's value?"""

from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, Literal, TypeAlias

import numpy as np

from inarow.agents.players.protocol import Player
from inarow.defaults import BUDGET, TOLERANCE
from inarow.evaluation.audit.failures import Failures, WalkProgress, find_failures
from inarow.game.arrays import LOSS, NO_MOVE, RESULT_NAMES, SEATS, TIE, ResultName, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.solver import UNKNOWN, Solver

Verdict: TypeAlias = Literal["proven", "refuted", "unknown", "vacuous"]

_SCOUT_WIDTH = 4096
# Once a line is in hand, the search for a shorter one gets this share of the budget.
_SHORTENING_SHARE = 0.02


@dataclass(frozen=True)
class Mistake:
    """A move in a line that gave up value."""

    ply: int  #: its index in the line
    played: int
    right_moves: list[int]
    before: ResultName  #: the result of perfect play after a right move
    after: ResultName  #: and after the move played


@dataclass(frozen=True)
class SeatAudit:
    """What is established about a player in one seat. Results are that seat's; None is unknown."""

    value: ResultName | None  #: the result of perfect play
    guaranteed: ResultName | None  #: the player's worst result against any opponent
    verdict: Verdict
    reason: str
    line: list[int] | None = None  #: if refuted: actions from the empty board to the end
    result: ResultName | None = None  #: how the line ends
    shortest: bool | None = None  #: whether it is certain that no line is shorter
    mistakes: list[Mistake] = field(default_factory=list)  #: the player's, along the line
    failures: int | None = None  #: distinct end positions short of the value, if all were counted
    positions: int = 0  #: how many the player scored


def audit_seat(
    game: Game,
    player: Player,
    seat: Seat,
    value: int | None,
    *,
    tolerance: float = TOLERANCE,
    budget: int = BUDGET,
    count: bool = False,
    progress: WalkProgress | None = None,
) -> SeatAudit:
    """Prove or refute that `player` gets `value`, the seat's result under perfect play."""
    if value is None:
        return SeatAudit(None, None, "unknown", "The solver's budget ran out on the game's value.")
    if value == LOSS:
        return SeatAudit("loss", "loss", "vacuous", "This seat loses to perfect play anyway.")
    if not player.deterministic:
        return SeatAudit(RESULT_NAMES[value], None, "unknown", "The player is not deterministic.")
    prover = _Prover(game, player, seat, value, tolerance, budget, progress)
    return replace(prover.decide(count), positions=prover.positions)


def mistakes_in(game: Game, line: list[int], seat: Seat, solver: Solver) -> list[Mistake]:
    """The moves of `seat` in `line` that give up value, as far as `solver` can tell."""
    if not line:
        return []
    *boards, end = accumulate(line, Board.play, initial=Board(game))
    values = solver.values(np.concatenate([board.positions for board in boards])).tolist()
    values.append(end.result(end.seat))
    mistakes = []
    for ply in range(SEATS.index(seat), len(line), 2):
        before, reply = values[ply : ply + 2]
        if UNKNOWN not in (before, reply) and -reply < before:
            right = np.flatnonzero(solver.move_values(boards[ply].positions)[0] == before).tolist()
            mistakes.append(
                Mistake(ply, line[ply], right, RESULT_NAMES[before], RESULT_NAMES[-reply])
            )
    return mistakes


@dataclass
class _Prover:
    """Several walks that share one budget, and the best line that they have found."""

    game: Game
    player: Player
    seat: Seat
    value: int
    tolerance: float
    budget: int
    progress: WalkProgress | None
    positions: int = 0
    line: list[int] | None = None
    safe_plies: int = 0  #: no line of this many plies or fewer fails

    def decide(self, count: bool) -> SeatAudit:
        # A weak player's tree is huge, but a narrow sample of it soon meets a failure.
        width = max(1, min(_SCOUT_WIDTH, self.budget // (4 * self.game.cells)))
        played = self._search(width=width, tolerance=0, stop_at_failure=not count)
        if not self.line:
            proof = self._search(tolerance=self.tolerance, stop_at_failure=True)
            if not proof.failures:
                return self._proven() if proof.complete else self._out_of_budget(proof)
        if not played.complete and (count or not self._shortest):
            share = _SHORTENING_SHARE if self.line and not count else 1
            played = self._search(share, tolerance=0, stop_at_failure=not count)
        outcome = self._refuted(self.line) if self.line else self._near_tie(played)
        return replace(outcome, failures=played.failures if played.complete else None)

    @property
    def _shortest(self) -> bool:
        return self.line is not None and len(self.line) <= self.safe_plies + 1

    def _search(self, share: float = 1, **options: Any) -> Failures:
        found = self._walk(self.value, share, **options)
        lines = _unpadded(found)
        safe_plies = min(found.plies, len(lines[0]) - 1) if lines else found.plies
        self.safe_plies = max(self.safe_plies, safe_plies)
        real = next(filter(self._replays, lines), None)
        if real and (not self.line or len(real) < len(self.line)):
            self.line = real
        return found

    def _walk(self, goal: int, share: float = 1, **options: Any) -> Failures:
        before = self.positions
        budget = min(self.budget - before, int(self.budget * share))

        def report(ply: int, scored: int) -> None:
            if self.progress:
                self.progress(ply, before + scored)

        found = find_failures(
            self.game, self.player, self.seat, goal, budget=budget, progress=report, **options
        )
        self.positions += found.positions
        return found

    def _replays(self, line: list[int]) -> bool:
        """Whether the player makes these moves when it is asked one position at a time."""
        board = Board(self.game)
        for action in line:
            if board.seat == self.seat and self.player.act(*board.observe())[0] != action:
                return False
            board = board.play(action)
        return True

    def _proven(self) -> SeatAudit:
        name = RESULT_NAMES[self.value]
        reason = "No opponent beats it." if self.value == TIE else "It beats every opponent."
        return SeatAudit(name, name, "proven", reason, failures=0)

    def _refuted(self, line: list[int]) -> SeatAudit:
        result = Board(self.game).play_all(line).result(self.seat)
        reason = f"It {'loses' if result == LOSS else 'only ties'} a game of {len(line)} moves."
        if not self._shortest:
            reason += " The budget did not rule out a shorter one."
        return SeatAudit(
            RESULT_NAMES[self.value],
            "loss" if result == LOSS else self._tie_or_loss(),
            "refuted",
            reason,
            line,
            RESULT_NAMES[result],
            self._shortest,
        )

    def _tie_or_loss(self) -> ResultName | None:
        """What a player that lets a win slip to a tie still guarantees."""
        share = 1 if self._shortest else _SHORTENING_SHARE
        losses = self._walk(TIE, share, tolerance=self.tolerance, stop_at_failure=True)
        if any(map(self._replays, _unpadded(losses))):
            return "loss"
        return "tie" if losses.complete and not losses.failures else None

    def _out_of_budget(self, proof: Failures) -> SeatAudit:
        return self._unknown(
            f"The budget ran out: after {self.positions:,} positions, the next ply did not fit. "
            f"No line of up to {proof.plies} moves fails."
        )

    def _near_tie(self, played: Failures) -> SeatAudit:
        reason = (
            f"It can fail through a near-tie, a move scored within {self.tolerance:g} of its best, "
            "but no such line replayed."
        )
        if not (played.complete or played.failures):
            reason += f" The budget ran out after {played.plies} moves of its own lines."
        return self._unknown(reason)

    def _unknown(self, reason: str) -> SeatAudit:
        return SeatAudit(RESULT_NAMES[self.value], None, "unknown", reason)


def _unpadded(found: Failures) -> list[list[int]]:
    return [line[line != NO_MOVE].tolist() for line in found.lines]
