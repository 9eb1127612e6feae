"""The records that a comparison returns."""

from dataclasses import dataclass

from inarow.evaluation import wording
from inarow.evaluation.audit.proof import SeatAudit
from inarow.evaluation.audit.result import Audit
from inarow.evaluation.labels import Training, parent_in_words
from inarow.evaluation.ratings.curves import Curve
from inarow.evaluation.ratings.elo import LEAST_OPENINGS
from inarow.evaluation.ratings.lead import Lead
from inarow.evaluation.ratings.match_curves import MatchCurves
from inarow.evaluation.tables import Table, Tabular
from inarow.game.definition import Game


@dataclass(frozen=True)
class Standing:
    """One player's results."""

    name: str
    source: str  #: its player text
    config: str | None  #: for a run, the name that it shares with other seeds
    elo: float  #: `random` has 0
    elo_interval: tuple[float, float] | None  #: 95%; None where the games are too few to tell
    score: float  #: its share of the round robin's points
    audit: Audit
    training: Training | None

    def verdict_in_words(self, found: SeatAudit) -> str:
        """`perfect` varies its moves, so no audit can prove it. But it is what audits go by."""
        is_exact = found.value and found.verdict == "unknown" and self.source == "perfect"
        return "solver" if is_exact else found.verdict


@dataclass(frozen=True)
class Pairing:
    """The games of `x` as x against `o`, one from each opening, counted from x's side."""

    x: str
    o: str
    win: int
    tie: int
    loss: int


@dataclass(frozen=True)
class Moment:
    step: float
    games: float
    seconds: float
    at_most: bool = False  #: earlier audits were skipped or undecided, so it may have come sooner

    def in_words(self) -> tuple[str, str]:
        """The steps, and the time."""
        bound = "≤ " * self.at_most
        return f"{bound}{self.step:,.0f}", bound + wording.seconds(self.seconds)


@dataclass(frozen=True)
class Group:
    """The runs that differ only in their seed. Times are medians, None unless most got there."""

    config: str
    seeds: int
    proven: int  #: how many of the runs have a compared checkpoint that is proven
    accuracy: float | None  #: the interquartile mean of each run's highest
    elo: float  #: the interquartile mean of each run's, that of its latest compared checkpoint
    elo_interval: tuple[float, float] | None  #: 95%, over seeds and openings; None with few
    elo_by_seed: list[float]
    knowledge: tuple[str, ...]
    help: tuple[str, ...]
    first_proof: Moment | None
    lasting_proof: Moment | None  #: from here on, every audit in training was a proof


@dataclass(frozen=True, repr=False)
class Comparison(Tabular):
    """All that a report shows."""

    game: Game
    seed: int
    openings: list[list[int]]
    players: list[Standing]
    pairings: list[Pairing]
    groups: list[Group]
    curves: list[Curve]
    match_curves: list[MatchCurves]
    last: bool  #: whether runs entered with their last checkpoints, rather than their best
    at: str | None  #: the training within which those were the last, as in `300 seconds`
    lead: Lead

    def table(self) -> Table:
        rows, notes = [], []
        for player in self.players:
            audit = player.audit
            labels = map(wording.listed, (audit.knowledge, audit.help))
            verdicts = map(player.verdict_in_words, audit.seats.values())
            figures = wording.percent(audit.accuracy), str(round(player.elo))
            elo_interval = wording.elo_interval(player.elo_interval)
            step = wording.number(audit.step)
            rows.append([player.name, *labels, *verdicts, step, *figures, elo_interval])
            if audit.parent:
                name = player.config or player.name
                notes.append(f"{name} started from {parent_in_words(audit.parent)}.")
            notes += [
                f"{player.name}: {said}" for said in audit.accuracy_report.illegal_moves_in_words()
            ]
        tested = self.players[0].audit.accuracy_report.tested_on()
        header = ["player", "knowledge", "help", "as x", "as o", "step", "accuracy", "Elo", "95%"]
        notes = [f"Accuracy is over {tested}.", *self.missing_intervals_in_words(), *notes]
        opening = [self.lead.in_words, *self.budget_in_words()]
        return Table(header, rows, [*dict.fromkeys([*opening, *notes])])

    def config_table(self) -> Table:
        """The runs that differ only in their seed."""
        figures = ["Elo", "95%", "seeds proven", "first proven", "proven from then on"]
        rows = [
            [
                group.config,
                *map(wording.listed, (group.knowledge, group.help)),
                str(round(group.elo)),
                wording.elo_interval(group.elo_interval),
                f"{group.proven} of {group.seeds}",
                *map(_in_words, (group.first_proof, group.lasting_proof)),
            ]
            for group in self.groups
        ]
        return Table(["config", "knowledge", "help", *figures], rows, self.budget_in_words())

    def budget_in_words(self) -> list[str]:
        return [f"Each run enters with its last checkpoint within {self.at}."] * bool(self.at)

    def missing_intervals_in_words(self) -> list[str]:
        if all(player.elo_interval for player in self.players if player.name != "random"):
            return []
        if len({*map(tuple, self.openings)}) < LEAST_OPENINGS:
            return [f"Elo has no intervals, as those need {LEAST_OPENINGS} different openings."]
        return [
            "Where Elo has no interval, the games put no bound on the gap to random: no points "
            "went both ways between them, not even by way of other players."
        ]


def _in_words(when: Moment | None) -> str:
    return "{} steps, {}".format(*when.in_words()) if when else wording.NOTHING
