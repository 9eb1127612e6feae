"""Everything exact about a player: a verdict for each seat, accuracy, and odds against random."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

from inarow.agents.players.protocol import ActionKind, Player, as_player
from inarow.defaults import ACCURACY_POSITIONS, BUDGET, MAX_NODES, TOLERANCE
from inarow.errors import InputError
from inarow.evaluation.audit.accuracy import (
    AccuracyReport,
    AccuracyTest,
    sample_nodes,
    sampled_test,
)
from inarow.evaluation.audit.mistakes import mistakes_in
from inarow.evaluation.audit.odds import odds_against_random
from inarow.evaluation.audit.proof import SeatAudit, audit_seat, doubted
from inarow.evaluation.players import PlayerLike, game_of, load
from inarow.evaluation.status import Status, silent
from inarow.game.arrays import SEATS, ResultName, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.loading import GameLike
from inarow.game.notation import parse_position
from inarow.solver import UNKNOWN, Solver

MAX_SAMPLE = 10_000_000

_ODDS_BUDGET = 500_000

#: Exact probabilities by seat; None past the budget, or if the player is not deterministic.
Odds: TypeAlias = dict[Seat, dict[ResultName, float] | None]


@dataclass(frozen=True)
class Audit:
    """What is established about one player."""

    game: str
    tolerance: float
    x: SeatAudit
    o: SeatAudit
    accuracy: float | None  #: the share of value-keeping moves where a mistake is possible
    accuracy_report: AccuracyReport
    against_random: Odds
    start: str | None = None  #: where the verdicts and the odds begin, unless on the empty board

    @property
    def seats(self) -> dict[Seat, SeatAudit]:
        return {"x": self.x, "o": self.o}

    @property
    def proven(self) -> bool:
        """Whether it is proven in every seat that is not lost anyway."""
        return bool(verdict_metrics(self.seats)["audit/proven"])

    def metrics(self) -> dict[str, float]:
        """All that is established, under the names of a run's metrics."""
        verdicts, odds = verdict_metrics(self.seats), odds_metrics(self.against_random)
        return verdicts | self.accuracy_report.metrics() | odds


def verdict_metrics(seats: dict[Seat, SeatAudit]) -> dict[str, float]:
    at_stake = {seat: found for seat, found in seats.items() if found.verdict != "vacuous"}
    row: dict[str, float] = {}
    row["audit/proven"] = int(all(found.verdict == "proven" for found in at_stake.values()))
    for seat, found in at_stake.items():
        row[f"audit/{seat}/proven"] = int(found.verdict == "proven")
        if found.failures is not None:
            row[f"audit/{seat}/failures"] = found.failures
    return row


def odds_metrics(odds: Odds) -> dict[str, float]:
    return {
        f"exact/random/{seat}/{result}_rate": chance
        for seat, chances in odds.items()
        for result, chance in (chances or {}).items()
    }


