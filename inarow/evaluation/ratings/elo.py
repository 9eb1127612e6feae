"""Elo ratings from a Bradley-Terry fit, in which a tie is half a win."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_ELO_PER_LOGIT = 400 / np.log(10)
# Each player gets this many tied games against an average one, so a perfect score stays finite.
_PRIOR_GAMES = 2
_RESAMPLES = 500


def fit_elo(points: Floats, anchor: int = 0) -> Floats:
    """Ratings with `anchor` at 0, where `points[i, j]` is what player i took from player j.

    >>> fit_elo(np.array([[0, 1e6], [10e6, 0]])).round().tolist()
    [0.0, 400.0]
    """
    games, logits = points + points.T, np.zeros(len(points))
    for _ in range(200):  # Newton's method on a concave likelihood, in steps of at most 1
        chances, against_average = _sigmoid(logits[:, None] - logits), _sigmoid(logits)
        slope = (points - games * chances).sum(axis=1) + _PRIOR_GAMES * (0.5 - against_average)
        weights = games * chances * (1 - chances)
        own = weights.sum(axis=1) + _PRIOR_GAMES * against_average * (1 - against_average)
        step = np.linalg.solve(np.diag(own) - weights, slope)
        logits += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-7:
            break
    return (logits - logits[anchor]) * _ELO_PER_LOGIT


def elo_intervals(points: Floats, anchor: int, rng: np.random.Generator) -> Floats:
    """(players, 2): 95% intervals from `points[i, j, opening]`, by resampling whole openings.

    Games that share an opening are not independent, so they are drawn together. An interval is
    for a player's place against the mean of all, so the anchor's luck does not widen the others.
    """
    openings = points.shape[2]
    draws = rng.multinomial(openings, np.full(openings, 1 / openings), _RESAMPLES)
    ratings = np.array([fit_elo(points @ counts) for counts in draws])
    ratings += fit_elo(points.sum(axis=2), anchor).mean() - ratings.mean(axis=1, keepdims=True)
    return np.percentile(ratings, [2.5, 97.5], axis=0).T


def _sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)
