"""Plays a round of games side by side, and turns it into what a learner may see."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.agents.learners.episodes import Episodes
from inarow.envs import batch
from inarow.envs.arrays import ONGOING, Actions, Masks, Observations, Positions
from inarow.envs.bits import lowest_cell, without_lowest
from inarow.envs.game import Game
from inarow.errors import InputError
from inarow.jit import kernel

Mover: TypeAlias = Callable[[Observations, Masks, np.random.Generator], Actions]

#: The learner's place among the movers.
LEARNER = 0


@dataclass(frozen=True)
class Lineup:
    """Where each game of a round starts, and who plays it."""

    starts: Positions
    movers: Sequence[Mover]
    #: (games, 2): the places in `movers` of the side that moves first, and of the other.
    sides: NDArray[np.int64]


def play_round(
    game: Game, lineup: Lineup, rng: np.random.Generator, symmetry: bool = False
) -> Episodes:
    """Play every game to its end. With `symmetry`, each is then turned or mirrored at random."""
    count = len(lineup.starts)
    running, positions, sides = np.arange(count), lineup.starts.copy(), lineup.sides
    lengths, results = np.zeros(count, np.int64), np.empty(count, np.int8)
    actions = np.empty((count, game.cells), np.int64)
    for turn in range(game.cells):
        chosen = _choose(game, positions, lineup.movers, sides[:, turn % 2], rng)
        outcomes = batch.play(game, positions, chosen)
        actions[running, turn], results[running], lengths[running] = chosen, outcomes, turn + 1
        kept = np.flatnonzero(outcomes == ONGOING)
        if not len(kept):
            break
        running, positions, sides = running[kept], positions.take(kept, 0), sides.take(kept, 0)

    views = rng.integers(len(game.symmetries), size=count) if symmetry else np.zeros_like(lengths)
    positions, moves, own = _replay(
        lineup.starts, lineup.sides, actions, lengths, game.symmetries, views
    )
    return Episodes(*batch.observe(game, positions), moves, own, lengths.cumsum(), results)


def _choose(
    game: Game,
    positions: Positions,
    movers: Sequence[Mover],
    to_move: NDArray[np.int64],
    rng: np.random.Generator,
) -> Actions:
    actions = np.empty(len(positions), np.int64)
    for place, mover in enumerate(movers):
        games = np.flatnonzero(to_move == place)
        if len(games):
            chosen = np.asarray(mover(*batch.observe(game, positions.take(games, 0)), rng))
            if chosen.shape != games.shape or chosen.dtype.kind not in "iu":
                raise InputError(f"A player must return {len(games)} whole numbers, one a game.")
            actions[games] = chosen
    return actions


@kernel
def _replay(
    starts: Positions,
    sides: NDArray[np.int64],
    actions: NDArray[np.int64],
    lengths: NDArray[np.int64],
    symmetries: NDArray[np.int64],
    views: NDArray[np.int64],
) -> tuple[Positions, Actions, NDArray[np.bool_]]:
    """Every move in order, seen through its game's symmetry: where, what, and if the learner's."""
    total = lengths.sum()
    positions = np.empty((total, 2), np.int64)
    moves, own = np.empty(total, np.int64), np.empty(total, np.bool_)
    index = 0
    for game in range(len(starts)):
        view = symmetries[views[game]]
        mover, waiter = _moved(starts[game, 0], view), _moved(starts[game, 1], view)
        for turn in range(lengths[game]):
            cell = view[actions[game, turn]]
            positions[index, 0], positions[index, 1] = mover, waiter
            moves[index], own[index] = cell, sides[game, turn % 2] == LEARNER
            mover, waiter = waiter, mover | 1 << cell
            index += 1
    return positions, moves, own


@kernel
def _moved(marks: int, view: NDArray[np.int64]) -> int:
    moved = 0
    while marks != 0:
        moved |= 1 << view[lowest_cell(marks)]
        marks = without_lowest(marks)
    return moved
