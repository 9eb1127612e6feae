"""The ways to search a batch of roots, each under the name of its paper."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from inarow.agents.search.running import Search, Searched, search
from inarow.agents.search.tree import Floats
from inarow.errors import InputError
from inarow.game.arrays import ONGOING, Actions, Positions, Scores

MAX_SIMULATIONS = 100_000
#: A move's value is trusted once it has this share of the most visits.
_WELL_VISITED = 0.15


def check_simulations(simulations: int) -> None:
    if not 1 <= simulations <= MAX_SIMULATIONS:
        raise InputError(f"A search takes from 1 to {MAX_SIMULATIONS:,} simulations.")


def uct(how: Search, roots: Positions, go_on: Callable[[], bool] | None = None) -> Searched:
    """With no priors (Kocsis and Szepesvári, 2006)."""
    settings = how.settings._replace(uct=True)
    return search(how, roots, settings, go_on=go_on)


def puct(
    how: Search,
    roots: Positions,
    noise: Scores | None = None,
    noise_share: float = 0,
    go_on: Callable[[], bool] | None = None,
) -> Searched:
    """With `noise` mixed into the priors of the roots (Silver and others, 2018)."""
    settings = how.settings._replace(noise_share=float(noise_share))
    found = search(how, roots, settings, noise, go_on)
    return found._replace(visits=_surest_first(found, how.caution)) if how.caution else found


def _surest_first(found: Searched, caution: float) -> Scores:
    """The visits, with one more than the most for the move with the best lower confidence bound.

    A move that turned out well late in the search has had no time to gather visits.
    """
    visits, most = found.visits, found.visits.max(axis=1, keepdims=True)
    bounds = found.move_values - caution / np.sqrt(visits.clip(1))
    bounds[visits <= _WELL_VISITED * most] = -np.inf
    surest = (bounds == bounds.max(axis=1, keepdims=True)) & (visits > 0)
    return np.where(surest, most + 1, visits)


def gumbel(
    how: Search, roots: Positions, considered: int, value_scale: float, rng: np.random.Generator
) -> tuple[Actions, Scores, Floats]:
    """Moves, the improved policy and its values (Danihelka and others, 2022).

    It draws `considered` moves by the priors, and halves their number as the simulations go on.
    A value is NaN where a move is forced. It departs in a fixed `value_scale`, and in using PUCT
    below the root.
    """
    noise = rng.gumbel(size=(len(roots), how.rules["cells"])).astype(np.float32)
    schedule = _halving_schedule(considered, how.simulations)
    settings = how.settings._replace(schedule=schedule, value_scale=float(value_scale))
    visits, priors, values, estimates, results = search(how, roots, settings, noise)
    # A move with no visit is worth a mix of the model's value and those of the other moves.
    tried, counts = priors * (visits > 0), visits.sum(axis=1)
    searched = (tried * values).sum(axis=1) / np.maximum(tried.sum(axis=1), 1e-30)
    mixed = (np.nan_to_num(estimates) + counts * searched) / (1 + counts)
    values = np.where(visits > 0, values, mixed[:, None])
    policies = priors * np.exp(value_scale * (values - 1), dtype=np.float64)
    policies /= policies.sum(axis=1, keepdims=True)
    finalists = (priors > 0) & (visits == visits.max(axis=1, keepdims=True))
    moves = np.where(finalists, noise + np.log(policies + 1e-300), -np.inf).argmax(axis=1)
    worth = np.where(np.isnan(estimates), np.nan, (policies * values).sum(axis=1))
    worth = np.where(results == ONGOING, worth, results)
    return moves, policies.astype(np.float32), worth.astype(np.float32)


@cache
def _halving_schedule(considered: int, simulations: int) -> NDArray[np.int64]:
    """For each simulation, how many visits the move that it goes to has had.

    >>> _halving_schedule(4, 12).tolist()
    [0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4]
    """
    phases, schedule, visits = math.ceil(math.log2(considered)), list[int](), 0
    while len(schedule) < simulations:
        for _ in range(max(1, simulations // (phases * considered))):
            schedule, visits = schedule + [visits] * considered, visits + 1
        considered = max(2, considered // 2)
    return np.array(schedule[:simulations], np.int64)
