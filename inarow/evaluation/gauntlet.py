"""One player against each of several opponents, in such a way that a stop keeps what is done."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from inarow.agents.players.protocol import ActionKind, BasePlayer, IllegalMoves
from inarow.errors import InputError, keeping, notify
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.labels import labels_in, training_of
from inarow.evaluation.matches import Matches, play_seat, summary
from inarow.evaluation.openings import (
    check_games,
    default_opening_moves,
    random_openings,
    read_openings,
)
from inarow.evaluation.players import ladder, listed, load
from inarow.evaluation.wording import Status, silent
from inarow.game.arrays import NO_MOVE, SEATS, Lines, Seat
from inarow.game.definition import Game
from inarow.game.playout import PlayedGames
from inarow.game.text.loading import GameLike
from inarow.inputs.defaults import GAMES
from inarow.interrupts import Interrupts
from inarow.loading.input_files import input_files
from inarow.loading.source import LADDER, PlayerLike, Source, game_for, resolve
from inarow.outputs import make_way_for
from inarow.protocols.records import check_writable, files_at, write_games


def evaluate(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    against: PlayerLike | Iterable[PlayerLike] = (),
    games: int = GAMES,
    opening_moves: int | None = None,
    opening_file: str | os.PathLike[str] | None = None,
    save_games: str | os.PathLike[str] | None = None,
    force: bool = False,
    seed: int = 0,
    learner: str | None = None,
    actions: ActionKind | None = None,
    illegal_moves: IllegalMoves = "lose",
    status: Status = silent,
) -> Matches:
    """Play `player` against each opponent, as x and as o.

    If Ctrl-C, SIGTERM or an error stops the games, those that are done are still saved, and the
    exception has their matches as its `results`.

    Args:
        player: Player text, the path of a checkpoint or run, a training result, a player, or a
            function from observations and masks to moves.
        game: By default that of the first checkpoint among the players, and otherwise 3x3.
        against: The opponents; by default `random`, the three minimax levels and `perfect`.
        games: For each opponent and seat.
        opening_moves: Begin each game with this many random moves, the same in both seats. By
            default 2 if both players are deterministic or engines, and otherwise none.
        opening_file: In place of `games` and `opening_moves`, play each opening of this file once
            from each seat. It is any file that `read_games` reads.
        save_games: A file for `write_games` to write all games to, in the order of the matches.
        force: Replace that file if it exists.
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
    given = read_openings(chosen, opening_file) if opening_file else None
    check_games(games := games if given is None else len(given))
    if file := Path(save_games).expanduser() if save_games else None:
        check_writable(chosen)
        inputs = input_files([source, *opponents], learner, game, opening_file)
        most = len(SEATS) * games * len(opponents or LADDER)
        make_way_for(files_at(file, most), force=force, inputs=inputs)
    how = chosen, seed, learner, actions, illegal_moves
    loaded = load(source, *how)
    if not opponents:
        status(f"solving {chosen}")
        opponents += map(resolve, ladder(solved=judge_of(chosen).values["x"] is not None))
    rivals = [load(opponent, *how) for opponent in opponents]

    labels = labels_in(training_of(source))
    labels |= {"opening_file": os.fspath(opening_file), "opening_moves": 0} if opening_file else {}
    gauntlet, interrupts = _Gauntlet(chosen, loaded, labels, file, status), Interrupts()
    with interrupts.listening(), keeping(gauntlet.matches):
        try:
            for opponent, rival in zip(opponents, rivals, strict=True):
                rng = np.random.default_rng(seed)  # so that no match depends on the others
                usual = default_opening_moves(chosen, loaded, rival)
                plies = usual if opening_moves is None else opening_moves
                starts = random_openings(chosen, games, plies, rng) if given is None else given
                gauntlet.play(opponent, rival, starts, rng)
        finally:
            with interrupts.held():
                gauntlet.save()
    return gauntlet.matches()


@dataclass
class _Row:
    """The games against one opponent from one seat."""

    opponent: Source
    seat: Seat
    opening_moves: int
    stages: list[PlayedGames] = field(default_factory=list)

    @property
    def played(self) -> PlayedGames:
        return PlayedGames(*map(np.concatenate, zip(*self.stages, strict=True)))


class _Gauntlet:
    def __init__(
        self,
        game: Game,
        player: BasePlayer,
        labels: dict[str, Any],
        file: Path | None,
        status: Status,
    ) -> None:
        self._game, self._player, self._labels = game, player, labels
        self._file, self._status = file, status
        self._rows = list[_Row]()
        self._openings_played = self._next_save = 0

    def play(
        self, opponent: Source, rival: BasePlayer, openings: Lines, rng: np.random.Generator
    ) -> None:
        rows = [_Row(opponent, seat, openings.shape[1]) for seat in SEATS]
        self._rows += rows
        singly = self._player.answers_singly or rival.answers_singly
        for stage in _stages(len(openings), singly):
            done = f"{len(SEATS) * stage.start:,} of {len(SEATS) * len(openings):,} games"
            self._status(f"playing {opponent.name}: {done}")
            for row in rows:
                played = play_seat(self._game, self._player, rival, row.seat, openings[stage], rng)
                row.stages.append(played)
            self._openings_played += stage.stop - stage.start
            self._save_now_and_then()

    def matches(self) -> Matches:
        matches = Matches()
        for row in filter(lambda row: row.stages, self._rows):
            match = summary(self._game, row.opponent.name, row.seat, row.played, row.opening_moves)
            theirs = labels_in(training_of(row.opponent))
            labels = {f"opponent_{label}": theirs[label] for label in ("knowledge", "help")}
            matches.append(replace(match, **self._labels, **labels))
        return matches

    def save(self) -> None:
        if self._file and (stages := [stage for row in self._rows for stage in row.stages]):
            lines = (line[line != NO_MOVE] for stage in stages for line in stage.lines)
            write_games(self._file, lines, self._game, force=True)

    def _save_now_and_then(self) -> None:
        """Whenever the games have doubled, so that a kill or a full disk leaves most of them."""
        if self._openings_played >= self._next_save:
            self._next_save = 2 * self._openings_played
            try:
                self.save()
            except OSError as error:
                notify(f"Cannot write {self._file}: {error.strerror}. The games go on.")


def _stages(count: int, singly: bool) -> Iterator[slice]:
    """Growing batches of openings, as games are quickest side by side.

    A stop keeps only whole batches: the games that end first are no fair sample of theirs.
    """
    done = 0
    while done < count:
        size = 1 if singly else min(1 + done // 2, count - done)
        yield slice(done, done + size)
        done += size
