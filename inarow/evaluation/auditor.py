"""Everything exact about a player: a verdict for each seat, accuracy, and odds against random."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from inarow.agents.minimax import UNKNOWN, Solver
from inarow.envs import batch
from inarow.envs.arrays import SEATS, ResultName, Seat
from inarow.envs.game import Game
from inarow.envs.player import Player
from inarow.errors import InputError
from inarow.evaluation.accuracy import AccuracyReport, AccuracyTest
from inarow.evaluation.defaults import BUDGET, MAX_NODES, TOLERANCE
from inarow.evaluation.odds import odds_against_random
from inarow.evaluation.verdict import SeatAudit, audit_seat, mistakes_in

MAX_SAMPLE = 10_000_000

_ODDS_BUDGET = 500_000

#: Called with a few words on what is being done now.
Status = Callable[[str], None]


def silent(_doing: str) -> None:
    """A `Status` that shows nothing."""


@dataclass(frozen=True)
class Audit:
    """What is established about one player."""

    game: str
    tolerance: float
    x: SeatAudit
    o: SeatAudit
    accuracy: float | None  #: the share of value-keeping moves where a mistake is possible
    accuracy_report: AccuracyReport
    #: Exact probabilities by seat; None past the budget, or if the player is not deterministic.
    against_random: dict[Seat, dict[ResultName, float] | None]

    @property
    def seats(self) -> dict[Seat, SeatAudit]:
        return {"x": self.x, "o": self.o}

    @property
    def proven(self) -> bool:
        """Whether it is proven in every seat that is not lost anyway."""
        return all(seat.verdict in ("proven", "vacuous") for seat in self.seats.values())

    def metrics(self) -> dict[str, float]:
        """All that is established, under the names of a run's metrics."""
        measured = self.accuracy_report.player
        row = {
            "audit/proven": int(self.proven),
            "accuracy/overall": measured.overall,
            **{f"accuracy/{stage}": share for stage, share in measured.stages.items()},
            "accuracy/thrown_wins": measured.thrown_wins,
            "accuracy/thrown_ties": measured.thrown_ties,
        }
        for seat, found in self.seats.items():
            if found.verdict != "vacuous":
                row[f"audit/{seat}/proven"] = int(found.verdict == "proven")
                row[f"audit/{seat}/failures"] = found.failures
            for result, chance in (self.against_random[seat] or {}).items():
                row[f"exact/random/{seat}/{result}_rate"] = chance
        return {name: number for name, number in row.items() if number is not None}


class Auditor:
    """Solves what audits of one game need, once and on first use, to audit many players cheaply.

    The arguments are `inarow.audit`'s.
    """

    def __init__(
        self, game: Game, *, sample: int | None = None, max_nodes: int = MAX_NODES, seed: int = 0
    ) -> None:
        if sample is not None and not 1 <= sample <= MAX_SAMPLE:
            raise InputError(f"The sample must be from 1 to {MAX_SAMPLE:,} positions.")
        self.game, self.solver = game, Solver(game, max_nodes=max_nodes)
        self._sample, self._seed = sample, seed

    @cached_property
    def values(self) -> dict[Seat, int | None]:
        """Each seat's result under perfect play; None if that is past the solver's budget."""
        value = int(self.solver.values(batch.empty_positions(1))[0])
        return {"x": None, "o": None} if value == UNKNOWN else {"x": value, "o": -value}

    @cached_property
    def accuracy_test(self) -> AccuracyTest:
        return AccuracyTest(self.game, self._sample, self.solver.max_nodes, self._seed)

    def audit(
        self,
        player: Player,
        *,
        tolerance: float = TOLERANCE,
        budget: int = BUDGET,
        count: bool = False,
        status: Status = silent,
    ) -> Audit:
        """Audit both seats and take the exact measures. The arguments are `inarow.audit`'s."""
        check_limits(tolerance, budget)
        x, o = (
            self.audit_seat(
                player, seat, tolerance=tolerance, budget=budget, count=count, status=status
            )
            for seat in SEATS
        )
        status("measuring accuracy")
        report = self.accuracy_test.measure(player)
        status("working out the odds against random")
        odds = {
            seat: odds_against_random(self.game, player, seat, min(budget, _ODDS_BUDGET))
            for seat in SEATS
        }
        return Audit(str(self.game), tolerance, x, o, report.player.overall, report, odds)

    def audit_seat(
        self,
        player: Player,
        seat: Seat,
        *,
        tolerance: float = TOLERANCE,
        budget: int = BUDGET,
        count: bool = False,
        status: Status = silent,
    ) -> SeatAudit:
        """Only the verdict on one seat. The arguments are those of `audit`."""
        status(f"solving {self.game}")
        found = audit_seat(
            self.game,
            player,
            seat,
            self.values[seat],
            tolerance=tolerance,
            budget=budget,
            count=count,
            progress=lambda ply, scored: status(f"as {seat}: move {ply + 1}, {scored:,} positions"),
        )
        return replace(found, mistakes=mistakes_in(self.game, found.line or [], seat, self.solver))


def check_limits(tolerance: float, budget: int) -> None:
    if not (math.isfinite(tolerance) and tolerance >= 0):
        raise InputError(f"The tolerance must be a number from 0 up, not {tolerance}.")
    if budget < 1:
        raise InputError(f"The budget must be at least 1 position, not {budget}.")
