"""Everything exact about a player: a verdict for each seat, accuracy, and odds against random."""

import math
import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from inarow.agents.players.protocol import ActionKind, Player, as_player
from inarow.errors import InputError
from inarow.evaluation import wording
from inarow.evaluation.audit.accuracy import AccuracyReport, AccuracyTest, file_test, sampled_test
from inarow.evaluation.audit.mistakes import mistakes_in
from inarow.evaluation.audit.odds import odds_against_random
from inarow.evaluation.audit.proof import SeatAudit, audit_seat, doubted
from inarow.evaluation.labels import Labelled, labels_in, training_of
from inarow.evaluation.players import load
from inarow.evaluation.positions import MAX_POSITIONS
from inarow.evaluation.tables import Table, Tabular
from inarow.evaluation.wording import Status, silent
from inarow.game.arrays import SEATS, ResultName, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.loading import GameLike
from inarow.game.notation import parse_position
from inarow.inputs.defaults import ACCURACY_POSITIONS, BUDGET, MAX_NODES, TOLERANCE
from inarow.loading.source import PlayerLike, game_for, resolve
from inarow.solver import UNKNOWN, Solver

_ODDS_BUDGET = 500_000

#: Exact probabilities by seat; None past the budget, or if the player is not deterministic.
Odds: TypeAlias = dict[Seat, dict[ResultName, float] | None]


@dataclass(frozen=True, repr=False)
class Audit(Labelled, Tabular):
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

    def table(self) -> Table:
        rows = [[seat, found.verdict, found.reason] for seat, found in self.seats.items()]
        where = f"From {self.start} on {self.game}" if self.start else f"On {self.game}"
        notes = [f"{where}. {self.accuracy_report.in_words()}", *self.labels_in_words()]
        return Table(["seat", "verdict", "reason"], rows, notes)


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
        self.solver = Solver(game, max_nodes=max_nodes)
        self._file, self._sample, self._seed = positions, sample and int(sample), seed
        self._accuracy_test: AccuracyTest | None = None

    @cached_property
    def values(self) -> dict[Seat, int | None]:
        """Each seat's result under perfect play; None if that is past the solver's budget."""
        if self.game.is_large:
            return dict.fromkeys(SEATS)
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
            status(f"as {seat}: move {ply + 1}, {wording.counted(scored, 'position')}")

        status(f"solving {self.game}")
        limits |= {"start": self.start, "progress": progress}
        found = audit_seat(self.game, player, seat, self.values[seat], **limits)
        if not (mistakes and found.line and found.value):
            return found
        status(f"as {seat}: looking for the mistakes in a line")
        return replace(found, mistakes=mistakes_in(self.start, found.line, seat, self.solver))

    def accuracy(self, player: Player, status: Status = silent) -> AccuracyReport:
        if self._accuracy_test is None:
            rest = self.solver.max_nodes, self._seed, status
            self._accuracy_test = (
                file_test(self.game, self._file, self._sample, *rest)
                if self._file
                else sampled_test(self.game, self._sample or ACCURACY_POSITIONS, *rest)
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
    positions: str | os.PathLike[str] | None = None,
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
        player: Player text, the path of a checkpoint or run, a training result, a player, or a
            function from observations and masks to moves.
        game: By default a checkpoint's own game, and otherwise 3x3.
        start: A position from which to audit, in place of the empty board.
        positions: A file of positions to measure accuracy on, in place of the game's own.
        count: Go on past the first failure, to count the end positions of all of them.
        tolerance: A proof also follows every move scored within this of the player's best.
        budget: The most positions that the player scores for one seat's verdict.
        sample: The most positions to measure accuracy on. By default 6,000, as in a run, or
            all of a file.
        max_nodes: The solver's budget for one position.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        actions: "columns" if a player of your own answers by column and does not say so itself.
        status: Told what is being done, for a progress display.

    >>> as_o = audit(lambda observations, masks: masks.argmax(axis=1), "3x3").o
    >>> as_o.verdict, len(as_o.line)
    ('refuted', 5)
    """
    source = resolve(player)
    chosen = game_for([source], game)
    loaded = load(source, chosen, seed, learner, actions)
    auditor = Auditor(
        chosen,
        start=None if start is None else parse_position(chosen, start),
        positions=None if positions is None else Path(positions).expanduser(),
        sample=sample,
        max_nodes=max_nodes,
        seed=seed,
    )
    found = auditor.audit(loaded, tolerance=tolerance, budget=budget, count=count, status=status)
    return replace(found, **labels_in(training_of(source)))
