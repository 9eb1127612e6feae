"""Rations the questions put to a costly player, and keeps its answers, in a file if there is one.

An answer from the file counts as a call too. So a rerun gives the same result, and asking the
player to confirm such an answer never passes the limit.
"""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import BasePlayer, Player, checked_by_cell, forfeit_if_illegal
from inarow.errors import check_range, notify
from inarow.evaluation.audit.answers import AnswerFile, Question
from inarow.evaluation.wording import counted
from inarow.game.arrays import Actions, Masks, Observations, Positions, Probabilities, Scores
from inarow.game.batch import as_actions, observe
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.encoding import positions_of
from inarow.game.moves import best_moves
from inarow.game.playout import BATCH, Policy
from inarow.inputs.defaults import MAX_CALLS

#: So many stored answers of a kind must agree before any is used. If one in 20 has changed,
#: that shows 95 times in 100.
SAMPLE = 60
#: By this much, scores and probabilities may differ from one batch to another.
_ROUNDING = 1e-5


class OutOfCallsError(Exception):
    """A batch would pass the limit, so none of it was asked."""


class ChangedAnswersError(Exception):
    """The player contradicts the file. All that was taken from it is forgotten: begin again."""


@dataclass(frozen=True)
class Calls:
    """The positions that a player was asked about, each time counted."""

    limit: int
    made: int
    from_file: int  #: those of them that were answered in an earlier audit
    left_out: list[str]  #: for want of calls

    def in_words(self) -> str:
        kept = f", {self.from_file:,} of them answered from the file" * bool(self.from_file)
        missing = f" The limit left out: {'; '.join(self.left_out)}." * bool(self.left_out)
        return f"{counted(self.made, 'call')} of at most {self.limit:,}{kept}.{missing}"


