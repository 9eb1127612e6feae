"""The positions of games in which a player has both seats."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.agents.episodes import Episodes
from inarow.agents.notes import Explored, Notebook
from inarow.agents.players.protocol import BasePlayer
from inarow.errors import InputError, notify
from inarow.evaluation import wording
from inarow.evaluation.audit.odds import checked_probabilities
from inarow.evaluation.labels import Labelled
from inarow.evaluation.wording import Status
from inarow.game import batch
from inarow.game.arrays import (
    NO_MOVE,
    Actions,
    Lines,
    Masks,
    Observations,
    Positions,
    Results,
    Scores,
)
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


class _Games(NamedTuple):
    """Some games, and what the player made of each move's position."""

    openings: Lines
    lines: Lines  #: from there on
    results: Results  #: for the maker of the last move
    policies: Scores
    values: NDArray[np.float32]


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
    games = _Games._make(map(np.concatenate, zip(*parts, strict=True)))
    if forfeits := len(openings) - len(games.lines):
        notify(f"Left out, as they were forfeited: {wording.counted(forfeits, 'game')}.")
    positions, actions = batch.replay(_after(game, games.openings), games.lines)
    ends, own = batch.lengths_of(games.lines).cumsum(), np.ones(len(actions), np.bool_)
    episodes = Episodes(*batch.observe(game, positions), actions, own, ends, games.results)
    return SelfPlay(
        game=str(game),
        player=name,
        opening_moves=openings.shape[1],
        distinct_games=len(np.unique(np.hstack([games.openings, games.lines]), axis=0)),
        observations=episodes.observations,
        masks=episodes.masks,
        actions=actions,
        policies=games.policies,
        values=games.values,
        results=episodes.returns().astype(np.int8),
        ends=ends,
    )


def _after(game: Game, openings: Lines) -> Positions:
    return batch.follow_lines(game, openings, np.full(len(openings), openings.shape[1]))[0]


def _played(
    game: Game, player: BasePlayer, openings: Lines, rng: np.random.Generator
) -> _Games | None:
    """None after a forfeit. Only an engine can make one here, and it plays game by game."""

    def assess(observations: Observations, masks: Masks, rng: np.random.Generator) -> Explored:
        moves, policies, values = player.assess(observations, masks, rng)
        if player.gives_probabilities:
            checked_probabilities(game, positions_of(observations), masks, policies)
        return Explored(moves, {"policy": policies.astype(np.float32)}, {"value": values})

    notebook, sides = Notebook(assess), np.zeros((len(openings), 2), np.int64)
    lines, results, forfeited = play_out(game, _after(game, openings), [notebook], sides, rng)
    if forfeited.any():
        return None
    made, values = lines != NO_MOVE, np.full((len(lines), game.cells + 1), np.nan, np.float32)
    notes = notebook.by_move(made, made)
    values[:, :-1][made] = notes.by_position["value"]
    # A search values no position in which its move is forced, but it values the next.
    has_values = ~np.isnan(values).all(axis=1)
    values[has_values, made.sum(axis=1)[has_values]] = -results[has_values]  # after the last move
    for turn in reversed(range(game.cells)):
        values[:, turn] = np.where(np.isnan(values[:, turn]), -values[:, turn + 1], values[:, turn])
    return _Games(openings, lines, results, notes.by_cell["policy"], values[:, :-1][made])
