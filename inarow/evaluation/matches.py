"""Games between two players, a whole batch at a time."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import ActionKind, IllegalMoves, Player
from inarow.errors import InputError
from inarow.evaluation import wording
from inarow.evaluation.audit.auditor import Auditor
from inarow.evaluation.intervals import wilson_interval
from inarow.evaluation.labels import Labelled, had, labels_in, training_of
from inarow.evaluation.openings import random_openings, read_openings
from inarow.evaluation.players import ladder, listed, load
from inarow.evaluation.tables import Table, Tabular
from inarow.evaluation.wording import Status, silent
from inarow.game import batch
from inarow.game.arrays import NO_MOVE, RESULT_NAMES, SEATS, Lines, ResultName, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.loading import GameLike
from inarow.game.playout import PlayedGames, play_out
from inarow.inputs.defaults import GAMES
from inarow.loading.source import PlayerLike, game_for, resolve
from inarow.protocols.records import check_writable, write_games
from inarow.storage.files import make_way_for


@dataclass(frozen=True, repr=False)
class Match(Labelled, Tabular):
    """How a player did against one opponent from one seat. Rates are from 0 to 1."""

    opponent: str
    seat: Seat
    games: int
    distinct_games: int
    win: float
    tie: float
    loss: float
    #: Wilson's 95% interval for each rate, as wide as the distinct games make it; None for one.
    intervals: dict[ResultName, tuple[float, float]] | None
    opening_moves: int  #: random ones, with which each game began
    opponent_knowledge: tuple[str, ...] | None = None
    opponent_help: tuple[str, ...] | None = None
    opening_file: str | None = None  #: where the openings came from, if they were not random
    forfeits: int = 0  #: of its losses, those by an illegal move, or an engine's hang or crash
    opponent_forfeits: int = 0
    forfeited_at: str | None = None  #: the position of one of its forfeits
    opponent_forfeited_at: str | None = None

    def table(self) -> Table:
        return Matches([self]).table()

    def forfeits_in_words(self) -> list[str]:
        own = "This player", f"as {self.seat} against {self.opponent}"
        other = f"Opponent {self.opponent}", f"against {self.seat}"
        return [
            f"{who} forfeited {wording.counted(count, 'game')} {where} "
            f"({wording.percent(count / self.games)}), as in {position}"
            for (who, where), count, position in (
                (own, self.forfeits, self.forfeited_at),
                (other, self.opponent_forfeits, self.opponent_forfeited_at),
            )
            if count
        ]


class Matches(Tabular, list[Match]):
    """A list of one player's matches."""

    def table(self) -> Table:
        rows = []
        for match in self:
            rates = map(wording.percent, (match.win, match.tie, match.loss))
            counts = f"{match.games:,}", f"{match.distinct_games:,}"
            rows.append([match.opponent, match.seat, *rates, *counts])
        header = ["opponent", "seat", *RESULT_NAMES.values(), "games", "distinct"]
        return Table(header, rows, self.labels_in_words())

    def labels_in_words(self) -> list[str]:
        """Sentences on the player and its opponents, as far as they were trained or at fault."""
        sentences = [f"This player: {said}" for match in self for said in match.labels_in_words()]
        sentences += [
            f"Opponent {match.opponent}: {had(match.opponent_knowledge, match.opponent_help)}"
            for match in self
            if match.opponent_help is not None
        ]
        sentences += [said for match in self for said in match.forfeits_in_words()]
        return list(dict.fromkeys(sentences))


