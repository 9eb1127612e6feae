"""Everything exact about a player: a verdict for each seat, accuracy, and odds against random."""

import math
import os
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeAlias

from inarow.agents.players.protocol import ActionKind, BasePlayer, IllegalMoves, Player, as_player
from inarow.errors import InputError, keeping
from inarow.evaluation import wording
from inarow.evaluation.audit.accuracy import AccuracyReport, AccuracyTest, file_test, sampled_test
from inarow.evaluation.audit.answers import AnswerFile
from inarow.evaluation.audit.ledger import Calls, ChangedAnswersError, Ledger, ration
from inarow.evaluation.audit.mistakes import mistakes_in, write_mistakes
from inarow.evaluation.audit.odds import Chances, policy_tree
from inarow.evaluation.audit.proof import SeatAudit, audit_seat, doubted
from inarow.evaluation.audit.samplers import by_best_response, by_playing
from inarow.evaluation.labels import Labelled, labels_in, training_of
from inarow.evaluation.players import load
from inarow.evaluation.positions import MAX_POSITIONS
from inarow.evaluation.tables import Table, Tabular
from inarow.evaluation.wording import Status, silent
from inarow.game.arrays import FORFEIT, LOSS, RESULTS_BY_NAME, SEATS, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.loading import GameLike, dump_game
from inarow.game.text.notation import parse_position
from inarow.inputs.defaults import ACCURACY_POSITIONS, BUDGET, MAX_NODES, TOLERANCE
from inarow.loading.input_files import input_files
from inarow.loading.source import PlayerLike, game_for, resolve
from inarow.outputs import make_way_for
from inarow.solver.solver import UNKNOWN, Solver

_ODDS_BUDGET = 500_000
_BEST_RESPONSE_BUDGET = 5_000_000  # all of 4x4

#: Exact probabilities by seat; None past the budget, or if the player's chances are not known.
Odds: TypeAlias = dict[Seat, Chances | None]


@dataclass(frozen=True, repr=False)
class Audit(Labelled, Tabular):
    """What is established about one player."""

    game: str
    tolerance: float
    x: SeatAudit
    o: SeatAudit
    accuracy: float | None  #: the share of value-keeping moves where a mistake is possible
    accuracy_report: AccuracyReport
    against_random: Odds
    start: str | None = None  #: where the verdicts and the odds begin, unless on the empty board
    calls: Calls | None = None  #: if they were limited, or the answers were kept

    @property
    def seats(self) -> dict[Seat, SeatAudit]:
        return {"x": self.x, "o": self.o}

    @property
    def proven(self) -> bool:
        """Whether it is proven in every seat that is not lost anyway."""
        return bool(verdict_metrics(self.seats)["audit/proven"])

    def metrics(self) -> dict[str, float]:
        """All that is established, under the names of a run's metrics."""
        verdicts, odds = verdict_metrics(self.seats), odds_metrics(self.against_random)
        return verdicts | self.accuracy_report.metrics() | odds

    def table(self) -> Table:
        rows = [[seat, found.verdict, found.reason] for seat, found in self.seats.items()]
        where = f"From {self.start} on {self.game}" if self.start else f"On {self.game}"
        notes = [f"{where}. {self.accuracy_report.in_words()}", *self.labels_in_words()]
        notes += self.accuracy_report.illegal_moves_in_words()
        notes += [self.calls.in_words()] if self.calls else []
        return Table(["seat", "verdict", "reason"], rows, notes)


def verdict_metrics(seats: dict[Seat, SeatAudit]) -> dict[str, float]:
    at_stake = {seat: found for seat, found in seats.items() if found.verdict != "vacuous"}
    row: dict[str, float] = {}
    row["audit/proven"] = int(all(found.verdict == "proven" for found in at_stake.values()))
    for seat, found in at_stake.items():
        row[f"audit/{seat}/proven"] = int(found.verdict == "proven")
        if found.failures is not None:
            row[f"audit/{seat}/failures"] = found.failures
        if found.exploitability is not None:
            row[f"audit/{seat}/exploitability"] = found.exploitability
    return row


