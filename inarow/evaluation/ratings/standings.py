"""The records that a comparison returns."""

from dataclasses import dataclass

from inarow.evaluation.audit.auditor import Audit
from inarow.evaluation.ratings.curves import Curve
from inarow.game.definition import Game


@dataclass(frozen=True)
class Training:
    """How a checkpoint came about, with all the help that its learner had."""

    learner: str
    step: int
    games: int
    seconds: float
    knowledge: tuple[str, ...]
    opponents: dict[str, float]
    openings: dict[str, float]  #: the `share` of games that opened with up to `plies` random moves
    picked_by_solver: bool
    stopped_by_solver: bool


@dataclass(frozen=True)
class Standing:
    """One player's results."""

    name: str
    source: str  #: its player text
    config: str | None  #: for a run, the name that it shares with other seeds
    elo: float  #: `random` has 0
    elo_interval: tuple[float, float]
    score: float  #: its share of the round robin's points
    audit: Audit
    training: Training | None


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


@dataclass(frozen=True)
class Group:
    """The runs that differ only in their seed. Times are medians, None unless most got there."""

    config: str
    seeds: int
    proven: int  #: how many of the runs have a compared checkpoint that is proven
    accuracy: float | None  #: the interquartile mean of each run's highest
    knowledge: tuple[str, ...]
    first_proof: Moment | None
    lasting_proof: Moment | None  #: from here on, every audit in training was a proof


@dataclass(frozen=True)
class Comparison:
    """All that a report shows."""

    game: Game
    seed: int
    openings: list[list[int]]
    players: list[Standing]
    pairings: list[Pairing]
    groups: list[Group]
    curves: list[Curve]
