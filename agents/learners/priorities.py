"""Drawing examples to train on, the worst most often (Schaul and others, 2016)."""

import numpy as np
from numpy.typing import NDArray


def priorities_of(losses: NDArray[np.float32], least: float = 0.02) -> NDArray[np.floating]:
    """The `least` one is above 0, so that what was learned is checked again now and then."""
    return np.sqrt(losses.clip(0, 1)) + least


def draw_by(
    priorities: NDArray[np.floating], shape: tuple[int, int], rng: np.random.Generator
) -> NDArray[np.int64]:
    """Indices, each as likely as its priority, with no importance weights."""
    totals = priorities.cumsum(dtype=np.float64)
    return totals.searchsorted(rng.random(shape) * totals[-1:])
