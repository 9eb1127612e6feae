"""Learning curves and times to proof, summed up over the seeds of one config."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inarow.game.arrays import SEATS
from inarow.storage.run import Run

#: One run's metrics, a row for each evaluation.
History: TypeAlias = list[dict[str, Any]]
#: The runs that differ only in their seed, under the name that they share.
RunsByConfig: TypeAlias = dict[str, dict[Run, History]]

METRICS = ("accuracy", "failures", "loss_rate_against_random")
CLOCKS = ("step", "seconds")

_MAX_POINTS = 200
_RESAMPLES = 1000


@dataclass(frozen=True)
class Curve:
    """The interquartile mean of one metric over seeds, with its 95% bootstrap interval."""

    config: str
    metric: str  #: one of METRICS, or the name of a match rate in the runs' metrics
    clock: str  #: one of CLOCKS
    seeds: int
    at: list[float]
    mean: list[float]
    low: list[float] | None  #: None for a single seed
    high: list[float] | None


def interquartile_mean(values: ArrayLike) -> NDArray[np.float64]:
    """The mean along the last axis, without the lowest and the highest quarter (rounded down).

    >>> float(interquartile_mean([100, 2, 0, 4]))
    3.0
    """
    ordered = np.sort(np.asarray(values, np.float64))
    cut = ordered.shape[-1] // 4
    return ordered[..., cut : ordered.shape[-1] - cut].mean(axis=-1)


def learning_curves(
    config: str, histories: Sequence[History], rng: np.random.Generator
) -> list[Curve]:
    """A curve for each metric that these runs recorded, on each clock."""
    curves = (
        curve_over_seeds(config, histories, metric, clock, rng)
        for metric in METRICS
        for clock in CLOCKS
    )
    return list(filter(None, curves))


def seed_interval(values: NDArray[np.float64], rng: np.random.Generator) -> list[Any] | None:
    """The 95% bootstrap interval of the interquartile mean over the last axis, if that has two."""
    if (seeds := values.shape[-1]) == 1:
        return None
    resampled = values[..., rng.integers(seeds, size=(_RESAMPLES, seeds))]
    return np.percentile(interquartile_mean(resampled), [2.5, 97.5], axis=-1).tolist()


def proof_rows(history: History) -> tuple[dict[str, Any] | None, dict[str, Any] | None]:
    """The row at which a run was first proven, and the one from which it stayed so."""
    first = lasting = None
    for row in history:
        if row.get("audit/proven"):
            first, lasting = first or row, lasting or row
        elif "audit/proven" in row:
            lasting = None
    return first, lasting


def curve_over_seeds(
    config: str, histories: Sequence[History], metric: str, clock: str, rng: np.random.Generator
) -> Curve | None:
    """A seed is interpolated between its evaluations, and keeps its last one after its end."""
    series = [points for history in histories if len(points := _series(history, metric, clock))]
    if not series:
        return None
    at = np.unique(np.concatenate([points[:, 0] for points in series]))
    at = at[at >= max(points[0, 0] for points in series)]
    if len(at) > _MAX_POINTS:
        at = np.geomspace(at[0], at[-1], _MAX_POINTS)
    values = np.stack([np.interp(at, *points.T) for points in series], axis=1)
    low, high = seed_interval(values, rng) or (None, None)
    mean = interquartile_mean(values).tolist()
    return Curve(config, metric, clock, len(series), at.tolist(), mean, low, high)


def _series(history: History, metric: str, clock: str) -> NDArray[np.float64]:
    """(n, 2): the clock and the metric, wherever it was measured after some training."""
    # One source for a whole curve: matches may open at random, which exact odds never do.
    odds = "exact" if history and "exact/random/o/loss_rate" in history[-1] else "eval"
    points = [(row[clock], _measure(row, metric, odds)) for row in history if row[clock] > 0]
    return np.array([point for point in points if point[1] is not None], np.float64)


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
