"""The positions of games in which a player has both seats."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import Assessment, BasePlayer
from inarow.errors import InputError, notify
from inarow.evaluation import wording
from inarow.evaluation.audit.odds import checked_probabilities
from inarow.evaluation.labels import Labelled
from inarow.evaluation.wording import Status
from inarow.game import batch
from inarow.game.arrays import NO_MOVE, Actions, Lines, Masks, Observations, Results, Scores
from inarow.game.definition import Game
from inarow.game.encoding import positions_of
from inarow.game.playout import play_out

_GAMES_AT_ONCE = 256


@dataclass(frozen=True, eq=False, repr=False)
class SelfPlay(Labelled):
    """A row for each move after the openings, one game after another, from its maker's side."""

    ARRAYS: ClassVar = "observations", "masks", "actions", "policies", "values", "results", "ends"

    game: str
    player: str
    opening_moves: int
    distinct_games: int
    observations: Observations
    masks: Masks
    actions: Actions
    policies: Scores  #: (n, cells): shares that add up to 1
    values: NDArray[np.float32]  #: the player's estimate of the result; NaN if it makes none
    results: Results  #: how the game ended: 1, 0 or -1
    ends: NDArray[np.int64]  #: (games,): the index just past each game's last move

    def __len__(self) -> int:
        return len(self.actions)

    def __repr__(self) -> str:
        opened = f", each after {wording.counted(self.opening_moves, 'random move')}"
        gist = (
            f"{wording.counted(len(self), 'position')} of {self.game} from "
            f"{wording.counted(len(self.ends), 'game')} of {self.player} against itself"
            f"{opened * bool(self.opening_moves)}; {self.distinct_games:,} of them distinct."
        )
        return " ".join([gist, *self.labels_in_words()])


def self_play(
    game: Game,
    player: BasePlayer,
    name: str,
    openings: Lines,
    rng: np.random.Generator,
    status: Status,
) -> SelfPlay:
    size, parts = 1 if player.answers_singly else _GAMES_AT_ONCE, []
    for start in range(0, len(openings), size):
        status(f"playing {name}: {start:,} of {len(openings):,} games")
        if part := _played(game, player, openings[start : start + size], rng):
            parts.append(part)
    if not parts:
        raise InputError(f"{name} forfeited every game.")
    kept_openings, lines, observations, masks, actions, policies, values, results = map(
        np.concatenate, zip(*parts, strict=True)
    )
    if forfeits := len(openings) - len(lines):
        notify(f"Left out, as they were forfeited: {wording.counted(forfeits, 'game')}.")
    ends = (lines != NO_MOVE).sum(axis=1).cumsum()
    distinct = len(np.unique(np.hstack([kept_openings, lines]), axis=0))
    arrays = observations, masks, actions, policies, values, results, ends
    return SelfPlay(str(game), name, openings.shape[1], distinct, *arrays)


def _played(
    game: Game, player: BasePlayer, openings: Lines, rng: np.random.Generator
) -> tuple[NDArray[np.generic], ...]:
    """The games' openings and lines, and then the arrays that have a row for each move.

    There are none after a forfeit. Only an engine can make one here, and it plays game by game.
    """
    turns: list[Assessment] = []

    def policy(observations: Observations, masks: Masks, rng: np.random.Generator) -> Actions:
        turns.append(player.assess(observations, masks, rng))
        if player.gives_probabilities:
            checked_probabilities(game, positions_of(observations), turns[-1].policies)
        return turns[-1].moves

    starts, _ = batch.follow_lines(game, openings, np.full(len(openings), openings.shape[1]))
    sides = np.zeros((len(starts), 2), np.int64)
    lines, last_results, forfeited = play_out(game, starts, [policy], sides, rng)
    if forfeited.any():
        return ()
    made = lines != NO_MOVE
    policies = np.zeros((len(lines), len(turns), game.cells), np.float32)
    values = np.full((len(lines), len(turns) + 1), np.nan, np.float32)
    for turn in reversed(range(len(turns))):
        running, found = made[:, turn], turns[turn]
        policies[running, turn] = found.policies
        # A search values no position in which its move is forced, but it values the next.
        values[running, turn] = np.where(
            np.isnan(found.values), -values[running, turn + 1], found.values
        )
    made = made[:, : len(turns)]
    moves_left = made.sum(axis=1, keepdims=True) - 1 - np.arange(len(turns))
    results = np.where(moves_left % 2, -last_results[:, None], last_results[:, None])
    positions, actions = batch.replay(starts, lines)
    by_move = policies[made], values[:, :-1][made], results[made]
    return openings, lines, *batch.observe(game, positions), actions, *by_move
