"""Games between two players, a whole batch at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import Player
from inarow.defaults import GAMES
from inarow.errors import InputError
from inarow.evaluation.audit.auditor import Auditor, Status, silent
from inarow.evaluation.players import PlayerLike, game_of, ladder, load, name_of
from inarow.game import batch
from inarow.game.arrays import NO_MOVE, RESULT_NAMES, Lines, ResultName, Results, Seat
from inarow.game.definition import Game
from inarow.game.loading import GameLike
from inarow.game.playout import play_out

MAX_GAMES = 1_000_000

_Z_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Match:
    """How a player did against one opponent from one seat. Rates are from 0 to 1."""

    opponent: str
    seat: Seat
    games: int
    distinct_games: int
    win: float
    tie: float
    loss: float
    #: Wilson's 95% interval for each rate; None if every game was the same one.
    intervals: dict[ResultName, tuple[float, float]] | None


def evaluate(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    against: PlayerLike | Sequence[PlayerLike] = (),
    games: int = GAMES,
    seed: int = 0,
    learner: str | None = None,
    status: Status = silent,
) -> list[Match]:
    """Play `player` against each opponent, as x and as o.

    Args:
        player: Player text, the path of a checkpoint or run, or a player itself.
        game: By default that of the first checkpoint among the players, and otherwise 3x3.
        against: The opponents; by default `random`, the three minimax levels and `perfect`.
        games: For each opponent and seat.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        status: Told what is being done, for a progress display.

    >>> as_x, as_o = evaluate("perfect", "3x3", against="random")
    >>> as_x.loss, as_o.loss
    (0.0, 0.0)
    """
    named = [against] if isinstance(against, str | Path) or hasattr(against, "act") else against
    opponents: list[PlayerLike] = list(named)  # type: ignore[arg-type]
    chosen = game_of([player, *opponents], game)
    loaded = load(player, chosen, seed, learner)
    opponents = opponents or [*ladder(solved=Auditor(chosen).values["x"] is not None)]
    rivals = [(name_of(one), load(one, chosen, seed, learner)) for one in opponents]
    matches = []
    for name, rival in rivals:
        status(f"playing {name}")
        rng = np.random.default_rng(seed)  # afresh, so that a match does not depend on the others
        matches += play_match(chosen, loaded, rival, name=name, games=games, rng=rng)
    return matches


def play_match(
    game: Game,
    player: Player,
    opponent: Player,
    *,
    name: str,
    games: int,
    rng: np.random.Generator,
) -> list[Match]:
    """Play `games` games from each seat against the opponent called `name`: x first, then o."""
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"The number of games must be from 1 to {MAX_GAMES:,}, not {games}.")
    seating = np.tile([0, 1], (games, 1))
    as_x, lines_as_x = play_games(game, [player, opponent], seating, rng)
    as_o, lines_as_o = play_games(game, [opponent, player], seating, rng)
    return [_summary(name, "x", as_x, lines_as_x), _summary(name, "o", -as_o, lines_as_o)]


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


def wilson_interval(count: int, games: int) -> tuple[float, float]:
    """A 95% interval for a rate, which keeps its width at 0% and 100%.

    >>> [round(end, 4) for end in wilson_interval(40, 40)]
    [0.9124, 1.0]
    """
    centre = count + _Z_95**2 / 2
    spread = _Z_95 * math.sqrt(count * (games - count) / games + _Z_95**2 / 4)
    low, high = ((centre + side * spread) / (games + _Z_95**2) for side in (-1, 1))
    return (0.0 if count == 0 else low), (1.0 if count == games else high)


def _summary(opponent: str, seat: Seat, results: Results, lines: Lines) -> Match:
    games, distinct = len(results), len({line.tobytes() for line in lines})
    counts = {name: int(np.sum(results == result)) for result, name in RESULT_NAMES.items()}
    intervals = {name: wilson_interval(count, games) for name, count in counts.items()}
    win, tie, loss = (count / games for count in counts.values())
    return Match(
        opponent, seat, games, distinct, win, tie, loss, intervals if distinct > 1 else None
    )