class Ledger(BasePlayer):
    """`player`, asked each question once. Only `again`, or a player that varies, gets it afresh."""

    def __init__(
        self, player: BasePlayer, game: Game, limit: int | None, file: AnswerFile | None = None
    ) -> None:
        self._limit = MAX_CALLS if limit is None else limit
        check_range("The limit on calls", self._limit, 1, MAX_CALLS)
        self.player, self._game, self._file = player, game, file
        self.deterministic, self.may_forfeit = player.deterministic, player.may_forfeit
        self.score_kind, self.plays_best_score = player.score_kind, player.plays_best_score
        self.gives_probabilities = player.gives_probabilities
        self._answers: dict[Question, Any] = {}
        self._unconfirmed: dict[Question, Positions] = {}  #: those of them that are from the file
        self._sampled = Counter[str]()
        self._live_calls = 0
        self.left, self.left_out = self._limit, list[str]()
        self._task = ""

    @property
    def calls(self) -> Calls:
        left_out = [*dict.fromkeys(self.left_out)]
        return Calls(self._limit, self._made, len(self._unconfirmed), left_out)

    def begin(self, task: str, share: float) -> None:
        self._task, self.left = task, int(share * (self._limit - self._made))

    def confirm(self, positions: Container[str]) -> None:
        """Ask the player itself for the answers in these positions that came from the file."""
        self._confirm([one for one in self._unconfirmed if one[1] in positions])

    def confirm_all(self, tolerance: float) -> None:
        """For a proof. No score may move by so much that its best move was not followed."""
        self._confirm([*self._unconfirmed], tolerance / 2)

    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        if self.plays_best_score:
            return best_moves(self.scores(observations, masks), masks)
        if not self.deterministic:
            return self.again(observations, masks, rng)
        return self._checked(self._answered("move", observations, _own(rng)), masks)

    def again(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        self._spend(len(masks))
        return self._checked(self._ask("move", observations, masks, _own(rng)), masks)

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        return self._answered("scores", observations).astype(np.float32)

    def probabilities(self, observations: Observations, masks: Masks) -> Probabilities:
        return self._answered("probabilities", observations)

    @property
    def _made(self) -> int:
        return self._live_calls + len(self._unconfirmed)

    def _spend(self, calls: int) -> None:
        if calls > self.left:
            self.left_out.append(self._task)
            raise OutOfCallsError
        self.left -= calls

    def _checked(self, answers: NDArray[Any], masks: Masks) -> Actions:
        moves = as_actions(answers, len(masks))
        return forfeit_if_illegal(moves, masks) if self.may_forfeit else moves

    def _answered(
        self, asked: str, observations: Observations, rng: np.random.Generator | None = None
    ) -> NDArray[Any]:
        positions = positions_of(observations)
        questions = [(asked, str(Board.at(self._game, one))) for one in positions]
        pairs = zip(questions, positions, strict=True)
        new = {question: position for question, position in pairs if question not in self._answers}
        self._spend(len(new))
        if self._file:
            stored = {one: new.pop(one) for one in [*new] if one in self._file.stored}
            self._answers |= {question: self._file.stored[question] for question in stored}
            self._unconfirmed |= stored
            self._confirm(self._sample(asked, [*stored]))
        for answers in self._live_answers(new, rng):
            self._answers |= answers
            if self._file:
                self._file.add(answers)
        return np.array([self._answers[question] for question in questions])

    def _sample(self, asked: str, stored: list[Question]) -> list[Question]:
        """As many of them as the sample of this kind of question still lacks."""
        chosen = np.random.default_rng(0).permutation(len(stored))[: SAMPLE - self._sampled[asked]]
        self._sampled[asked] += len(chosen)
        return [stored[index] for index in chosen]

    def _confirm(self, questions: list[Question], most_drift: float = np.inf) -> None:
        for answers in self._live_answers({one: self._unconfirmed[one] for one in questions}):
            stored = [self._answers[question] for question in answers]
            self._answers |= answers
            for question in answers:
                del self._unconfirmed[question]
            asked, _ = next(iter(answers))
            if not _agree(asked, np.array(stored), np.array([*answers.values()]), most_drift):
                self._forget_the_file()
                raise ChangedAnswersError

    def _forget_the_file(self) -> None:
        assert self._file
        notify(f"The player no longer gives the answers in {self._file.path}: it is asked afresh.")
        for question in self._unconfirmed:
            del self._answers[question]
        self._unconfirmed, self.left_out = {}, []
        self._file.begin_anew()
        self._file.add(self._answers)

    def _live_answers(
        self, positions: dict[Question, Positions], rng: np.random.Generator | None = None
    ) -> Iterator[dict[Question, Any]]:
        """A batch at a time, so that each can be kept before the next may fail."""
        for kind in dict.fromkeys(asked for asked, _ in positions):
            questions = [question for question in positions if question[0] == kind]
            size = 1 if self.player.answers_singly else BATCH
            for some in (questions[at : at + size] for at in range(0, len(questions), size)):
                shown = observe(self._game, np.stack([positions[question] for question in some]))
                yield dict(zip(some, self._ask(kind, *shown, rng).tolist(), strict=True))

    def _ask(
        self, asked: str, observations: Observations, masks: Masks, rng: np.random.Generator | None
    ) -> NDArray[Any]:
        self._live_calls += len(masks)
        if asked == "move":
            return as_actions(self.player.act(observations, masks, rng), len(masks))
        return checked_by_cell(asked, getattr(self.player, asked)(observations, masks), masks)


def _agree(asked: str, stored: NDArray[Any], live: NDArray[Any], most_drift: float) -> bool:
    """Whether they differ by no more than rounding."""
    if asked == "move":
        return np.array_equal(stored, live)
    if not np.allclose(stored, live, _ROUNDING, _ROUNDING, equal_nan=True):
        return False
    if asked == "probabilities":
        return np.array_equal(stored > 0, live > 0)
    differ = stored != live  # unlike two infinite scores
    return not (np.abs(stored[differ] - live[differ]) > most_drift).any()


def _own(rng: np.random.Generator | None) -> np.random.Generator | None:
    """A generator for the player, so that others draw the same whether it is asked or not."""
    return rng and rng.spawn(1)[0]


# These take any player. Only a ledger has a limit.


def ration(player: Player, task: str, share: float) -> None:
    """From now on, `task` may make that `share` of the calls that are left."""
    if isinstance(player, Ledger):
        player.begin(task, share)


def affordable(player: BasePlayer, wanted: int, purpose: str | None = None) -> int:
    """As many of the `wanted` calls as are left. If that is not all, `purpose` is left out."""
    if not isinstance(player, Ledger) or wanted <= player.left:
        return wanted
    player.left_out += [purpose] if purpose else []
    return player.left


def asking_again(player: BasePlayer) -> Policy:
    """`act`, with no answer remembered."""
    return player.again if isinstance(player, Ledger) else player.act
