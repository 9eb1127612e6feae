"""Plays a round of games side by side, and turns it into what a learner may see."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inarow.agents.episodes import Episodes
from inarow.errors import InputError
from inarow.game import batch
from inarow.game.arrays import NO_MOVE, Lines, Positions
from inarow.game.definition import Game
from inarow.game.playout import Policy, play_out
from inarow.game.symmetry import images_of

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
    """Play every game to its end. With `symmetry`, each is then turned or mirrored at random.

    A game that was forfeited says nothing true about the rules, so it is left out.
    """
    lines, _, forfeited = play_out(game, plan.starts, plan.policies, plan.sides, rng)
    if forfeited.all():
        raise InputError("An opponent forfeited every game of a round, so training cannot go on.")
    kept = ~forfeited if forfeited.any() else slice(None)
    mirroring = rng if symmetry else None
    return _episodes_of(game, plan.starts[kept], plan.sides[kept], lines[kept], mirroring)


def _episodes_of(
    game: Game,
    starts: Positions,
    sides: NDArray[np.int64],
    lines: Lines,
    mirroring: np.random.Generator | None,
) -> Episodes:
    """The games that these `lines` finish. `starts` and `sides` are as in a `RoundPlan`."""
    played = lines != NO_MOVE
    if mirroring:
        moved = game.symmetries[mirroring.integers(len(game.symmetries), size=len(lines))]
        starts = images_of(starts, moved)
        lines = np.where(played, np.take_along_axis(moved, lines, 1), NO_MOVE).astype(lines.dtype)
    positions, moves = batch.replay(starts, lines)
    own, ends = (sides == LEARNER)[:, np.arange(game.cells) % 2][played], played.sum(1).cumsum()
    results = batch.play(game, positions[ends - 1], moves[ends - 1])
    return Episodes(*batch.observe(game, positions), moves, own, ends, results)
