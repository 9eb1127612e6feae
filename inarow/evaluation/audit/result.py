"""All that an audit establishes: a verdict for each seat, accuracy, and odds against random."""

from dataclasses import dataclass
from typing import TypeAlias

from inarow.evaluation.audit.accuracy import AccuracyReport
from inarow.evaluation.audit.ledger import Calls
from inarow.evaluation.audit.odds import Chances
from inarow.evaluation.audit.proof import SeatAudit
from inarow.evaluation.labels import Labelled
from inarow.evaluation.tables import Table, Tabular
from inarow.game.arrays import Seat

#: Exact probabilities by seat; None past the budget, or if the player's chances are not known.
Odds: TypeAlias = dict[Seat, Chances | None]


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
    calls: Calls | None = None  #: if they were limited, or the answers were kept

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
        notes += self.accuracy_report.illegal_moves_in_words()
        notes += [self.calls.in_words()] if self.calls else []
        return Table(["seat", "verdict", "reason"], rows, notes)


def verdict_metrics(seats: dict[Seat, SeatAudit]) -> dict[str, float]:
    at_stake = {seat: found for seat, found in seats.items() if found.verdict != "vacuous"}
    row: dict[str, float] = {}
    row["audit/proven"] = int(all(found.verdict == "proven" for found in at_stake.values()))
    for seat, found in at_stake.items():
        row[f"audit/{seat}/proven"] = int(found.verdict == "proven")
        if found.failures is not None:
            row[f"audit/{seat}/failures"] = found.failures
        if found.exploitability is not None:
            row[f"audit/{seat}/exploitability"] = found.exploitability
    return row


def odds_metrics(odds: Odds) -> dict[str, float]:
    return {
        f"exact/random/{seat}/{result}_rate": chance
        for seat, chances in odds.items()
        for result, chance in (chances or {}).items()
    }
