"""Is one player stronger than another? The evidence is pairs of games, one from each seat.

An opening may favour a seat, so the two games on it are not independent. A pair is therefore one
observation, with five possible scores. This is the pentanomial model of chess engines' testing.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.errors import InputError
from inarow.evaluation import wording
from inarow.evaluation.intervals import Z_95

Floats: TypeAlias = NDArray[np.float64]
Decision: TypeAlias = Literal["stronger", "not stronger", "undecided"]

#: The chance of each of the sequential test's two errors.
ERROR_RATE = 0.05
MAX_ELO = 1000

_SCORES = np.linspace(0, 1, 5)
_WALDS_BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
#: The share that stands in for a score which no pair had, so that a hypothesis can make it likely.
_UNSEEN = 1e-9


class Sprt(NamedTuple):
    """A sequential test of whether the Elo difference is at most `elo0`, or at least `elo1`."""

    elo0: float
    elo1: float

    @classmethod
    def checked(cls, bounds: "str | tuple[float, float]") -> "Sprt":
        try:
            elo0, elo1 = map(float, bounds.split(",") if isinstance(bounds, str) else bounds)
        except (TypeError, ValueError):
            elo0 = elo1 = math.nan
        if not -MAX_ELO <= elo0 < elo1 <= MAX_ELO:
            raise InputError(
                f"A sequential test takes two Elo differences within ±{MAX_ELO:,}, the lower "
                f"first, as in --sprt 0,30; not {bounds!r}."
            )
        return cls(elo0, elo1)


@dataclass(frozen=True)
class Overall:
    """Both seats together. A tie is half a point, and intervals are of 95%."""

    score: float
    interval: tuple[float, float] | None  #: None with one distinct pair
    elo: float | None  #: None after a score of 0 or 1
    elo_interval: tuple[float | None, float | None] | None  #: an end is None if it is unbounded
    pairs: tuple[int, ...]  #: how many gave the player 0, 1/2, 1, 3/2 and 2 points
    sprt: Decision | None = None
    llr: float | None = None  #: that test's log-likelihood ratio

    def figures(self) -> list[str]:
        """The score, its interval, the Elo difference and its interval."""
        elo_interval = wording.NOTHING
        if self.elo_interval:
            low, high = self.elo_interval
            elo_interval = f"{_signed(low, above=False)} to {_signed(high, above=True)}"
        elo = _signed(self.elo, above=self.score == 1)
        return [wording.percent(self.score), wording.interval(self.interval), elo, elo_interval]

    def test_in_words(self) -> str:
        return (
            f"{self.sprt} after {wording.counted(sum(self.pairs), 'pair')} of games "
            f"(log-likelihood ratio {self.llr:.2f}, of ±{_WALDS_BOUND:.2f})"
        )


def overall(pairs: NDArray[np.int64], distinct: int, test: Sprt | None = None) -> Overall:
    """From the number of `pairs` with each score. Only the `distinct` ones count as evidence.

    >>> overall(np.array([5, 10, 40, 25, 20]), 100).figures()
    ['61.3%', '55.8–66.4%', '+80', '+41 to +118']
    """
    shares = pairs / pairs.sum()
    score = float(pairs @ _SCORES / pairs.sum())
    interval = _interval(shares, distinct) if distinct > 1 else None
    elo_interval = (_elo_of(interval[0]), _elo_of(interval[1])) if interval else None
    llr = log_likelihood_ratio(shares, distinct, test) if test else None
    decided = None if llr is None else decision(llr)
    counts = tuple(pairs.tolist())
    return Overall(score, interval, _elo_of(score), elo_interval, counts, decided, llr)


def log_likelihood_ratio(shares: Floats, pairs: int, test: Sprt) -> float:
    """Of `elo1` against `elo0`, each with the chances that suit it best: a generalised SPRT."""
    lower, upper = (_likeliest_chances(shares, 1 / (1 + 10 ** (-elo / 400))) for elo in test)
    return float(pairs * shares @ np.log(upper / lower))


def decision(llr: float) -> Decision:
    if abs(llr) < _WALDS_BOUND:
        return "undecided"
    return "stronger" if llr > 0 else "not stronger"


def _interval(shares: Floats, pairs: int) -> tuple[float, float]:
    """The scores that a score test does not reject. Without ties or split pairs, it is Wilson's."""
    from scipy.optimize import brentq  # slow to import

    seen = float(shares @ _SCORES)

    def excess(score: float) -> float:
        variance = _likeliest_chances(shares, score) @ (_SCORES - score) ** 2
        return pairs * (seen - score) ** 2 - Z_95**2 * float(variance)

    least, most = _UNSEEN, 1 - _UNSEEN
    low = brentq(excess, least, min(seen, most)) if seen > least else 0.0
    high = brentq(excess, max(seen, least), most) if seen < most else 1.0
    return low, high


def _likeliest_chances(shares: Floats, score: float) -> Floats:
    """Of all chances of the five scores whose mean is `score`, those that best explain `shares`."""
    from scipy.optimize import brentq  # slow to import

    shares, gaps = np.maximum(shares, _UNSEEN), _SCORES - score

    def chances(multiplier: float) -> Floats:
        return shares / (1 + multiplier * gaps)

    # Lagrange's multiplier lies between the two at which a chance would be infinite.
    ends = (1 - 1e-13) * np.array([-1 / (1 - score), 1 / score])
    found = chances(brentq(lambda multiplier: chances(multiplier) @ gaps, *ends, xtol=1e-15))
    return found / found.sum()


def _elo_of(score: float) -> float | None:
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else None


def _signed(elo: float | None, above: bool) -> str:
    if elo is None:
        return "+inf" if above else "-inf"
    return f"{round(elo):+}"
