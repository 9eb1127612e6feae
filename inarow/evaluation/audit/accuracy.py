"""How often a player keeps a position's value, also far from the lines that it plays itself."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.minimax import MinimaxPlayer
from inarow.agents.players.protocol import BasePlayer
from inarow.agents.players.random import RandomPlayer
from inarow.evaluation.audit.ledger import affordable
from inarow.evaluation.audit.mistakes import WrongMove
from inarow.evaluation.audit.position_file import letters_of
from inarow.evaluation.intervals import wilson_interval
from inarow.evaluation.wording import counted, interval, percent
from inarow.game.arrays import FORFEIT, LOSS, RESULT_NAMES, TIE, WIN, Actions, Positions
from inarow.game.batch import plies_of
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.playout import moves_or_forfeits
from inarow.solver.solver import ILLEGAL, UNKNOWN

#: Thirds of the longest possible game.
STAGES = ("opening", "middle", "end")


@dataclass(frozen=True)
class Accuracy:
    """Shares of value-keeping moves, None where no position allows a mistake.

    For `random` these are expected values where every move's value is known, so its counts need
    not be whole.
    """

    overall: float | None
    stages: dict[str, float | None]
    thrown_wins: float
    thrown_ties: float


@dataclass(frozen=True)
class AccuracyReport:
    """The positions that accuracy was measured on, and how the player and two yardsticks did."""

    positions: int  #: those in which a mistake is possible
    won: int  #: how many of them are won for the side to move
    tied: int
    exhaustive: bool  #: whether they are all such positions, rather than a sample
    unsolved: int  #: positions left out because they were past the solver's budget
    solved: int  #: the others, also those in which no move is a mistake
    #: 95%, for the player's accuracy, however it does in the unsolved ones; None if exhaustive.
    interval: tuple[float, float] | None
    player: Accuracy
    baselines: dict[str, Accuracy]
    file: str | None  #: where the positions came from, unless from the game itself
    #: On a large board: the positions are won by threats, and a move that is not proven to
    #: keep the win counts as throwing it. So the accuracy is a lower bound.
    by_forcing_moves: bool = False
    illegal_rate: float = 0  #: the share of the positions in which its move was not legal
    illegal_at: str | None = None  #: one of those, with the fewest marks
    mistakes: list[WrongMove] = field(default_factory=list)  #: the fewest marks first

    def metrics(self) -> dict[str, float]:
        """What is established, under the names of a run's metrics."""
        low, high = self.interval or (None, None)
        row = {"overall": self.player.overall, "low": low, "high": high, **self.player.stages}
        row |= {"thrown_wins": self.player.thrown_wins, "thrown_ties": self.player.thrown_ties}
        row |= {"positions": self.positions, "unsolved": self.unsolved}
        return {f"accuracy/{name}": number for name, number in row.items() if number is not None}

    def tested_on(self) -> str:
        which = "the" if self.file else "all" if self.exhaustive else "a sample of"
        source = f" of {self.file}" * bool(self.file)
        if self.by_forcing_moves:
            return (
                f"{which} {counted(self.positions, 'position')}{source} that threats win, "
                "counting only the moves that are proven to keep the win"
            )
        left_out = f"; {self.unsolved:,} harder ones were past the solver's budget"
        return (
            f"{which} {counted(self.positions, 'position')}{source} in which a mistake is possible "
            f"({self.won:,} won, {self.tied:,} tied{left_out * bool(self.unsolved)})"
        )

    def in_words(self) -> str:
        within = f" (95%: {interval(self.interval)})" * bool(self.interval)
        return f"Accuracy {percent(self.player.overall)}{within} over {self.tested_on()}."

    def illegal_moves_in_words(self) -> list[str]:
        said = f"{percent(self.illegal_rate)} of its moves in these positions were not legal"
        return [f"{said}, as in {self.illegal_at}"] * bool(self.illegal_at)

    def errors_in_words(self) -> str:
        """The figure that others publish, which counts the positions that allow no mistake too."""
        thrown = round(self.player.thrown_wins + self.player.thrown_ties)
        share = percent(thrown / self.solved if self.solved else None)
        return f"It errs in {thrown:,} of all {counted(self.solved, 'solved position')}: {share}."