class Auditor:
    """Solves what audits of one game need, once and on first use, to audit many players cheaply.

    `verdicts`, `accuracy` and `odds` are the parts of `audit`, and each solves only what it needs.
    The arguments are `inarow.audit`'s.
    """

    def __init__(
        self,
        game: Game,
        *,
        start: Board | None = None,
        sample: int | None = None,
        max_nodes: int = MAX_NODES,
        seed: int = 0,
    ) -> None:
        self._sample, self._seed = ACCURACY_POSITIONS if sample is None else sample, seed
        if not 1 <= self._sample <= MAX_SAMPLE:
            raise InputError(f"The sample must be from 1 to {MAX_SAMPLE:,} positions.")
        self.game, self.start = game, start or Board(game)
        if self.start.finished:
            raise InputError(f"The game is over in {self.start}, so there is nothing to audit.")
        self.solver = Solver(game, max_nodes=max_nodes)
        #: The most nodes that the first call of `accuracy` takes.
        self.accuracy_nodes = sample_nodes(self._sample, max_nodes)
        self._accuracy_test: AccuracyTest | None = None

    @cached_property
    def values(self) -> dict[Seat, int | None]:
        """Each seat's result under perfect play; None if that is past the solver's budget."""
        value = int(self.solver.values(self.start.positions)[0])
        signs = {seat: 1 if seat == self.start.seat else -1 for seat in SEATS}
        return {seat: None if value == UNKNOWN else sign * value for seat, sign in signs.items()}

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
        report = self.accuracy(player, status)
        x, o = self.verdicts(
            player, status, tolerance=tolerance, budget=budget, count=count
        ).values()
        status("working out the odds against random")
        strayed = x.not_deterministic_at or o.not_deterministic_at
        odds: Odds = dict.fromkeys(SEATS) if strayed else self.odds(player, budget)
        start = str(self.start) if self.start.ply else None
        return Audit(str(self.game), tolerance, x, o, report.player.overall, report, odds, start)

    def verdicts(
        self, player: Player, status: Status = silent, **limits: Any
    ) -> dict[Seat, SeatAudit]:
        """Both seats' verdicts. A player that changes its move in one is proven in neither."""
        seats = {seat: self.audit_seat(player, seat, status, **limits) for seat in SEATS}
        if position := seats["x"].not_deterministic_at or seats["o"].not_deterministic_at:
            return {seat: doubted(found, position) for seat, found in seats.items()}
        return seats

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
            status(f"as {seat}: move {ply + 1}, {scored:,} positions")

        status(f"solving {self.game}")
        limits |= {"start": self.start, "progress": progress}
        found = audit_seat(self.game, player, seat, self.values[seat], **limits)
        if not (mistakes and found.line and found.value):
            return found
        status(f"as {seat}: looking for the mistakes in a line")
        return replace(found, mistakes=mistakes_in(self.start, found.line, seat, self.solver))

    def accuracy(self, player: Player, status: Status = silent) -> AccuracyReport:
        if self._accuracy_test is None:
            self._accuracy_test = sampled_test(
                self.game, self._sample, self.solver.max_nodes, self._seed, status
            )
        status("measuring accuracy")
        return self._accuracy_test.measure(as_player(player))

    def odds(self, player: Player, budget: int = BUDGET) -> Odds:
        """Against `random`. The player scores at most `budget` positions for each seat."""
        loaded, most = as_player(player), min(budget, _ODDS_BUDGET)
        return {seat: odds_against_random(self.start, loaded, seat, most) for seat in SEATS}


def check_limits(tolerance: float, budget: int) -> None:
    if not (math.isfinite(tolerance) and tolerance >= 0):
        raise InputError(f"The tolerance must be a number from 0 up, not {tolerance}.")
    if budget < 1:
        raise InputError(f"The budget must be at least 1 position, not {budget}.")


def audit(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    start: str | None = None,
    count: bool = False,
    tolerance: float = TOLERANCE,
    budget: int = BUDGET,
    sample: int | None = None,
    max_nodes: int = MAX_NODES,
    seed: int = 0,
    learner: str | None = None,
    actions: ActionKind | None = None,
    status: Status = silent,
) -> Audit:
    """Prove or refute, for each seat, that `player` gets the game's value against any opponent.

    Args:
        player: Player text, the path of a checkpoint or run, or a player itself.
        game: By default a checkpoint's own game, and otherwise 3x3.
        start: A position from which to audit, in place of the empty board.
        count: Go on past the first failure, to count the end positions of all of them.
        tolerance: A proof also follows every move scored within this of the player's best.
        budget: The most positions that the player scores for one seat's verdict.
        sample: The most positions to measure accuracy on. By default 6,000, as in a run.
        max_nodes: The solver's budget for one position.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        actions: "columns" if a player of your own answers by column and does not say so itself.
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
    loaded = load(player, chosen, seed, learner, actions)
    board = None if start is None else parse_position(chosen, start)
    auditor = Auditor(chosen, start=board, sample=sample, max_nodes=max_nodes, seed=seed)
    return auditor.audit(loaded, tolerance=tolerance, budget=budget, count=count, status=status)
