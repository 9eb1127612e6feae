"""Elo ratings from a Bradley-Terry fit, in which a tie is half a win, and their intervals."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inarow.evaluation.intervals import t_95
from inarow.evaluation.ratings.seeds import LEAST_SEEDS, margin_over_seeds

Floats = NDArray[np.float64]

#: With fewer different openings, nothing can be said of their luck.
LEAST_OPENINGS = 10

_ELO_PER_LOGIT = 400 / np.log(10)
# Each player gets this many tied games against an average one, so a perfect score stays finite.
_PRIOR_GAMES = 2
# Openings that all ended alike do not show that every one would. So the spread gets that of two
# more, in each of which both games of a pair fall the same way.
_UNSEEN_SPREAD = 4
_FAR = 4000  # more Elo than any match can show


def fit_elo(points: Floats, anchor: int = 0, prior_games: float = _PRIOR_GAMES) -> Floats:
    """Ratings with `anchor` at 0, where `points[i, j]` is what player i took from player j.

    >>> fit_elo(np.array([[0, 1e6], [10e6, 0]])).round().tolist()
    [0.0, 400.0]
    """
    games, logits = points + points.T, np.zeros(len(points))
    for _ in range(200):  # Newton's method on a concave likelihood, in steps of at most 1
        chances, against_average = _sigmoid(logits[:, None] - logits), _sigmoid(logits)
        slope = (points - games * chances).sum(axis=1) + prior_games * (0.5 - against_average)
        prior = np.diag(prior_games * against_average * (1 - against_average))
        step = np.linalg.solve(_information(games, chances) + prior, slope)
        logits += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-7:
            break
    return (logits - logits[anchor]) * _ELO_PER_LOGIT


def performance_rating(points: ArrayLike, games: ArrayLike, ratings: ArrayLike) -> float:
    """Of a player who took `points` in `games` against each of some opponents with `ratings`.

    >>> round(performance_rating([10e6], [11e6], [100]))
    500
    """
    from scipy.optimize import brentq  # slow to import

    opponents = np.asarray(ratings, np.float64)
    prior = _PRIOR_GAMES / len(opponents)  # ties against each

    def surplus(elo: float) -> float:
        expected = np.add(games, prior) * _sigmoid((elo - opponents) / _ELO_PER_LOGIT)
        return float(np.sum(np.add(points, prior / 2) - expected))

    return brentq(surplus, opponents.min() - _FAR, opponents.max() + _FAR)


class Ratings:
    """From `points[i, j, opening]`, against `anchor`.

    Games that share an opening are not independent, so the errors are those of a sandwich
    estimator with a cluster for each opening. They are taken around the fit with no prior, as the
    prior pulls lopsided ratings inwards.
    """

    def __init__(self, points: Floats, anchor: int) -> None:
        totals = points.sum(axis=2)
        self.elo, self._openings = fit_elo(totals, anchor), points.shape[2]
        self._anchor, self._bounded = anchor, _linked_both_ways(totals > 0, anchor)
        self._centres, self._covariance = np.zeros(len(points)), np.zeros(totals.shape)
        if self._openings >= LEAST_OPENINGS:
            among = np.ix_(self._bounded, self._bounded)
            place = int(self._bounded[:anchor].sum())
            self._centres[self._bounded] = centres = fit_elo(totals[among], place, 1e-6)
            self._covariance[among] = _covariance(points[among], centres, place)

    def interval_of(self, player: int) -> tuple[float, float] | None:
        """95%. The anchor has none, as it is 0 by definition."""
        return None if player == self._anchor else self.interval_between([player], [self._anchor])

    def interval_over_seeds(self, players: list[int]) -> tuple[float, float] | None:
        """95%, for the interquartile mean of these: it allows for other seeds and openings."""
        if len(players) < LEAST_SEEDS:
            return None
        return self.interval_between(players, [self._anchor])

    def interval_between(self, ahead: list[int], behind: list[int]) -> tuple[float, float] | None:
        """95%, for the gap between two interquartile means. With enough seeds it allows for others.

        None if the openings are too few, or if the games put no bound on one of the ratings.
        """
        weights = self._weights_of(ahead) - self._weights_of(behind)
        if self._openings < LEAST_OPENINGS or not self._bounded[weights != 0].all():
            return None
        of_openings = t_95(self._openings - 1) * np.sqrt(weights @ self._covariance @ weights)
        of_seeds = (margin_over_seeds(self.elo[players]) or 0 for players in (ahead, behind))
        margin = math.hypot(of_openings, *of_seeds)
        centre, shown = weights @ self._centres, weights @ self.elo
        return float(min(centre - margin, shown)), float(max(centre + margin, shown))

    def _weights_of(self, players: list[int]) -> Floats:
        """Of all players, in the interquartile mean of these."""
        ordered, cut = sorted(players, key=self.elo.item), len(players) // 4
        weights, middle = np.zeros(len(self.elo)), ordered[cut : len(players) - cut]
        weights[middle] = 1 / len(middle)
        return weights


def _covariance(points: Floats, elo: Floats, anchor: int) -> Floats:
    openings, games = points.shape[2], points + points.swapaxes(0, 1)
    chances = _sigmoid((elo[:, None] - elo) / _ELO_PER_LOGIT)
    surprises = points.sum(axis=1) - np.einsum("ijk,ij->ik", games, chances)
    information = _information(games.sum(axis=2), chances)
    spread = surprises @ surprises.T * openings / (openings - 1)
    spread += information * _UNSEEN_SPREAD / openings
    others = np.ix_(*[np.arange(len(elo)) != anchor] * 2)
    inverse = np.zeros_like(information)
    inverse[others] = np.linalg.inv(information[others])
    return inverse @ spread @ inverse * _ELO_PER_LOGIT**2


def _information(games: Floats, chances: Floats) -> Floats:
    weights = games * chances * (1 - chances)
    return np.diag(weights.sum(axis=1)) - weights


def _linked_both_ways(scored: NDArray[np.bool_], anchor: int) -> NDArray[np.bool_]:
    """Who took points from the anchor and gave it some, if only by way of others (Ford, 1957)."""
    from scipy.sparse.csgraph import connected_components  # slow to import

    _, components = connected_components(scored, connection="strong")
    return components == components[anchor]


def _sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)
