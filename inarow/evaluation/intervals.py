"""Confidence intervals."""

import math
from statistics import NormalDist

Z_95 = NormalDist().inv_cdf(0.975)


def t_95(degrees_of_freedom: int) -> float:
    """The standard errors on each side of a 95% interval, by Student's t.

    >>> round(t_95(2), 3)
    4.303
    """
    from scipy.special import stdtrit  # slow to import

    return float(stdtrit(degrees_of_freedom, 0.975))


def wilson_interval(rate: float, trials: int) -> tuple[float, float]:
    """A 95% interval for a rate, which keeps its width at 0% and 100%.

    >>> [round(end, 4) for end in wilson_interval(1, 40)]
    [0.9124, 1.0]
    """
    centre = rate * trials + Z_95**2 / 2
    spread = Z_95 * math.sqrt(trials * rate * (1 - rate) + Z_95**2 / 4)
    low, high = ((centre + side * spread) / (trials + Z_95**2) for side in (-1, 1))
    return (0.0 if rate == 0 else low), (1.0 if rate == 1 else high)
