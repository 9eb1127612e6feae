"""Plays many games side by side, for matches and for training alike."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game import batch
from inarow.game.arrays import (
    NO_MOVE,
    ONGOING,
    Actions,
    Lines,
    Masks,
    Observations,
    Positions,
    Results,
)
from inarow.game.definition import Game

#: Chooses moves, as a player's `act` does. The last argument is a random generator, or None.
Policy: TypeAlias = Callable[[Observations, Masks, Any], Actions]

_BATCH = 4096


def moves_of(
    game: Game, policy: Policy, positions: Positions, rng: np.random.Generator | None = None
) -> Actions:
    """The policy's move in any number of positions, asked a batch at a time and checked."""
    moves = np.empty(len(positions), np.int64)
    for start in range(0, len(positions), _BATCH):
        asked = positions[start : start + _BATCH]
        actions = policy(*batch.observe(game, asked), rng)
        moves[start : start + _BATCH] = batch.legal_actions(game, asked, actions)
    return moves


def play_out(
    game: Game,
    starts: Positions,
    policies: Sequence[Policy],
    sides: NDArray[np.integer],
    rng: np.random.Generator,
) -> tuple[Lines, Results]:
    """Each game's moves from its start, and its result for the maker of the last one.

    `sides`, (n, 2), has the indexes among `policies` of the side that moves first and the other.
    """
    lines = np.full((len(starts), game.cells), NO_MOVE, np.int8)
    results = np.empty(len(starts), np.int8)
    running, positions, turn = np.arange(len(starts)), starts.copy(), 0
    while len(running):
        to_move, actions = sides[running, turn % 2], np.empty(len(running), np.int64)
        for number, policy in enumerate(policies):
            games = np.flatnonzero(to_move == number)
            actions[games] = moves_of(game, policy, positions.take(games, 0), rng)
        outcomes = batch.play(game, positions, actions)
        lines[running, turn], results[running] = actions, outcomes
        kept = np.flatnonzero(outcomes == ONGOING)
        running, positions, turn = running[kept], positions.take(kept, 0), turn + 1
    return lines, results
