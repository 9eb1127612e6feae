"""One player against each of several opponents, in such a way that a stop keeps what is done."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from inarow.agents.players.protocol import ActionKind, BasePlayer, IllegalMoves
from inarow.errors import InputError, keeping, notify
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.labels import labels_in, training_of
from inarow.evaluation.matches import Matches, both_seats, play_seat, summary
from inarow.evaluation.openings import (
    check_games,
    default_opening_moves,
    random_openings,
    read_openings,
    varied_openings,
    would_repeat,
)
from inarow.evaluation.pairs import Overall, Sprt
from inarow.evaluation.players import ladder, listed, load, threads_for
from inarow.evaluation.wording import Status, silent
from inarow.game.arrays import NO_MOVE, SEATS, Lines, Seat
from inarow.game.definition import Game
from inarow.game.playout import PlayedGames
from inarow.game.text.loading import GameLike
from inarow.inputs.defaults import GAMES, SPRT_GAMES
from inarow.interrupts import Interrupts
from inarow.loading.input_files import input_files
from inarow.loading.source import LADDER, PlayerLike, Source, game_for, resolve
from inarow.outputs import make_way_for
from inarow.protocols.records import check_writable, files_at, write_records
from inarow.protocols.records.common import Record
from inarow.threads import spread_lazily

#: A batch adds this share to the games so far. A test may play one batch more than it needs.
_GROWTH, _GROWTH_IN_A_TEST = 0.5, 0.1


def evaluate(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    against: PlayerLike | Iterable[PlayerLike] = (),
    games: int | None = None,
    sprt: tuple[float, float] | str | None = None,
    opening_moves: int | None = None,
    opening_file: str | os.PathLike[str] | None = None,
    save_games: str | os.PathLike[str] | None = None,
    force: bool = False,
    seed: int = 0,
    learner: str | None = None,
    actions: ActionKind | None = None,
    illegal_moves: IllegalMoves = "lose",
    threads: int | None = None,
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
        games: For each opponent and seat; by default 200, or with `sprt` at most 10,000.
        sprt: Two Elo differences, such as `(0, 30)`. A match stops once a sequential test has
            decided which of them is nearer the truth.
        opening_moves: Begin each game with this many random moves, the same in both seats. By
            default none, unless both players are deterministic or engines: then 2, or with `sprt`
            enough to make the games differ.
        opening_file: In place of `games` and `opening_moves`, play each opening of this file once
            from each seat. It is any file that `read_games` reads.
        save_games: A file for all games, in the order of the matches, as `write_games` makes it.
        force: Replace that file if it exists.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        actions: "columns" if players of your own answer by column and do not say so themselves.
        illegal_moves: "lose" makes one forfeit its game, and "raise" makes it an error.
        threads: For networks and searches of ours; by default all cores. It changes no result.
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
    test = None if sprt is None else Sprt.checked(sprt)
    if games is None:
        games = SPRT_GAMES if test else GAMES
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
    gauntlet = _Gauntlet(chosen, source.name, loaded, labels, test, file, status)
    interrupts = Interrupts()
    with interrupts.listening(), keeping(gauntlet.matches):
        try:
            for opponent, rival in zip(opponents, rivals, strict=True):
                rng = np.random.default_rng(seed)  # so that no match depends on the others
                repeats = would_repeat(loaded, rival)
                if given is not None:
                    starts = given
                elif opening_moves is not None:
                    starts = random_openings(chosen, games, opening_moves, rng)
                elif test and repeats:
                    starts = varied_openings(chosen, games, rng)
                else:
                    plies = default_opening_moves(chosen, loaded, rival)
                    starts = random_openings(chosen, games, plies, rng)
                if test:  # it needs them in no order, and a repeated game tells it nothing
                    starts = rng.permutation(np.unique(starts, axis=0) if repeats else starts)
                with threads_for([loaded, rival], threads):
                    gauntlet.play(opponent, rival, starts, rng)
        finally:
            with interrupts.held():
                gauntlet.save()
    return gauntlet.matches()


@dataclass
class _Duel:
    """The games against one opponent."""

    opponent: Source
    openings: Lines
    stages: dict[Seat, list[PlayedGames]] = field(default_factory=dict)

    def played(self) -> dict[Seat, PlayedGames]:
        """In the order of the openings, for each seat that has any."""
        return {
            seat: PlayedGames(*map(np.concatenate, zip(*stages, strict=True)))
            for seat, stages in self.stages.items()
        }

    def overall(self, test: Sprt | None) -> Overall | None:
        played = self.played()
        return both_seats(played["x"], played["o"], test) if "o" in played else None

    def records(self, name: str) -> Iterator[Record]:
        """`name` is the player's."""
        for seat, played in self.played().items():
            x, o = (name, self.opponent.name) if seat == "x" else (self.opponent.name, name)
            for number, line in enumerate(played.lines):
                moves, opening = line[line != NO_MOVE].tolist(), self.openings[number] != NO_MOVE
                yield Record(moves, (x, o), int(opening.sum()), bool(played.forfeited[number]))