def odds_metrics(odds: Odds) -> dict[str, float]:
    return {
        f"exact/random/{seat}/{result}_rate": chance
        for seat, chances in odds.items()
        for result, chance in (chances or {}).items()
    }


class Auditor:
    """Solves what audits of one game need, once and on first use, to audit many players cheaply.

    `verdicts`, `accuracy` and `odds` are the parts of `audit`, and each solves only what it needs.
    The arguments are `inarow.audit`'s.
    """

    def __init__(
        self,
        game: Game,
        *,
        start: Board | None = None,
        positions: Path | None = None,
        sample: int | None = None,
        max_nodes: int = MAX_NODES,
        seed: int = 0,
    ) -> None:
        if sample is not None and not 1 <= sample <= MAX_POSITIONS:
            raise InputError(f"The sample must be from 1 to {MAX_POSITIONS:,} positions.")
        self.game, self.start = game, start or Board(game)
        if self.start.finished:
            raise InputError(f"The game is over in {self.start}, so there is nothing to audit.")
        self.solver = Solver(game, max_nodes=max_nodes)
        self._file, self._sample, self._seed = positions, sample and int(sample), seed
        self._accuracy_test: AccuracyTest | None = None

    @cached_property
    def values(self) -> dict[Seat, int | None]:
        """Each seat's result under perfect play; None if that is past the solver's budget."""
        if self.game.is_large:
            return dict.fromkeys(SEATS)
        value = int(self.solver.values(self.start.positions)[0])
        signs = {seat: 1 if seat == self.start.seat else -1 for seat in SEATS}
        return {seat: None if value == UNKNOWN else sign * value for seat, sign in signs.items()}

    def audit(
        self,
        player: Player,
        *,
        tolerance: float = TOLERANCE,
        budget: int = BUDGET,
        count: bool = False,
        most_mistakes: int | None = None,
        sampled_play: bool = True,
        status: Status = silent,
    ) -> Audit:
        """Audit both seats and take the exact measures. Most arguments are `inarow.audit`'s.

        Without `sampled_play`, a player that varies its moves gets only what is quickly had.
        """
        check_limits(tolerance, budget)
        player = as_player(player)
        ration(player, "accuracy", 1 / 2)
        report = self.accuracy(player, status, most_mistakes)
        seats = self.verdicts(player, status, tolerance=tolerance, budget=budget, count=count)
        for seat, found in seats.items():
            if found.not_deterministic_at or not player.deterministic:
                status(f"as {seat}: looking for a best response")
                found = self._sampler(found, player, seat, budget, sampled_play)
            seats[seat] = _without_forfeit(found)
        x, o = seats.values()
        status("working out the odds against random")
        strayed = x.not_deterministic_at or o.not_deterministic_at
        odds: Odds = dict.fromkeys(SEATS) if strayed else self.odds(player, budget)
        start = str(self.start) if self.start.ply else None
        found_all = Audit(
            str(self.game), tolerance, x, o, report.player.overall, report, odds, start
        )
        if not isinstance(player, Ledger):
            return found_all
        status("confirming the stored answers")
        self._confirm(player, [x, o], tolerance)
        return replace(found_all, calls=player.calls)

    def _confirm(self, ledger: Ledger, seats: list[SeatAudit], tolerance: float) -> None:
        """No proof, and no line, rests on a stored answer."""
        if any(found.guaranteed in ("win", "tie") for found in seats):
            ledger.confirm_all(tolerance)
        for found in seats:
            boards = accumulate(found.line or [], Board.play, initial=self.start)
            ledger.confirm({*map(str, boards), found.not_deterministic_at or ""})

    def verdicts(
        self, player: Player, status: Status = silent, **limits: Any
    ) -> dict[Seat, SeatAudit]:
        """Both seats' verdicts. A player that changes its move in one is proven in neither."""
        seats = {seat: self.audit_seat(player, seat, status, **limits) for seat in SEATS}
        if position := seats["x"].not_deterministic_at or seats["o"].not_deterministic_at:
            seats = {seat: doubted(found, position) for seat, found in seats.items()}
        return {seat: _with_exploitability(found) for seat, found in seats.items()}

    def audit_seat(
        self,
        player: Player,
        seat: Seat,
        status: Status = silent,
        *,
        mistakes: bool = True,
        **limits: Any,
    ) -> SeatAudit:
        """One seat's verdict, with the `limits` of `audit`. A line's `mistakes` take solving."""

        def progress(ply: int, scored: int) -> None:
            status(f"as {seat}: move {ply + 1}, {wording.counted(scored, 'position')}")

        status(f"solving {self.game}")
        limits |= {"start": self.start, "progress": progress}
        ration(player, f"part of the walk as {seat}", self._share(seat))
        found = audit_seat(self.game, player, seat, self.values[seat], **limits)
        if mistakes and found.line:
            status(f"as {seat}: looking for the mistakes in a line")
        return self._with_mistakes(found, seat) if mistakes else found

    def _sampler(
        self, found: SeatAudit, player: BasePlayer, seat: Seat, budget: int, thorough: bool
    ) -> SeatAudit:
        value = self.values[seat]
        if self.game.is_large or value == LOSS:
            return found
        if value is not None and not player.deterministic:
            ration(player, f"the best response as {seat}", self._share(seat) / 2)
            most = min(budget, _BEST_RESPONSE_BUDGET if thorough else _ODDS_BUDGET // 10)
            if exact := by_best_response(self.start, player, seat, value, most):
                return self._with_mistakes(exact, seat)
        if thorough:
            ration(player, f"games as {seat}", self._share(seat))
            found = by_playing(found, self.start, player, seat, value, self._seed)
        return self._with_mistakes(found, seat)

    def _share(self, seat: Seat) -> float:
        """Of the calls that are left."""
        return 1 / 2 if seat == "x" and self.values["o"] != LOSS else 1

    def _with_mistakes(self, found: SeatAudit, seat: Seat) -> SeatAudit:
        if not (found.line and found.value):
            return found
        return replace(found, mistakes=mistakes_in(self.start, found.line, seat, self.solver))

    def accuracy(
        self, player: Player, status: Status = silent, most_mistakes: int | None = 0
    ) -> AccuracyReport:
        if self._accuracy_test is None:
            rest = self.solver.max_nodes, self._seed, status
            self._accuracy_test = (
                file_test(self.game, self._file, self._sample, *rest)
                if self._file
                else sampled_test(self.game, self._sample or ACCURACY_POSITIONS, *rest)
            )
        status("measuring accuracy")
        return self._accuracy_test.measure(as_player(player), most_mistakes)

    def odds(self, player: Player, budget: int = BUDGET) -> Odds:
        """Against `random`. The player scores at most `budget` positions for each seat."""
        loaded, most = as_player(player), min(budget, _ODDS_BUDGET)
        ration(loaded, "the odds against random", 1)
        trees = ((seat, policy_tree(self.start, loaded, seat, most)) for seat in SEATS)
        return {seat: tree.against_random() if tree else None for seat, tree in trees}


def _with_exploitability(found: SeatAudit) -> SeatAudit:
    """A best response holds a deterministic player to its worst result."""
    if found.not_deterministic_at or not (found.value and found.guaranteed):
        return found
    shortfall = RESULTS_BY_NAME[found.value] - RESULTS_BY_NAME[found.guaranteed]
    return replace(found, exploitability=float(shortfall))


def _without_forfeit(found: SeatAudit) -> SeatAudit:
    """Within the audit, a line may end in FORFEIT. A user's holds only moves."""
    if found.line and FORFEIT in found.line:
        return replace(found, line=found.line[:-1], forfeited=True)
    return found


def check_limits(tolerance: float, budget: int) -> None:
    if not (math.isfinite(tolerance) and tolerance >= 0):
        raise InputError(f"The tolerance must be a number from 0 up, not {tolerance}.")
    if budget < 1:
        raise InputError(f"The budget must be at least 1 position, not {budget}.")


def audit(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    start: str | None = None,
    positions: str | os.PathLike[str] | None = None,
    count: bool = False,
    tolerance: float = TOLERANCE,
    budget: int = BUDGET,
    sample: int | None = None,
    max_nodes: int = MAX_NODES,
    max_calls: int | None = None,
    answers: str | os.PathLike[str] | None = None,
    mistakes: str | os.PathLike[str] | None = None,
    force: bool = False,
    seed: int = 0,
    learner: str | None = None,
    actions: ActionKind | None = None,
    illegal_moves: IllegalMoves = "lose",
    status: Status = silent,
) -> Audit:
    """Prove or refute, for each seat, that `player` gets the game's value against any opponent.

    Args:
        player: Player text, the path of a checkpoint or run, a training result, a player, or a
            function from observations and masks to moves.
        game: By default a checkpoint's own game, and otherwise 3x3.
        start: A position from which to audit, in place of the empty board.
        positions: A file of positions to measure accuracy on, in place of the game's own.
        count: Go on past the first failure, to count the end positions of all of them.
        tolerance: A proof also follows every move scored within this of the player's best.
        budget: The most positions that the player scores for one seat's verdict.
        sample: The most positions to measure accuracy on. By default 6,000, as in a run, or
            all of a file.
        max_nodes: The solver's budget for one position.
        max_calls: The most positions that the player is asked about in all, up to a million.
        answers: A file that keeps the player's answers. A later audit uses them if a sample still
            agrees, but asks again for all that a proof or a refuting line rests on.
        mistakes: A file to write accuracy's wrong moves to, which `positions` reads back.
        force: Replace that file if it exists.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        actions: "columns" if a player of your own answers by column and does not say so itself.
        illegal_moves: "lose" makes one forfeit its game, and "raise" makes it an error.
        status: Told what is being done, for a progress display.

    >>> as_o = audit(lambda observations, masks: masks.argmax(axis=1), "3x3").o
    >>> as_o.verdict, len(as_o.line)
    ('refuted', 5)
    """
    source = resolve(player)
    chosen = game_for([source], game)
    answers_file = Path(answers).expanduser() if answers else None
    mistakes_file = Path(mistakes).expanduser() if mistakes else None
    inputs = input_files([source], learner, game, positions)
    if mistakes_file:
        make_way_for([mistakes_file], force=force, inputs=[*inputs, *filter(None, [answers_file])])
    if answers_file:  # which is only added to
        make_way_for([answers_file], force=True, inputs=inputs)
    loaded = load(source, chosen, seed, learner, actions, illegal_moves)
    auditor = Auditor(
        chosen,
        start=None if start is None else parse_position(chosen, start),
        positions=None if positions is None else Path(positions).expanduser(),
        sample=sample,
        max_nodes=max_nodes,
        seed=seed,
    )
    if max_calls is not None or answers_file:
        step = {"step": source.checkpoint.step} if source.checkpoint else {}
        whose = {"player": source.name, "game": dump_game(chosen)} | step
        file = AnswerFile(answers_file, whose) if answers_file else None
        loaded = Ledger(loaded, chosen, max_calls, file)
    limits: dict[str, Any] = {"tolerance": tolerance, "budget": budget, "count": count}
    try:
        found = auditor.audit(loaded, status=status, **limits)
    except ChangedAnswersError:
        found = auditor.audit(loaded, status=status, **limits)
    found = replace(found, **labels_in(training_of(source)))
    if mistakes_file:
        with keeping(lambda: found):
            write_mistakes(mistakes_file, chosen, found.accuracy_report.mistakes)
    return found
