"""What training, the commands and the page ask about a player, whatever the game."""

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import BasePlayer, Player, as_player
from inarow.errors import InputError, check_range
from inarow.evaluation import wording
from inarow.evaluation.audit.accuracy import AccuracyReport, AccuracyTest
from inarow.evaluation.audit.ledger import Ledger, ration
from inarow.evaluation.audit.mistakes import mistakes_in
from inarow.evaluation.audit.position_file import read_positions
from inarow.evaluation.audit.proof import SeatAudit, doubted
from inarow.evaluation.audit.result import Audit, Odds
from inarow.evaluation.metrics import Row
from inarow.evaluation.positions import MAX_POSITIONS
from inarow.evaluation.wording import Status, silent
from inarow.game.arrays import FORFEIT, LOSS, RESULT_NAMES, RESULTS_BY_NAME, SEATS, Positions, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.inputs.defaults import ACCURACY_POSITIONS, BUDGET, MAX_NODES, TOLERANCE
from inarow.solver.limits import UNLIMITED_NODES
from inarow.solver.solver import UNKNOWN, Solver


class Judge(ABC):
    """Solves what audits of one game need, once and on first use, to audit many players cheaply.

    `verdicts`, `accuracy` and `odds` are the parts of `audit`, and each solves only what it needs.
    The arguments are `inarow.audit`'s.
    """

    #: Whether enough nodes settle any position, so that a player can be proven.
    is_exact: ClassVar[bool]
    #: What its accuracy is called where there is no room to explain it.
    accuracy_name: ClassVar[str]

    def __init__(
        self,
        game: Game,
        *,
        start: Board | None = None,
        positions: Path | None = None,
        sample: int | None = None,
        max_nodes: int = MAX_NODES,
        seed: int = 0,
    ) -> None:
        if sample is not None and not 1 <= sample <= MAX_POSITIONS:
            raise InputError(f"The sample must be from 1 to {MAX_POSITIONS:,} positions.")
        self.game, self.start = game, start or Board(game)
        if self.start.finished:
            raise InputError(f"The game is over in {self.start}, so there is nothing to audit.")
        check_range("The node budget", max_nodes, 1, UNLIMITED_NODES)
        self.max_nodes = int(max_nodes)
        self._file, self._sample, self._seed = positions, sample and int(sample), seed
        self._accuracy_test: AccuracyTest | None = None

    @cached_property
    def solver(self) -> Solver:
        return Solver(self.game, max_nodes=self.max_nodes)

    @property
    @abstractmethod
    def values(self) -> dict[Seat, int | None]:
        """Each seat's result under perfect play; None if that is not known."""

    @abstractmethod
    def verdict(
        self, player: Player, seat: Seat, value: int | None, thorough: bool = True, **limits: Any
    ) -> SeatAudit:
        """Whether `player` gets `value` in `seat`. The `limits` are those of `audit_seat`."""

    @abstractmethod
    def odds(self, player: Player, budget: int = BUDGET) -> Odds:
        """Against `random`. The player scores at most `budget` positions for each seat."""

    @abstractmethod
    def merit(self, row: Row) -> tuple[float, ...]:
        """Of the checkpoint that a run measured in this `row`. The greatest is the run's best."""

    @abstractmethod
    def _varying(
        self, found: SeatAudit, player: BasePlayer, seat: Seat, budget: int, thorough: bool
    ) -> SeatAudit:
        """`found`, and what more can be said of a player that varies its moves."""

    @abstractmethod
    def _move_values(self, positions: Positions, status: Status) -> NDArray[np.int8]:
        """As `Solver.move_values`, within `max_nodes` for each move."""

    @abstractmethod
    def _sampled_test(self, size: int, status: Status) -> AccuracyTest:
        """Accuracy's positions, of which there are at most `size`."""

    def audit(
        self,
        player: Player,
        *,
        tolerance: float = TOLERANCE,
        budget: int = BUDGET,
        count: bool = False,
        most_mistakes: int | None = None,
        thorough: bool = True,
        status: Status = silent,
    ) -> Audit:
        """Audit both seats and take the exact measures. Most arguments are `inarow.audit`'s.

        Unless it is `thorough`, it plays no games against the player, and so may say less.
        """
        check_limits(tolerance, budget)
        player = as_player(player)
        ration(player, "accuracy", 1 / 2)
        report = self.accuracy(player, status, most_mistakes)
        seats = self.verdicts(
            player, status, thorough=thorough, tolerance=tolerance, budget=budget, count=count
        )
        for seat, found in seats.items():
            if found.not_deterministic_at or not player.deterministic:
                status(f"as {seat}: looking for a best response")
                found = self._varying(found, player, seat, budget, thorough)
            seats[seat] = _without_forfeit(found)
        x, o = seats.values()
        status("working out the odds against random")
        strayed = x.not_deterministic_at or o.not_deterministic_at
        odds: Odds = dict.fromkeys(SEATS) if strayed else self.odds(player, budget)
        start = str(self.start) if self.start.ply else None
        found_all = Audit(
            str(self.game), tolerance, x, o, report.player.overall, report, odds, start
        )
        if not isinstance(player, Ledger):
            return found_all
        status("confirming the stored answers")
        self._confirm(player, [x, o], tolerance)
        return replace(found_all, calls=player.calls)

    def _confirm(self, ledger: Ledger, seats: list[SeatAudit], tolerance: float) -> None:
        """No proof, and no line, rests on a stored answer."""
        if any(found.guaranteed in ("win", "tie") for found in seats):
            ledger.confirm_all(tolerance)
        for found in seats:
            boards = accumulate(found.line or [], Board.play, initial=self.start)
            ledger.confirm({*map(str, boards), found.not_deterministic_at or ""})

    def verdicts(
        self, player: Player, status: Status = silent, **limits: Any
    ) -> dict[Seat, SeatAudit]:
        """Both seats' verdicts. A player that changes its move in one is proven in neither."""
        seats = {seat: self.audit_seat(player, seat, status, **limits) for seat in SEATS}
        if position := seats["x"].not_deterministic_at or seats["o"].not_deterministic_at:
            seats = {seat: doubted(found, position) for seat, found in seats.items()}
        return {seat: _with_exploitability(found) for seat, found in seats.items()}

    def audit_seat(
        self,
        player: Player,
        seat: Seat,
        status: Status = silent,
        *,
        mistakes: bool = True,
        **limits: Any,
    ) -> SeatAudit:
        """One seat's verdict, with the `limits` of `audit`. A line's `mistakes` take solving."""

        def progress(ply: int, scored: int) -> None:
            status(f"as {seat}: move {ply + 1}, {wording.counted(scored, 'position')}")

        status(f"solving {self.game}")
        ration(player, f"part of the walk as {seat}", self._share(seat))
        found = self.verdict(player, seat, self.values[seat], progress=progress, **limits)
        if mistakes and found.line:
            status(f"as {seat}: looking for the mistakes in a line")
        return self._with_mistakes(found, seat) if mistakes else found

    def _share(self, seat: Seat) -> float:
        """Of the calls that are left."""
        return 1 / 2 if seat == "x" and self.values["o"] != LOSS else 1

    def _with_mistakes(self, found: SeatAudit, seat: Seat) -> SeatAudit:
        if not (found.line and found.value):
            return found
        return replace(found, mistakes=mistakes_in(self.start, found.line, seat, self.solver))

    def accuracy(
        self, player: Player, status: Status = silent, most_mistakes: int | None = 0
    ) -> AccuracyReport:
        if self._accuracy_test is None and self._file:
            self._accuracy_test = self._file_test(self._file, status)
        elif self._accuracy_test is None:
            self._accuracy_test = self._sampled_test(self._sample or ACCURACY_POSITIONS, status)
        status("measuring accuracy")
        return self._accuracy_test.measure(as_player(player), most_mistakes)

    def _file_test(self, path: Path, status: Status) -> AccuracyTest:
        """Of a file's positions, or a sample of them. Each move without a result is solved."""
        status(f"reading {path}")
        entries = read_positions(self.game, path)
        chosen = np.sort(
            np.random.default_rng(self._seed).permutation(len(entries))[: self._sample]
        )
        entries = [entries[index] for index in chosen]
        positions = np.concatenate([entry.board.positions for entry in entries])
        values = np.stack([entry.move_values for entry in entries])
        if (missing := (values == UNKNOWN).any(axis=1)).any():
            values[missing] = self._move_values(positions[missing], status)
        for entry, row in zip(entries, values, strict=True):
            if UNKNOWN not in row and entry.value not in (UNKNOWN, row.max()):
                raise InputError(
                    f"{entry.place}: it gives a {RESULT_NAMES[entry.value]}, but on {self.game} "
                    f"the best move leads to a {RESULT_NAMES[row.max()]}."
                )
        return self._test_of(positions, values, str(path))

    def _test_of(
        self, positions: Positions, values: NDArray[np.int8], file: str | None = None
    ) -> AccuracyTest:
        return AccuracyTest(self.game, positions, values, self._seed, file=file)


def _with_exploitability(found: SeatAudit) -> SeatAudit:
    """A best response holds a deterministic player to its worst result."""
    if found.not_deterministic_at or not (found.value and found.guaranteed):
        return found
    shortfall = RESULTS_BY_NAME[found.value] - RESULTS_BY_NAME[found.guaranteed]
    return replace(found, exploitability=float(shortfall))


def _without_forfeit(found: SeatAudit) -> SeatAudit:
    """Within the audit, a line may end in FORFEIT. A user's holds only moves."""
    if found.line and FORFEIT in found.line:
        return replace(found, line=found.line[:-1], forfeited=True)
    return found


def check_limits(tolerance: float, budget: int) -> None:
    if not (math.isfinite(tolerance) and tolerance >= 0):
        raise InputError(f"The tolerance must be a number from 0 up, not {tolerance}.")
    if budget < 1:
        raise InputError(f"The budget must be at least 1 position, not {budget}.")
