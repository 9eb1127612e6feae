"""Learning curves and times to proof, summed up over the seeds of one config."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from inarow.evaluation.ratings.seeds import interquartile_mean, margin_over_seeds
from inarow.game.arrays import SEATS
from inarow.storage.run import Run

#: One run's metrics, a row for each evaluation.
History: TypeAlias = list[dict[str, Any]]
#: The runs that differ only in their seed, under the name that they share.
RunsByConfig: TypeAlias = dict[str, dict[Run, History]]

METRICS = ("accuracy", "failures", "loss_rate_against_random")
CLOCKS = ("step", "seconds")
#: What every row has.
COUNTERS = ("step", "games", "seconds")

#: Seeds are evaluated at other steps, as rounds vary. They are pooled within this ratio.
_SAME_STEP = 1.2


@dataclass(frozen=True)
class Curve:
    """The interquartile mean of one metric over seeds, with its 95% interval.

    It has a point only where every seed was measured, at the same mean of their clocks.
    """

    config: str
    metric: str  #: one of METRICS, or the name of a match rate in the runs' metrics
    clock: str  #: one of CLOCKS
    seeds: int
    at: list[float]
    mean: list[float]
    low: list[float] | None  #: None with fewer than three seeds
    high: list[float] | None
    gaps: list[int]  #: the points that follow an evaluation which left this metric out
    by_seed: list["Curve"]  #: each seed's own, if there are several


class _Measurement(NamedTuple):
    step: int
    at: float
    value: float
    skipped: int  #: how many of the run's evaluations so far lack the metric


def learning_curves(config: str, histories: Sequence[History]) -> list[Curve]:
    """A curve for each metric that these runs recorded, on each clock."""
    curves = (
        curve_over_seeds(config, histories, metric, clock) for metric in METRICS for clock in CLOCKS
    )
    return list(filter(None, curves))


def proof_rows(history: History) -> tuple[dict[str, Any] | None, dict[str, Any] | None]:
    """The row at which a run was first proven, and the one from which it stayed so."""
    first = lasting = None
    for row in history:
        if row.get("audit/proven"):
            first, lasting = first or row, lasting or row
        elif "audit/proven" in row:
            lasting = None
    return first, lasting


def is_bound(history: History, proven: dict[str, Any]) -> bool:
    """Whether a proof may have come sooner, where an audit was skipped or undecided."""
    keys = "audit/proven", "audit/refuted", "audit/x/failures", "audit/o/failures"
    return any(not any(map(row.get, keys)) for row in history if 0 < row["step"] < proven["step"])


def curve_over_seeds(
    config: str, histories: Sequence[History], metric: str, clock: str
) -> Curve | None:
    """None if no seed measured `metric` after some training."""
    seeds = [_measurements(history, metric, clock) for history in histories]
    if not (seeds := [seed for seed in seeds if seed]):
        return None

    def curve(points: list[Sequence[_Measurement]], count: int) -> Curve:
        values = np.reshape([[one.value for one in point] for point in points], (-1, count))
        clocks = np.reshape([[one.at for one in point] for point in points], (-1, count))
        at, mean = interquartile_mean(clocks).tolist(), interquartile_mean(values)
        low = high = None
        if (margin := margin_over_seeds(values)) is not None:
            most = np.inf if metric == "failures" else 1  # the others are shares
            low, high = np.clip([mean - margin, mean + margin], 0, most).tolist()
        skipped = [sum(one.skipped for one in point) for point in points]
        gaps = [index for index, (a, b) in enumerate(pairwise(skipped), 1) if a < b]
        return Curve(config, metric, clock, count, at, mean.tolist(), low, high, gaps, [])

    own = [curve([[one] for one in seed], 1) for seed in seeds]
    return replace(curve([*_together(seeds)], len(own)), by_seed=own) if own[1:] else own[0]


def _together(seeds: list[list[_Measurement]]) -> Iterator[list[_Measurement]]:
    """A measurement of each seed, wherever they are at about one step and each other's nearest."""
    for first in seeds[0]:
        point = [_nearest(seed, first.step) for seed in seeds]
        steps = [one.step for one in point]
        mutual = all(_nearest(seeds[0], step) is first for step in steps)
        if mutual and max(steps) <= _SAME_STEP * min(steps):
            yield point


def _nearest(seed: list[_Measurement], step: int) -> _Measurement:
    after = bisect(seed, step, key=lambda one: one.step)
    return min(seed[max(0, after - 1) : after + 1], key=lambda one: abs(one.step - step))


def _measurements(history: History, metric: str, clock: str) -> list[_Measurement]:
    # One source for a whole curve: matches may open at random, which exact odds never do.
    odds = max("exact", "eval", key=lambda s: sum(f"{s}/random/o/loss_rate" in r for r in history))
    found: list[_Measurement] = []
    for number, row in enumerate(row for row in history if row["step"]):
        if (value := _measure(row, metric, odds)) is not None:
            found.append(_Measurement(row["step"], row[clock], value, number - len(found)))
    return found


def _measure(row: dict[str, Any], metric: str, odds: str) -> float | None:
    if metric not in METRICS:
        return row.get(metric)
    if metric == "accuracy":
        return row.get("accuracy/overall")
    if metric == "failures":  # a seat that is lost anyway has no verdict in the row
        audited = [seat for seat in SEATS if f"audit/{seat}/proven" in row]
        counts = [row.get(f"audit/{seat}/failures") for seat in audited]
        return sum(filter(None, counts)) if counts and None not in counts else None
    rates = [row.get(f"{odds}/random/{seat}/loss_rate") for seat in SEATS]
    return None if None in rates else sum(filter(None, rates)) / len(rates)
