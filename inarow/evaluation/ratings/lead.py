"""Who won a comparison, and whether the games show that or only suggest it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from inarow.evaluation import wording
from inarow.evaluation.ratings.elo import Floats, Ratings
from inarow.evaluation.ratings.seeds import LEAST_SEEDS, interquartile_mean


class Contender(NamedTuple):
    """A player, or a config with its seeds."""

    name: str
    places: list[int]  #: of its players in the round robin
    is_config: bool
    labels: str | None  #: in words, if it was trained


@dataclass(frozen=True)
class Lead:
    """The two contenders with the highest Elo."""

    first: str
    second: str
    elo: float  #: the gap between them
    elo_interval: tuple[float, float] | None  #: 95%; None where the games are too few to tell
    in_words: str
    labels: list[str]  #: in words, of those two that were trained


def lead_among(contenders: Sequence[Contender], points: Floats, elo: Floats) -> Lead:
    """`points` and `elo` are as in `Ratings`, for all players."""
    rated = [(float(interquartile_mean(elo[one.places])), one) for one in contenders]
    (highest, first), (next_highest, second), *_ = sorted(rated, key=lambda pair: -pair[0])
    gap = highest - next_highest
    # The games may bound this gap though they put no bound on either's gap to `random`.
    interval = Ratings(points, second.places[0]).interval_between(first.places, second.places)
    verdict = _verdict(first.name, second.name, gap, interval)
    if any(one.is_config and len(one.places) < LEAST_SEEDS for one in (first, second)):
        verdict += f" With fewer than {LEAST_SEEDS} seeds, that speaks only of these runs."
    labels = [f"{one.name}: {one.labels}" for one in (first, second) if one.labels]
    return Lead(first.name, second.name, gap, interval, verdict, labels)


def _verdict(first: str, second: str, gap: float, interval: tuple[float, float] | None) -> str:
    ahead = f"{wording.number(gap)} Elo ahead of {second}"
    if not interval:
        return f"{first} leads, {ahead}, but the games give no interval for that."
    ahead += f" (95%: {wording.elo_interval(interval)})"
    if interval[0] > 0:
        return f"{first} won, {ahead}."
    return f"There is no clear winner: {first} is {ahead}."