class AccuracyTest:
    """Positions with each move's value, as `Solver.move_values` gives it, to measure players on.

    They are `whole` if they are all of the game's, or else a sample, perhaps from a `file`.
    A move whose value is not known is put to `keeps_win` once it is played.
    """

    def __init__(
        self,
        game: Game,
        positions: Positions,
        values: NDArray[np.int8],
        seed: int,
        *,
        whole: bool = False,
        file: str | None = None,
        by_forcing_moves: bool = False,
        keeps_win: Callable[[Positions, int], bool] | None = None,
    ) -> None:
        self._game, self._seed, self._file = game, seed, file
        self._by_forcing_moves, self._keeps_win = by_forcing_moves, keeps_win
        legal, solved = values != ILLEGAL, (values != UNKNOWN).all(axis=1)
        best = np.where(legal, values, LOSS).max(axis=1)
        solved |= by_forcing_moves & (best == WIN)
        keeps = values == best[:, None]
        at_stake = solved & (legal & ~keeps).any(axis=1)

        self._given, self._at_stake = (positions, values), at_stake
        self._positions, self._values = positions[at_stake], values[at_stake]
        self._legal, self._keeps, self._best = legal[at_stake], keeps[at_stake], best[at_stake]
        self._stages = plies_of(self._positions) * len(STAGES) // game.cells
        self._solved, self._unsolved = int(np.sum(solved)), int(np.sum(~solved))
        self._exhaustive = whole and not self._unsolved

    def measure(self, player: BasePlayer, most_mistakes: int | None = 0) -> AccuracyReport:
        """Ask `player` once for each position; one that is not deterministic is seeded."""
        count = len(self._positions)
        if (room := affordable(player, count)) < count:
            affordable(
                player, count, f"accuracy on {count - room:,} of {counted(count, 'position')}"
            )
            return self._narrowed(room).measure(player, most_mistakes)
        moves, interval = self._moves_of(player), None
        kept, plies = self._kept(moves), plies_of(self._positions)
        measured = self._summary(kept)
        wrong = sorted(np.flatnonzero(kept == 0).tolist(), key=plies.item)
        illegal = [index for index in wrong if moves[index] == FORFEIT]
        if measured.overall is not None and not self._exhaustive:
            interval = self._interval(int(kept.sum()))
        return AccuracyReport(
            positions=len(self._positions),
            won=int(np.sum(self._best == WIN)),
            tied=int(np.sum(self._best == TIE)),
            exhaustive=self._exhaustive,
            unsolved=self._unsolved,
            solved=self._solved,
            interval=interval,
            player=measured,
            baselines=self._baselines,
            file=self._file,
            by_forcing_moves=self._by_forcing_moves,
            illegal_rate=len(illegal) / max(count, 1),
            illegal_at=self._text_of(illegal[0]) if illegal else None,
            mistakes=[self._mistake(index, int(moves[index])) for index in wrong[:most_mistakes]],
        )

    def _interval(self, right: int) -> tuple[float, float]:
        """From the player being wrong in every unsolved position to its being right in each."""
        total = len(self._positions) + self._unsolved
        low, _ = wilson_interval(right / total, total)
        _, high = wilson_interval((right + self._unsolved) / total, total)
        return low, high

    def _narrowed(self, count: int) -> "AccuracyTest":
        """A sample with `count` positions at stake. It holds any smaller one, to reuse answers."""
        order = np.random.default_rng(self._seed).permutation(len(self._at_stake))
        chosen = np.sort(order[self._at_stake[order].cumsum() <= count])
        positions, values = (part[chosen] for part in self._given)
        return AccuracyTest(
            self._game,
            positions,
            values,
            self._seed,
            file=self._file,
            by_forcing_moves=self._by_forcing_moves,
            keeps_win=self._keeps_win,
        )

    def _text_of(self, index: int) -> str:
        return str(Board.at(self._game, self._positions[index]))

    def _mistake(self, index: int, move: int) -> WrongMove:
        values, legal = self._values[index], move != FORFEIT
        return WrongMove(
            position=self._text_of(index),
            played=move if legal else None,
            right_moves=np.flatnonzero(self._keeps[index]).tolist(),
            before=RESULT_NAMES[self._best[index]],
            after=RESULT_NAMES.get(values[move] if legal else LOSS),
            moves=None if UNKNOWN in values else letters_of(self._game, values),
        )

    @cached_property
    def _baselines(self) -> dict[str, Accuracy]:
        minimax = MinimaxPlayer(self._game, depth=2)
        by_chance = self._keeps.sum(axis=1) / self._legal.sum(axis=1)
        if self._keeps_win:  # which cannot be asked about every move
            by_chance = self._kept(self._moves_of(RandomPlayer()))
        return {
            "random": self._summary(by_chance),
            "minimax:depth=2": self._summary(self._kept(self._moves_of(minimax))),
        }

    def _moves_of(self, player: BasePlayer) -> Actions:
        rng = np.random.default_rng(self._seed)
        return moves_or_forfeits(self._game, player.act, self._positions, rng)

    def _kept(self, moves: Actions) -> NDArray[np.int64]:
        played, is_legal = (np.arange(len(moves)), moves.clip(min=0)), moves != FORFEIT
        kept = self._keeps[played] & is_legal
        if self._keeps_win:
            for index in np.flatnonzero((self._values[played] == UNKNOWN) & is_legal):
                kept[index] = self._keeps_win(self._positions[index], int(moves[index]))
        return kept.astype(np.int64)

    def _summary(self, kept: NDArray[np.number]) -> Accuracy:
        return Accuracy(
            overall=_mean(kept),
            stages={name: _mean(kept[self._stages == stage]) for stage, name in enumerate(STAGES)},
            thrown_wins=np.sum(1 - kept[self._best == WIN]).item(),
            thrown_ties=np.sum(1 - kept[self._best == TIE]).item(),
        )


def _mean(kept: NDArray[np.number]) -> float | None:
    return float(kept.mean()) if len(kept) else None
