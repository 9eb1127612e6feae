"""Plays many games side by side, for matches and for training alike."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game import batch
from inarow.game.arrays import (
    FORFEIT,
    NO_MOVE,
    ONGOING,
    WIN,
    Actions,
    Lines,
    Masks,
    Observations,
    Positions,
    Results,
)
from inarow.game.definition import Game
from inarow.kernels.jit import kernel

#: Chooses moves, as a player's `act` does. The last argument is a random generator, or None.
Policy: TypeAlias = Callable[[Observations, Masks, Any], Actions]

#: The most positions that a player is asked about at once.
BATCH = 4096


class PlayedGames(NamedTuple):
    lines: Lines  #: from each game's start
    results: Results  #: for the maker of the last move
    forfeited: NDArray[np.bool_]  #: by the side that was to move after that


def moves_of(
    game: Game, policy: Policy, positions: Positions, rng: np.random.Generator | None = None
) -> Actions:
    """The policy's move in any number of positions, asked a batch at a time and checked."""
    return batch.legal_actions(game, positions, _answers(game, policy, positions, rng))


def moves_or_forfeits(
    game: Game, policy: Policy, positions: Positions, rng: np.random.Generator | None = None
) -> Actions:
    """As `moves_of`, but the policy may answer FORFEIT."""
    moves = _answers(game, policy, positions, rng)
    made = moves != FORFEIT if FORFEIT in moves else slice(None)
    batch.legal_actions(game, positions[made], moves[made])
    return moves


def play_out(
    game: Game,
    starts: Positions,
    policies: Sequence[Policy],
    sides: NDArray[np.integer],
    rng: np.random.Generator,
) -> PlayedGames:
    """Play each game from its start to its end.

    `sides`, (n, 2), has the indexes among `policies` of the side that moves first and the other.
    """
    lines = np.full((len(starts), game.cells), NO_MOVE, np.int16)
    results, forfeited = np.empty(len(starts), np.int8), np.zeros(len(starts), np.bool_)
    running, positions, turn = np.arange(len(starts)), starts.copy(), 0
    while len(running):
        actions = _answers_by_side(game, policies, sides[:, turn % 2][running], positions, rng)
        if (given_up := actions == FORFEIT).any():
            results[running[given_up]], forfeited[running[given_up]] = WIN, True
            running, positions, actions = (
                part[~given_up] for part in (running, positions, actions)
            )
        outcomes = batch.play(game, positions, actions)
        kept = _record_turn(running, actions, outcomes, turn, lines, results)
        running, positions, turn = running[kept], positions.take(kept, 0), turn + 1
    return PlayedGames(lines, results, forfeited)


@kernel
def _record_turn(
    running: NDArray[np.int64],
    actions: Actions,
    outcomes: Results,
    turn: int,
    lines: Lines,
    results: Results,
) -> NDArray[np.int64]:
    """Note each running game's move and outcome. Returns the places of those that go on."""
    kept, count = np.empty_like(running), 0
    for place, number in enumerate(running):
        lines[number, turn], results[number] = actions[place], outcomes[place]
        kept[count] = place
        count += outcomes[place] == ONGOING
    return kept[:count]


def _answers_by_side(
    game: Game,
    policies: Sequence[Policy],
    to_move: NDArray[np.integer],
    positions: Positions,
    rng: np.random.Generator,
) -> Actions:
    if len(policies) == 1:
        return _answers(game, policies[0], positions, rng)
    actions = np.empty(len(positions), np.int64)
    for number, policy in enumerate(policies):
        games = np.flatnonzero(to_move == number)
        actions[games] = _answers(game, policy, positions.take(games, 0), rng)
    return actions


def _answers(
    game: Game, policy: Policy, positions: Positions, rng: np.random.Generator | None
) -> Actions:
    moves = np.empty(len(positions), np.int64)
    for start in range(0, len(positions), BATCH):
        asked = positions[start : start + BATCH]
        actions = policy(*batch.observe(game, asked), rng)
        moves[start : start + BATCH] = batch.as_actions(actions, len(asked))
    return moves
