"""Games between two players, a whole batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import Player, as_player
from inarow.evaluation import wording
from inarow.evaluation.intervals import wilson_interval
from inarow.evaluation.labels import Labelled, had
from inarow.evaluation.pairs import Overall, Sprt, overall
from inarow.evaluation.tables import Table, Tabular
from inarow.game import batch
from inarow.game.arrays import NO_MOVE, RESULT_NAMES, SEATS, Lines, ResultName, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.playout import PlayedGames, play_out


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
    overall: Overall | None = None  #: of both seats, in the same figures for each

    def table(self) -> Table:
        return Matches([self]).table()

    def test_in_words(self) -> list[str]:
        if not (self.overall and self.overall.sprt):
            return []
        return [f"The test against {self.opponent}: {self.overall.test_in_words()}."]

    def openings_in_words(self) -> list[str]:
        if self.opening_file:
            return [f"The openings are those of {self.opening_file}."]
        moves = wording.counted(self.opening_moves, "random move")
        return [f"Each game against {self.opponent} began with {moves}."] * bool(self.opening_moves)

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
            overall = match.overall.figures() if match.overall else [wording.NOTHING] * 4
            rows.append([match.opponent, match.seat, *rates, *counts, *overall])
        header = ["opponent", "seat", *RESULT_NAMES.values(), "games", "distinct"]
        return Table([*header, "both seats", "95%", "Elo", "95%"], rows, self.notes())

    def notes(self) -> list[str]:
        """On any tests, on the players if they were trained or at fault, and on the openings."""
        sentences = [said for match in self for said in match.test_in_words()]
        sentences += [f"This player: {said}" for match in self for said in match.labels_in_words()]
        sentences += [
            f"Opponent {match.opponent}: {had(match.opponent_knowledge, match.opponent_help)}"
            for match in self
            if match.opponent_help is not None
        ]
        sentences += [said for match in self for said in match.forfeits_in_words()]
        sentences += [said for match in self for said in match.openings_in_words()]
        return list(dict.fromkeys(sentences))


def play_match(
    game: Game,
    player: Player,
    opponent: Player,
    name: str,
    openings: Lines,
    rng: np.random.Generator,
) -> list[Match]:
    """Play each opening from each seat against the opponent called `name`: x first, then o."""
    played = {seat: play_seat(game, player, opponent, seat, openings, rng) for seat in SEATS}
    return [summary(game, name, seat, played[seat], openings.shape[1]) for seat in SEATS]


def play_seat(
    game: Game,
    player: Player,
    opponent: Player,
    seat: Seat,
    openings: Lines,
    rng: np.random.Generator,
) -> PlayedGames:
    """A game from each opening, with `player` in `seat`. The results are its own."""
    players = [player, opponent] if seat == "x" else [opponent, player]
    played = play_games(game, players, np.tile([0, 1], (len(openings), 1)), rng, openings)
    return played if seat == "x" else played._replace(results=-played.results)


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
    # Batches gain such a player nothing, and an engine follows only one game at a time.
    alone = np.array([as_player(player).answers_singly for player in players])[seating].any(axis=1)
    batches = [*filter(len, [np.flatnonzero(~alone), *np.flatnonzero(alone)[:, None]])]
    played = [_side_by_side(game, players, seating[some], rng, openings[some]) for some in batches]
    order = np.argsort(np.concatenate(batches))
    return PlayedGames(*(np.concatenate(parts)[order] for parts in zip(*played, strict=True)))


def _side_by_side(
    game: Game,
    players: Sequence[Player],
    seating: NDArray[np.integer],
    rng: np.random.Generator,
    openings: Lines,
) -> PlayedGames:
    starts, plies = batch.follow_lines(game, openings, batch.lengths_of(openings))
    sides = np.where(plies[:, None] % 2, seating[:, ::-1], seating)
    played = play_out(game, starts, [player.act for player in players], sides, rng)
    lines = np.hstack([openings, played.lines])
    order = np.argsort(lines == NO_MOVE, axis=1, kind="stable")[:, : game.cells]
    x_moved_last = batch.lengths_of(lines) % 2
    results = np.where(x_moved_last, played.results, -played.results)
    return PlayedGames(np.take_along_axis(lines, order, 1), results, played.forfeited)


def summary(game: Game, opponent: str, seat: Seat, played: PlayedGames, opening: int) -> Match:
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


def both_seats(as_x: PlayedGames, as_o: PlayedGames, test: Sprt | None) -> Overall:
    """Of one player's games, of which those with the same index share an opening."""
    pairs = min(len(as_x.lines), len(as_o.lines))  # a stop can come between the seats
    half_points = as_x.results[:pairs] + as_o.results[:pairs] + 2
    distinct = {line.tobytes() for line in np.hstack([as_x.lines[:pairs], as_o.lines[:pairs]])}
    return overall(np.bincount(half_points, minlength=5), len(distinct), test)


def _earliest_end(game: Game, lines: Lines) -> str | None:
    shortest = min((line[line != NO_MOVE].tolist() for line in lines), key=len, default=None)
    return None if shortest is None else str(Board(game).play_all(shortest))
