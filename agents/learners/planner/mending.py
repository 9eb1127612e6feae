"""Counterexample-guided repair: the last mistakes are mended by changing the network very little.

Training mends them too, but it also reorders moves that are tied. Each such change leads to a new
tree of positions, with about as many mistakes as the old one had.
"""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from inarow.agents.episodes import Episodes
from inarow.agents.learners.planner.natural_gradient import NaturalGradient
from inarow.agents.networks.layers import planes_of
from inarow.game.arrays import Bitboards, Masks, Observations, Positions, Results, Scores
from inarow.game.encoding import bitboards_of, grids, masks_of, positions_of
from inarow.kernels.bits import word_axis

#: A good move is pushed towards this lead, and is safely first at half of it.
_LEAD = 0.01
#: A favourite that leads by less than this may be overtaken, so it is held for the first steps.
_SAFE_LEAD = 0.05
_HOLDING_STEPS, _MOST_STEPS = 20, 60
#: The share of the remaining shortfall that a step aims to make up.
_STEP = 0.7
#: What should not change is a softmax of the scores at this temperature.
_TEMPERATURE = 0.03
_BATCH = 128
_ROUNDING = 1e-5
_NO_SCORE = -9.0


class Constraints(NamedTuple):
    """In each position, a `good` move is to lead the other legal ones by a margin."""

    positions: Positions
    legal: Bitboards
    good: Bitboards
    margins: NDArray[np.float32]

    @classmethod
    def none(cls, cells: int) -> "Constraints":
        moves = np.empty((0, *word_axis(cells)), np.int64)
        return cls(np.stack([moves, moves], axis=1), moves, moves, np.empty(0, np.float32))

    def select(self, chosen: NDArray[Any]) -> "Constraints":
        return Constraints._make(array[chosen] for array in self)

    def updated(self, newer: "Constraints") -> "Constraints":
        """Each position once, with its newest constraint."""
        both = Constraints._make(np.concatenate([*pair]) for pair in zip(newer, self, strict=True))
        return both.select(np.unique(both.positions, axis=0, return_index=True)[1])


def find_mistakes(
    games: Episodes, goals: Results, exact_values: Callable[[Positions], Scores], most: int
) -> Constraints:
    """In each game, the last own position in which the goal may still have been within reach.

    Its good moves are those that `exact_values` shows to reach it, or else those that it leaves
    open. It stops once it has more than `most`.
    """
    positions, legal = positions_of(games.observations), bitboards_of(games.masks)
    game = np.repeat(np.arange(len(goals)), np.diff(games.ends, prepend=0))
    moves_left = games.ends[game] - np.arange(len(games))
    unexplained, found = np.ones(len(goals), np.bool_), Constraints.none(games.masks.shape[1])
    for distance in range(1, moves_left.max() + 1):
        moves = np.flatnonzero((moves_left == distance) & games.own & unexplained[game])
        distinct, copies = np.unique(positions[moves], axis=0, return_inverse=True)
        values = exact_values(distinct)[copies]
        # The move that was played fails, as all that could have followed it does.
        others = games.masks[moves] != 0
        others[np.arange(len(moves)), games.actions[moves]] = False
        reaching = others & (np.sign(values) >= goals[game[moves], None])
        good = np.where(reaching.any(axis=1, keepdims=True), reaching, others & np.isnan(values))
        unexplained[game[moves]] = ~good.any(axis=1)
        margins = np.full(len(good), _LEAD, np.float32)
        new = Constraints(positions[moves], legal[moves], _moves(good), margins)
        found = found.updated(new.select(good.any(axis=1)))
        if len(found.good) > most:
            break
    return found


def mend(
    network: nn.Module,
    mistakes: Constraints,
    observations: Observations,
    masks: Masks,
    rng: np.random.Generator,
) -> bool:
    """Descend until the `mistakes` are mended, or else leave `network` as it was.

    Its moves in the positions given by `observations` and `masks` are changed least.
    """
    shape, before = observations.shape[1:3], copy.deepcopy(network.state_dict())
    batches = np.array_split(rng.permutation(len(masks)), 1 + len(masks) // _BATCH)
    logits = (_scores(network, observations[some], masks[some]) / _TEMPERATURE for some in batches)
    gradient = NaturalGradient(network, logits, rng)
    with_held = _narrow_leads(network, observations, masks).updated(mistakes)
    for step in range(_MOST_STEPS):
        constraints = with_held if step < _HOLDING_STEPS else mistakes
        with torch.no_grad():
            short = _shortfalls(network, shape, constraints).cpu().numpy()
        if (short <= constraints.margins / 2).all():
            return True
        loss = _shortfalls(network, shape, constraints.select(short > 0)).square().sum()
        gradient.descend(loss, 2 * _STEP * loss.item())
    network.load_state_dict(before)
    return False


@torch.no_grad()
def _narrow_leads(network: nn.Module, observations: Observations, masks: Masks) -> Constraints:
    """That each favourite with a narrow lead stays first."""
    scores = _scores(network, observations, masks).cpu().numpy()
    behind = scores.max(axis=1, keepdims=True) - scores
    tied = behind < _ROUNDING  # as mirror images are
    leads = behind.min(axis=1, where=~tied, initial=np.inf)
    positions, legal = positions_of(observations), bitboards_of(masks)
    held = Constraints(positions, legal, _moves(tied), (leads / 2).clip(max=_LEAD))
    return held.select(leads < _SAFE_LEAD)


def _shortfalls(network: nn.Module, shape: tuple[int, int], constraints: Constraints) -> Tensor:
    legal, good = (
        masks_of(moves, shape[0] * shape[1]) for moves in (constraints.legal, constraints.good)
    )
    scores = _scores(network, grids(constraints.positions, *shape), legal)
    is_good = scores.new_tensor(good).bool()
    leads = scores.where(is_good, _NO_SCORE).amax(1) - scores.where(~is_good, _NO_SCORE).amax(1)
    return (scores.new_tensor(constraints.margins) - leads).relu()


def _scores(network: nn.Module, observations: Observations, masks: Masks) -> Tensor:
    scores, _ = network(planes_of(observations, masks).to(next(network.parameters()).device))
    return torch.where(scores.new_tensor(masks).bool(), scores, _NO_SCORE)


def _moves(chosen: NDArray[np.bool_]) -> Bitboards:
    return bitboards_of(chosen.view(np.int8))