class _Gauntlet:
    def __init__(
        self,
        game: Game,
        name: str,
        player: BasePlayer,
        labels: dict[str, Any],
        test: Sprt | None,
        file: Path | None,
        status: Status,
    ) -> None:
        self._game, self._name, self._player, self._labels = game, name, player, labels
        self._test, self._file, self._status = test, file, status
        self._duels = list[_Duel]()
        self._openings_played = self._next_save = 0

    def play(
        self, opponent: Source, rival: BasePlayer, openings: Lines, rng: np.random.Generator
    ) -> None:
        self._duels.append(duel := _Duel(opponent, openings))
        singly = self._player.answers_singly or rival.answers_singly
        growth = 0 if singly else _GROWTH_IN_A_TEST if self._test else _GROWTH
        stages = [*_stages(len(openings), growth)]
        seeds = rng.integers(2**63, size=(len(stages), len(SEATS)))

        def play_batch(batch: tuple[int, int]) -> PlayedGames:
            stage, seat = batch
            players, own_rng = (self._player, rival), np.random.default_rng(seeds[batch])
            return play_seat(self._game, *players, SEATS[seat], openings[stages[stage]], own_rng)

        standing = ""
        with closing(spread_lazily(play_batch, [*np.ndindex(seeds.shape)])) as batches:
            for stage in stages:
                done = f"{len(SEATS) * stage.start:,} of {len(SEATS) * len(openings):,} games"
                self._status(f"playing {opponent.name}: {done}{standing}")
                for seat in SEATS:
                    played = next(batches)
                    duel.stages.setdefault(seat, []).append(played)
                self._openings_played += stage.stop - stage.start
                self._save_now_and_then()
                if self._test and (so_far := duel.overall(self._test)):
                    if so_far.sprt != "undecided":
                        return
                    standing = f", log-likelihood ratio {so_far.llr:.2f}"

    def matches(self) -> Matches:
        matches = Matches()
        for duel in self._duels:
            theirs = labels_in(training_of(duel.opponent))
            labels = {f"opponent_{label}": theirs[label] for label in ("knowledge", "help")}
            overall, plies = duel.overall(self._test), duel.openings.shape[1]
            for seat, played in duel.played().items():
                match = summary(self._game, duel.opponent.name, seat, played, plies)
                matches.append(replace(match, overall=overall, **self._labels, **labels))
        return matches

    def save(self) -> None:
        if self._file and any(duel.stages for duel in self._duels):
            records = [record for duel in self._duels for record in duel.records(self._name)]
            write_records(self._file, records, self._game, force=True)

    def _save_now_and_then(self) -> None:
        """Whenever the games have doubled, so that a kill or a full disk leaves most of them."""
        if self._openings_played >= self._next_save:
            self._next_save = 2 * self._openings_played
            try:
                self.save()
            except OSError as error:
                notify(f"Cannot write {self._file}: {error.strerror}. The games go on.")


def _stages(count: int, growth: float) -> Iterator[slice]:
    """Growing batches of openings, as games are quickest side by side.

    A stop keeps only whole batches: the games that end first are no fair sample of theirs.
    """
    done = 0
    while done < count:
        size = min(1 + int(growth * done), count - done)
        yield slice(done, done + size)
        done += size
