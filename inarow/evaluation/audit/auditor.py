"""Everything exact about a player: a verdict for each seat, accuracy, and odds against random."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from inarow.agents.players.protocol import Player
from inarow.defaults import BUDGET, MAX_NODES, TOLERANCE
from inarow.errors import InputError
from inarow.evaluation.audit.accuracy import AccuracyReport, AccuracyTest
from inarow.evaluation.audit.odds import odds_against_random
from inarow.evaluation.audit.proof import SeatAudit, audit_seat, mistakes_in
from inarow.evaluation.players import PlayerLike, game_of, load
from inarow.game import batch
from inarow.game.arrays import SEATS, ResultName, Seat
from inarow.game.definition import Game
from inarow.game.loading import GameLike
from inarow.solver import UNKNOWN, Solver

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
        limits = {"tolerance": tolerance, "budget": budget, "count": count}
        x, o = (self.audit_seat(player, seat, status, **limits) for seat in SEATS)
        status("measuring accuracy")
        report = self.accuracy_test.measure(player)
        status("working out the odds against random")
        odds = {
            seat: odds_against_random(self.game, player, seat, min(budget, _ODDS_BUDGET))
            for seat in SEATS
        }
        return Audit(str(self.game), tolerance, x, o, report.player.overall, report, odds)

    def audit_seat(
        self, player: Player, seat: Seat, status: Status = silent, **limits: Any
    ) -> SeatAudit:
        """Only the verdict on one seat. The `limits` are those of `audit`."""

        def progress(ply: int, scored: int) -> None:
            status(f"as {seat}: move {ply + 1}, {scored:,} positions")

        status(f"solving {self.game}")
        found = audit_seat(self.game, player, seat, self.values[seat], progress=progress, **limits)
        return replace(found, mistakes=mistakes_in(self.game, found.line or [], seat, self.solver))


def check_limits(tolerance: float, budget: int) -> None:
    if not (math.isfinite(tolerance) and tolerance >= 0):
        raise InputError(f"The tolerance must be a number from 0 up, not {tolerance}.")
    if budget < 1:
        raise InputError(f"The budget must be at least 1 position, not {budget}.")


def audit(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    count: bool = False,
    tolerance: float = TOLERANCE,
    budget: int = BUDGET,
    sample: int | None = None,
    max_nodes: int = MAX_NODES,
    seed: int = 0,
    learner: str | None = None,
    status: Status = silent,
) -> Audit:
    """Prove or refute, for each seat, that `player` gets the game's value against any opponent.

    Args:
        player: Player text, the path of a checkpoint or run, or a player itself.
        game: By default a checkpoint's own game, and otherwise 3x3.
        count: Go on past the first failure, to count the end positions of all of them.
        tolerance: A proof also follows every move scored within this of the player's best.
        budget: The most positions that the player scores for one seat's verdict.
        sample: The most positions to measure accuracy on. By default all, if the game has at most
            100,000, and otherwise 5,000.
        max_nodes: The solver's budget for one position.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        status: Told what is being done, for a progress display.

    >>> class FirstFreeCell:
    ...     deterministic = True
    ...     def act(self, observations, masks, rng=None):
    ...         return masks.argmax(axis=1)
    >>> as_o = audit(FirstFreeCell(), "3x3").o
    >>> as_o.verdict, len(as_o.line)
    ('refuted', 5)
    """
    chosen = game_of([player], game)
    loaded = load(player, chosen, seed, learner)
    auditor = Auditor(chosen, sample=sample, max_nodes=max_nodes, seed=seed)
    return auditor.audit(loaded, tolerance=tolerance, budget=budget, count=count, status=status)
