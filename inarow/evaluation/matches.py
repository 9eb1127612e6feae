"""Games between two players, a whole batch at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import ActionKind, Player
from inarow.agents.players.random import RandomPlayer
from inarow.errors import InputError
from inarow.evaluation import wording
from inarow.evaluation.audit.auditor import Auditor
from inarow.evaluation.intervals import wilson_interval
from inarow.evaluation.labels import Labelled, had, labels_in, training_of
from inarow.evaluation.players import ladder, listed, load
from inarow.evaluation.tables import Table, Tabular
from inarow.evaluation.wording import Status, silent
from inarow.game import batch
from inarow.game.arrays import NO_MOVE, RESULT_NAMES, Lines, ResultName, Results, Seat
from inarow.game.definition import Game
from inarow.game.loading import GameLike
from inarow.game.playout import play_out
from inarow.inputs.defaults import GAMES
from inarow.loading.source import PlayerLike, game_for, resolve

MAX_GAMES = 1_000_000

_SPARE_DRAWS_PER_OPENING, _MAX_SPARE_DRAWS = 39, 78_000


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

    def table(self) -> Table:
        return Matches([self]).table()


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
        """Sentences on the player and its opponents, as far as they were trained."""
        sentences = [f"This player: {said}" for match in self for said in match.labels_in_words()]
        sentences += [
            f"Opponent {match.opponent}: {had(match.opponent_knowledge, match.opponent_help)}"
            for match in self
            if match.opponent_help is not None
        ]
        return list(dict.fromkeys(sentences))


def evaluate(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    against: PlayerLike | Iterable[PlayerLike] = (),
    games: int = GAMES,
    opening_moves: int = 0,
    seed: int = 0,
    learner: str | None = None,
    actions: ActionKind | None = None,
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
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        actions: "columns" if players of your own answer by column and do not say so themselves.
        status: Told what is being done, for a progress display.

    >>> as_x, as_o = evaluate("perfect", "3x3", against="random")
    >>> as_x.loss, as_o.loss
    (0.0, 0.0)
    """
    source, opponents = resolve(player), [*map(resolve, listed(against))]
    chosen = game_for([source, *opponents], game)
    loaded = load(source, chosen, seed, learner, actions)
    if not opponents:
        status(f"solving {chosen}")
        opponents += map(resolve, ladder(solved=Auditor(chosen).values["x"] is not None))
    rivals = [load(opponent, chosen, seed, learner, actions) for opponent in opponents]
    matches, labels = Matches(), labels_in(training_of(source))
    for opponent, rival in zip(opponents, rivals, strict=True):
        name, theirs = opponent.name, labels_in(training_of(opponent))
        labels |= {f"opponent_{label}": theirs[label] for label in ("knowledge", "help")}
        status(f"playing {name}")
        rng = np.random.default_rng(seed)  # afresh, so that a match does not depend on the others
        played = play_match(
            chosen, loaded, rival, name=name, games=games, rng=rng, opening_moves=opening_moves
        )
        matches += [replace(match, **labels) for match in played]
    return matches


def play_match(
    game: Game,
    player: Player,
    opponent: Player,
    *,
    name: str,
    games: int,
    rng: np.random.Generator,
    opening_moves: int = 0,
) -> list[Match]:
    """Play `games` games from each seat against the opponent called `name`: x first, then o."""
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"The number of games must be from 1 to {MAX_GAMES:,}, not {games}.")
    if not 0 <= opening_moves < game.cells:
        raise InputError(f"An opening has from 0 to {game.cells - 1} moves, not {opening_moves}.")
    seating, openings = np.tile([0, 1], (games, 1)), np.empty((games, 0), np.int8)
    if opening_moves:
        distinct = distinct_openings(game, games, opening_moves, rng)
        openings = distinct[np.arange(games) % len(distinct)]
    as_x, lines_as_x = play_games(game, [player, opponent], seating, rng, openings)
    as_o, lines_as_o = play_games(game, [opponent, player], seating, rng, openings)
    return [
        _summary(name, "x", as_x, lines_as_x, openings.shape[1]),
        _summary(name, "o", -as_o, lines_as_o, openings.shape[1]),
    ]


def play_games(
    game: Game,
    players: Sequence[Player],
    seating: NDArray[np.integer],
    rng: np.random.Generator,
    openings: Lines | None = None,
) -> tuple[Results, Lines]:
    """Play a game for each row of `seating`, (n, 2): the indexes of x and o among `players`.

    Each game starts with its row of `openings`, (n, plies) actions. Returns x's results, and the
    games' lines.
    """
    starts = batch.empty_positions(len(seating))
    openings = np.empty((len(seating), 0), np.int8) if openings is None else openings
    for moves in openings.T:
        batch.play(game, starts, moves)
    sides = np.roll(seating, openings.shape[1], axis=1)
    played, results = play_out(game, starts, [player.act for player in players], sides, rng)
    lines = np.hstack([openings, played])[:, : game.cells]
    return np.where((lines != NO_MOVE).sum(axis=1) % 2, results, -results), lines


def distinct_openings(game: Game, count: int, plies: int, rng: np.random.Generator) -> Lines:
    """Up to `count` different starts of random games, cut shorter only if no game outlasts them."""
    draws = count + min(count * _SPARE_DRAWS_PER_OPENING, _MAX_SPARE_DRAWS)
    _, lines = play_games(game, [RandomPlayer()], np.zeros((draws, 2), np.int64), rng)
    lengths = (lines != NO_MOVE).sum(axis=1)
    plies = min(plies, lengths.max() - 1)
    by_position = {
        (frozenset(start[::2]), frozenset(start[1::2])): start
        for start in lines[lengths > plies, :plies].tolist()
    }
    distinct = list(by_position.values())[:count]
    return np.array(distinct, np.int8).reshape(len(distinct), plies)


def _summary(opponent: str, seat: Seat, results: Results, lines: Lines, opening: int) -> Match:
    distinct = len({line.tobytes() for line in lines})
    rates = {name: float(np.mean(results == result)) for result, name in RESULT_NAMES.items()}
    intervals = {name: wilson_interval(rate, distinct) for name, rate in rates.items()}
    win, tie, loss = rates.values()
    measured = intervals if distinct > 1 else None
    return Match(opponent, seat, len(results), distinct, win, tie, loss, measured, opening)
