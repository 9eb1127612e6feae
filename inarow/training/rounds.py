"""Plays a round of games side by side, and turns it into what a learner may see."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inarow.agents.episodes import Episodes
from inarow.game import batch
from inarow.game.arrays import NO_MOVE, Actions, Lines, Positions
from inarow.game.definition import Game
from inarow.game.playout import Policy, play_out
from inarow.game.symmetry import image_of
from inarow.kernels.jit import kernel

#: The learner's place among the policies.
LEARNER = 0


@dataclass(frozen=True)
class RoundPlan:
    """Where each game of a round starts, and who plays it."""

    starts: Positions
    policies: Sequence[Policy]
    #: (games, 2): the places in `policies` of the side that moves first, and of the other.
    sides: NDArray[np.int64]


def play_round(
    game: Game, plan: RoundPlan, rng: np.random.Generator, symmetry: bool = False
) -> Episodes:
    """Play every game to its end. With `symmetry`, each is then turned or mirrored at random."""
    actions, _ = play_out(game, plan.starts, plan.policies, plan.sides, rng)
    return episodes_of(game, plan.starts, plan.sides, actions, rng if symmetry else None)


def episodes_of(
    game: Game,
    starts: Positions,
    sides: NDArray[np.int64],
    actions: Lines,
    mirroring: np.random.Generator | None = None,
) -> Episodes:
    """The games that these `actions` finish. `starts` and `sides` are as in a `RoundPlan`."""
    lengths = (actions != NO_MOVE).sum(axis=1)
    views = np.zeros_like(lengths)
    if mirroring:
        views = mirroring.integers(len(game.symmetries), size=len(actions))
    positions, moves, own = _replay(starts, sides, actions, lengths, game.symmetries, views)
    ends = lengths.cumsum()
    results = batch.play(game, positions[ends - 1], moves[ends - 1])
    return Episodes(*batch.observe(game, positions), moves, own, ends, results)


@kernel
def _replay(
    starts: Positions,
    sides: NDArray[np.int64],
    actions: Lines,
    lengths: NDArray[np.int64],
    symmetries: NDArray[np.int64],
    views: NDArray[np.int64],
) -> tuple[Positions, Actions, NDArray[np.bool_]]:
    """Every move in order, seen through its game's symmetry: where, what, and if the learner's."""
    total = lengths.sum()
    positions = np.empty((total, 2), np.int64)
    moves, by_learner = np.empty(total, np.int64), np.empty(total, np.bool_)
    index = 0
    for game in range(len(starts)):
        view = symmetries[views[game]]
        own, other = image_of(view, starts[game, 0]), image_of(view, starts[game, 1])
        for turn in range(lengths[game]):
            cell = view[actions[game, turn]]
            positions[index, 0], positions[index, 1] = own, other
            moves[index], by_learner[index] = cell, sides[game, turn % 2] == LEARNER
            own, other = other, own | 1 << cell
            index += 1
    return positions, moves, by_learner
