"""The ways to search a batch of positions, each under the name of its paper."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.agents.search.knowledge import note_search_of
from inarow.agents.search.model import Guide
from inarow.agents.search.running import Roots, search
from inarow.agents.search.selection import Rule
from inarow.agents.search.simulation import Settings
from inarow.agents.search.tree import Floats
from inarow.errors import InputError, check_range
from inarow.game.arrays import ONGOING, Actions, Masks, Observations, Positions, Scores
from inarow.game.encoding import positions_of
from inarow.game.rules import RuleSet
from inarow.kernels.jit import no_alloc_kernel

MAX_SIMULATIONS = 100_000
#: A move's value is trusted once it has this share of the most visits.
_WELL_VISITED = 0.15
_LEAST_WEIGHT = 1e-300
_NO_SCHEDULE = np.empty(0, np.int64)


class Searched(NamedTuple):
    """What a search found, with a row for each position."""

    moves: Actions  #: the ones to play; always legal
    policies: Scores  #: (n, cells): shares that add up to 1, and improve on the model's
    values: Floats  #: for the side to move; exact if proven, and NaN where its move is forced
    visits: Scores  #: (n, cells): each move's simulations; `caution` lifts its choice's to the top


def puct_search(
    rules: RuleSet,
    guide: Guide,
    observations: Observations,
    masks: Masks,
    *,
    simulations: int,
    noise: Scores | None = None,
    noise_share: float = 0.25,
    go_on: Callable[[], bool] | None = None,
) -> Searched:
    """AlphaZero's search (Silver and others, 2018). The policy is the shares of the visits.

    Args:
        rules: A learner's `found_rules`. A `Game` works too, and labels a learner `simulator`.
        simulations: For each position, up to 100,000. The model is asked about a leaf of each
            position's tree at once.
        noise: Probabilities, (n, cells), of which `noise_share` is mixed into the model's at the
            roots.
        go_on: Asked now and then. The search ends early if it answers False.

    >>> import inarow
    >>> game, guide = inarow.load_game("3x3"), Guide(lambda _, masks: (masks, np.zeros(len(masks))))
    >>> corner = inarow.batch.empty_positions(1)
    >>> _ = inarow.batch.play(game, corner, [0])
    >>> puct_search(game, guide, *inarow.batch.observe(game, corner), simulations=3000).moves
    array([4])
    """
    check_range("The share of noise", noise_share, 0, 1)
    positions = checked_positions(rules, observations, masks)
    if noise is not None and (
        np.shape(noise) != np.shape(masks) or not np.min(noise, initial=0) >= 0
    ):
        raise InputError(f"The noise must be probabilities of the shape {np.shape(masks)}.")
    share = 0.0 if noise is None else float(noise_share)
    settings = settings_of(guide, simulations)._replace(noise_share=share)
    roots = search(rules.compiled, guide.model, positions, settings, noise, go_on)
    return by_visits(roots, masks, guide.caution)


def uct_search(
    rules: RuleSet,
    guide: Guide,
    observations: Observations,
    masks: Masks,
    *,
    simulations: int,
    go_on: Callable[[], bool] | None = None,
) -> Searched:
    """With no priors (Kocsis and Szepesvári, 2006)."""
    positions = checked_positions(rules, observations, masks)
    settings = settings_of(guide, simulations, uct=True)
    return by_visits(search(rules.compiled, guide.model, positions, settings, go_on=go_on), masks)


def gumbel_search(
    rules: RuleSet,
    guide: Guide,
    observations: Observations,
    masks: Masks,
    *,
    simulations: int,
    rng: np.random.Generator,
    considered: int = 8,
    value_scale: float = 20,
) -> Searched:
    """Gumbel AlphaZero's search (Danihelka and others, 2022), which needs only a few simulations.

    Its moves are drawn, so they explore by themselves. It departs in a fixed `value_scale`, and in
    using PUCT below the root. The first arguments are those of `puct_search`.

    Args:
        considered: It draws so many moves by the model's probabilities, and halves their number
            as the simulations go on.
        value_scale: What a move's logit gains in the policy for being valued higher by 1.
    """
    check_range("The moves considered", considered, 2, 256)
    check_range("The value scale", value_scale, 0, 100)
    positions, scale = checked_positions(rules, observations, masks), float(value_scale)
    settings = settings_of(guide, simulations)
    halving = settings.rule._replace(
        schedule=_halving_schedule(considered, simulations), value_scale=scale
    )
    settings = settings._replace(rule=halving)
    noise = rng.gumbel(size=np.shape(masks)).astype(np.float32)
    roots = search(rules.compiled, guide.model, positions, settings, noise)
    found = Searched(
        moves=np.empty(len(masks), np.int64),
        policies=np.empty_like(noise),
        values=np.empty(len(masks), np.float32),
        visits=roots.visits,
    )
    _improve(roots, np.not_equal(masks, 0), noise, scale, np.empty(rules.cells), found)
    return found


def check_simulations(simulations: int) -> None:
    if not 1 <= simulations <= MAX_SIMULATIONS:
        raise InputError(f"A search takes from 1 to {MAX_SIMULATIONS:,} simulations.")


def checked_positions(rules: RuleSet, observations: Observations, masks: Masks) -> Positions:
    if not isinstance(rules, RuleSet):
        raise InputError(
            f"A search needs rules, not {rules!r:.40}. For its `found_rules`, a learner must set "
            "`finds_rules = True`."
        )
    given, count = (np.shape(observations), np.shape(masks)), len(masks)
    if given != (wanted := ((count, *rules.shape, 2), (count, rules.cells))):
        raise InputError(f"These rules take observations and masks of {wanted}, not {given}.")
    if not np.any(masks, axis=1).all():
        raise InputError("A search needs a legal move in each position, and one mask has none.")
    note_search_of(rules)
    return positions_of(observations)


def settings_of(guide: Guide, simulations: int, uct: bool = False) -> Settings:
    check_simulations(simulations)
    check_range("A guide's exploration", guide.exploration, 0, 1000)
    check_range("A guide's forcing_nodes", guide.forcing_nodes, 0, 1_000_000)
    check_range("A guide's temperature", guide.temperature, 0.1, 100)
    check_range("A guide's pessimism", guide.pessimism, 0, 2)
    check_range("A guide's three_nodes", guide.three_nodes, 0, 1000)
    rule = Rule(
        exploration=float(guide.exploration),
        pessimism=float(guide.pessimism),
        uct=uct,
        schedule=_NO_SCHEDULE,
        value_scale=0.0,
    )
    return Settings(
        simulations=int(simulations),
        rule=rule,
        forcing_nodes=int(guide.forcing_nodes),
        three_nodes=int(guide.three_nodes) if guide.forcing_nodes else 0,
        temperature=float(guide.temperature),
    )


def by_visits(roots: Roots, masks: Masks, caution: float = 0) -> Searched:
    """The priors count as one more visit, which breaks ties.

    Where the rules are wrong about what is legal, the mask decides.
    """
    if caution:
        roots = roots._replace(visits=_surest_first(roots, caution))
    weights = np.where(masks, roots.visits + roots.priors.astype(np.float64) + _LEAST_WEIGHT, 0)
    moves = weights.argmax(axis=1)
    played = np.arange(len(moves)), moves
    values = np.where(roots.visits[played] > 0, roots.move_values[played], roots.estimates)
    return Searched(
        moves=moves,
        policies=(weights / weights.sum(axis=1, keepdims=True)).astype(np.float32),
        values=np.where(roots.results == ONGOING, values, roots.results).astype(np.float32),
        visits=roots.visits,
    )


def _surest_first(roots: Roots, caution: float) -> Scores:
    """The visits, with one more than the most for the move with the best lower confidence bound.

    A move that turned out well late in the search has had no time to gather visits.
    """
    visits, most = roots.visits, roots.visits.max(axis=1, keepdims=True)
    bounds = roots.move_values - caution / np.sqrt(visits.clip(1))
    bounds[visits <= _WELL_VISITED * most] = -np.inf
    surest = (bounds == bounds.max(axis=1, keepdims=True)) & (visits > 0)
    return np.where(surest, most + 1, visits)


@no_alloc_kernel
def _improve(
    roots: Roots,
    legal: NDArray[np.bool_],
    noise: Scores,
    value_scale: float,
    weights: NDArray[np.float64],
    into: Searched,
) -> None:
    """Gumbel's policy and its value. Of the moves that lasted longest, it plays the best drawn."""
    for root in range(len(legal)):
        visits, priors = roots.visits[root], roots.priors[root]
        unvisited, worth, best = _mixed_value(roots, root), 0.0, (-1.0, -np.inf)
        weights[:] = 0
        for cell in range(len(weights)):
            if legal[root, cell]:
                value = roots.move_values[root, cell] if visits[cell] else unvisited
                weights[cell] = priors[cell] * np.exp(value_scale * (value - 1)) + _LEAST_WEIGHT
                worth += weights[cell] * value
                rank = np.float64(visits[cell]), noise[root, cell] + np.log(weights[cell])
                if rank > best:
                    best, into.moves[root] = rank, cell
        whole = weights.sum()
        for cell in range(len(weights)):
            into.policies[root, cell] = weights[cell] / whole
        if roots.results[root] != ONGOING:
            into.values[root] = roots.results[root]
        else:
            into.values[root] = np.nan if np.isnan(roots.estimates[root]) else worth / whole


@no_alloc_kernel
def _mixed_value(roots: Roots, root: int) -> float:
    """For a move with no visit: a mix of the model's value and those of the other moves."""
    visits, priors, worth = 0.0, 1e-30, 0.0
    for cell in range(roots.visits.shape[1]):
        if roots.visits[root, cell]:
            visits += roots.visits[root, cell]
            priors += roots.priors[root, cell]
            worth += roots.priors[root, cell] * roots.move_values[root, cell]
    estimate = 0.0 if np.isnan(roots.estimates[root]) else roots.estimates[root]
    return (estimate + visits * worth / priors) / (1 + visits)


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
