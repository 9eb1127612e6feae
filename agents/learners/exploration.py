"""The best-scored move and ways to stray from it, always within the mask."""

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import Actions, Masks, Scores
from inarow.game.moves import best_moves
from inarow.kernels.jit import no_alloc_kernel


def between(first: float, last: float, progress: float) -> float:
    """A linear schedule."""
    return first + (last - first) * progress


@no_alloc_kernel
def best_value(values: NDArray[np.float32], mask: NDArray[np.int8]) -> float:
    """The highest of one grid's values among its legal moves."""
    best = -np.inf
    for cell in range(len(mask)):
        best = max(best, values[cell] if mask[cell] else -np.inf)
    return best


def softmax_moves(
    scores: Scores, masks: Masks, temperature: float, rng: np.random.Generator
) -> Actions:
    """Legal moves drawn in proportion to `exp(scores / temperature)`.

    The best score after adding Gumbel noise has that distribution, and nothing can overflow.
    """
    uniform = np.maximum(rng.random(scores.shape, np.float32), 1e-30)
    gumbel = -np.log(-np.log(uniform))
    return best_moves((scores + temperature * gumbel).astype(np.float32), masks)