def evaluate(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    against: PlayerLike | Iterable[PlayerLike] = (),
    games: int = GAMES,
    opening_moves: int = 0,
    opening_file: str | os.PathLike[str] | None = None,
    save_games: str | os.PathLike[str] | None = None,
    seed: int = 0,
    learner: str | None = None,
    actions: ActionKind | None = None,
    illegal_moves: IllegalMoves = "lose",
    status: Status = silent,
) -> Matches:
    """Play `player` against each opponent, as x and as o.

    Args:
        player: Player text, the path of a checkpoint or run, a training result, a player, or a
            function from observations and masks to moves.
        game: By default that of the first checkpoint among the players, and otherwise 3x3.
        against: The opponents; by default `random`, the three minimax levels and `perfect`.
        games: For each opponent and seat.
        opening_moves: Begin each game with this many random moves, the same in both seats.
        opening_file: In place of `games` and `opening_moves`, play each opening of this file once
            from each seat. It is any file that `read_games` reads.
        save_games: A file for `write_games` to write all games to, in the order of the matches.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        actions: "columns" if players of your own answer by column and do not say so themselves.
        illegal_moves: "lose" makes one forfeit its game, and "raise" makes it an error.
        status: Told what is being done, for a progress display.

    >>> as_x, as_o = evaluate("perfect", "3x3", against="random")
    >>> as_x.loss, as_o.loss
    (0.0, 0.0)
    """
    source, opponents = resolve(player), [*map(resolve, listed(against))]
    chosen = game_for([source, *opponents], game)
    if opening_file and opening_moves:
        raise InputError("Give either a file of openings or random opening moves, not both.")
    openings = read_openings(chosen, opening_file) if opening_file else None
    if save_games:  # now, so that a bad path costs no games
        check_writable(chosen)
        make_way_for(save_games)
    how = chosen, seed, learner, actions, illegal_moves
    loaded = load(source, *how)
    if not opponents:
        status(f"solving {chosen}")
        opponents += map(resolve, ladder(solved=Auditor(chosen).values["x"] is not None))
    rivals = [load(opponent, *how) for opponent in opponents]
    matches, lines, labels = Matches(), list[Any](), labels_in(training_of(source))
    labels |= {"opening_file": os.fspath(opening_file), "opening_moves": 0} if opening_file else {}
    for opponent, rival in zip(opponents, rivals, strict=True):
        name, theirs = opponent.name, labels_in(training_of(opponent))
        labels |= {f"opponent_{label}": theirs[label] for label in ("knowledge", "help")}
        status(f"playing {name}")
        rng = np.random.default_rng(seed)  # afresh, so that a match does not depend on the others
        starts = (
            random_openings(chosen, games, opening_moves, rng) if openings is None else openings
        )
        for match, played in play_match(chosen, loaded, rival, name, starts, rng):
            matches.append(replace(match, **labels))
            lines += [line[line != NO_MOVE] for line in played] if save_games else []
    if save_games:
        write_games(save_games, lines, chosen)
    return matches


def play_match(
    game: Game,
    player: Player,
    opponent: Player,
    name: str,
    openings: Lines,
    rng: np.random.Generator,
) -> list[tuple[Match, Lines]]:
    """Play each opening from each seat against the opponent called `name`: x first, then o."""
    seating = np.tile([0, 1], (len(openings), 1))
    as_x = play_games(game, [player, opponent], seating, rng, openings)
    as_o = play_games(game, [opponent, player], seating, rng, openings)
    seats = zip(SEATS, [as_x, as_o._replace(results=-as_o.results)], strict=True)
    return [(_summary(game, name, seat, one, openings.shape[1]), one.lines) for seat, one in seats]


def play_games(
    game: Game,
    players: Sequence[Player],
    seating: NDArray[np.integer],
    rng: np.random.Generator,
    openings: Lines,
) -> PlayedGames:
    """Play a game for each row of `seating`, (n, 2): the indexes of x and o among `players`.

    Each game starts with its row of `openings`. The lines include those, and the results are x's.
    """
    starts, plies = batch.follow_lines(game, openings, (openings != NO_MOVE).sum(axis=1))
    sides = np.where(plies[:, None] % 2, seating[:, ::-1], seating)
    played = play_out(game, starts, [player.act for player in players], sides, rng)
    lines = np.hstack([openings, played.lines])
    order = np.argsort(lines == NO_MOVE, axis=1, kind="stable")[:, : game.cells]
    x_moved_last = (lines != NO_MOVE).sum(axis=1) % 2
    results = np.where(x_moved_last, played.results, -played.results)
    return PlayedGames(np.take_along_axis(lines, order, 1), results, played.forfeited)


def _summary(game: Game, opponent: str, seat: Seat, played: PlayedGames, opening: int) -> Match:
    results, distinct = played.results, len({line.tobytes() for line in played.lines})
    rates = {name: float(np.mean(results == result)) for result, name in RESULT_NAMES.items()}
    intervals = {name: wilson_interval(rate, distinct) for name, rate in rates.items()}
    win, tie, loss = rates.values()
    measured = intervals if distinct > 1 else None
    own, theirs = (played.lines[played.forfeited & (results == result)] for result in (-1, 1))
    return replace(
        Match(opponent, seat, len(results), distinct, win, tie, loss, measured, opening),
        forfeits=len(own),
        opponent_forfeits=len(theirs),
        forfeited_at=_earliest_end(game, own),
        opponent_forfeited_at=_earliest_end(game, theirs),
    )


def _earliest_end(game: Game, lines: Lines) -> str | None:
    shortest = min((line[line != NO_MOVE].tolist() for line in lines), key=len, default=None)
    return None if shortest is None else str(Board(game).play_all(shortest))
