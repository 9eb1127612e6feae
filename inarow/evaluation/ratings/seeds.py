"""A measure over several seeds, which lie along the last axis."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inarow.evaluation.intervals import t_95

#: Two seeds say next to nothing about a third.
LEAST_SEEDS = 3


def interquartile_mean(values: ArrayLike) -> NDArray[np.float64]:
    """The mean without the lowest and the highest quarter (rounded down).

    >>> float(interquartile_mean([100, 2, 0, 4]))
    3.0
    """
    ordered = np.sort(np.asarray(values, np.float64))
    cut = ordered.shape[-1] // 4
    return ordered[..., cut : ordered.shape[-1] - cut].mean(axis=-1)


def margin_over_seeds(values: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """Half the width of a 95% interval for the interquartile mean; None with too few seeds.

    This is Student's interval for a trimmed mean (Tukey and McLaughlin, 1963). A bootstrap of few
    seeds is far too narrow.
    """
    if (seeds := values.shape[-1]) < LEAST_SEEDS:
        return None
    cut, ordered = seeds // 4, np.sort(values)
    kept = seeds - 2 * cut
    winsorised = ordered.clip(ordered[..., [cut]], ordered[..., [seeds - 1 - cut]])
    return t_95(kept - 1) * np.sqrt(seeds * winsorised.var(axis=-1) / (kept * (kept - 1)))
