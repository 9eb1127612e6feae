"""Ways to stray from the best-scored move, always within the mask."""

import numpy as np

from inarow.envs.arrays import Actions, Masks, Scores
from inarow.envs.player import best_moves, random_legal_moves


def between(first: float, last: float, progress: float) -> float:
    """A linear schedule."""
    return first + (last - first) * progress


def softmax_moves(
    scores: Scores, masks: Masks, temperature: float, rng: np.random.Generator
) -> Actions:
    """Legal moves drawn in proportion to `exp(scores / temperature)`.

    The best score after adding Gumbel noise has that distribution, and nothing can overflow.
    """
    uniform = np.maximum(rng.random(scores.shape, np.float32), 1e-30)
    gumbel = -np.log(-np.log(uniform))
    return best_moves((scores + temperature * gumbel).astype(np.float32), masks)


def sometimes_random(
    actions: Actions, masks: Masks, epsilon: float, rng: np.random.Generator
) -> Actions:
    """`actions`, each replaced by a random legal move with probability `epsilon`."""
    return np.where(rng.random(len(actions)) < epsilon, random_legal_moves(masks, rng), actions)
