"""Rations the questions put to a costly player, and keeps its answers, in a file if there is one.

An answer from the file counts as a call too, so a rerun asks the same and gives the same result.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import BasePlayer, Player, checked_by_cell, forfeit_if_illegal
from inarow.errors import InputError, check_range
from inarow.evaluation.wording import counted
from inarow.game.arrays import Actions, Masks, Observations, Probabilities, Scores
from inarow.game.batch import as_actions
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.encoding import positions_of
from inarow.game.moves import best_moves
from inarow.game.playout import Policy
from inarow.inputs.defaults import MAX_CALLS

_Question: TypeAlias = tuple[str, str]  #: what is asked, and the position


class OutOfCallsError(Exception):
    """A batch would pass the limit, so none of it was asked."""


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

    def __init__(self, player: BasePlayer, game: Game, limit: int | None) -> None:
        self._limit = MAX_CALLS if limit is None else limit
        check_range("The limit on calls", self._limit, 1, MAX_CALLS)
        self.player, self._game = player, game
        self.deterministic, self.may_forfeit = player.deterministic, player.may_forfeit
        self.score_kind, self.plays_best_score = player.score_kind, player.plays_best_score
        self.gives_probabilities = player.gives_probabilities
        self._answers, self._used = defaultdict[_Question, list[Any]](list), Counter[_Question]()
        self._file: Path | None = None
        self._made = self._fresh = 0
        self.left, self.left_out = self._limit, list[str]()
        self._task = ""

    def keep_in(self, path: Path, whose: dict[str, Any]) -> None:
        """Read the answers in `path`, and add new ones. Its first line says `whose` they are."""
        text = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
        header, *lines = text.strip().split("\n")
        if header and header.strip() != json.dumps(whose):
            raise InputError(
                f"{path} does not hold answers of {whose['player']} on {self._game}, as it begins "
                f"with {header!r:.200}. Name another file."
            )
        for line in lines:
            with suppress(ValueError, KeyError, TypeError):  # cut short by a crash: asked again
                entry = json.loads(line)
                self._answers[entry["asked"], entry["position"]].append(entry["answer"])
        self._file = path
        self._write("\n" * (text[-1:] not in "\n") if header else json.dumps(whose) + "\n")

    @property
    def calls(self) -> Calls:
        left_out = [*dict.fromkeys(self.left_out)]
        return Calls(self._limit, self._made, self._made - self._fresh, left_out)

    def begin(self, task: str, share: float) -> None:
        self._task, self.left = task, int(share * (self._limit - self._made))

    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        if self.plays_best_score:
            return best_moves(self.scores(observations, masks), masks)
        return self._moves("move", observations, masks, rng, afresh=not self.deterministic)

    def again(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        asked = "move again, alone" if len(masks) == 1 else "move again"
        return self._moves(asked, observations, masks, rng, afresh=True)

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        return self._by_cell("scores", observations, masks).astype(np.float32)

    def probabilities(self, observations: Observations, masks: Masks) -> Probabilities:
        return self._by_cell("probabilities", observations, masks)

    def _by_cell(self, asked: str, observations: Observations, masks: Masks) -> NDArray[Any]:
        def ask(rows: list[int]) -> NDArray[Any]:
            given = getattr(self.player, asked)(observations[rows], masks[rows])
            return checked_by_cell(asked, given, masks[rows])

        return self._answered(asked, observations, ask, afresh=False)

    def _moves(
        self,
        asked: str,
        observations: Observations,
        masks: Masks,
        rng: np.random.Generator | None,
        afresh: bool,
    ) -> Actions:
        # Its own, so that others draw the same whether it is asked or not.
        own_rng = rng and rng.spawn(1)[0]

        def ask(rows: list[int]) -> Actions:
            return as_actions(self.player.act(observations[rows], masks[rows], own_rng), len(rows))

        moves = as_actions(self._answered(asked, observations, ask, afresh), len(masks))
        return forfeit_if_illegal(moves, masks) if self.may_forfeit else moves

    def _answered(
        self,
        asked: str,
        observations: Observations,
        ask: Callable[[list[int]], NDArray[Any]],
        afresh: bool,
    ) -> NDArray[Any]:
        questions = [(asked, str(Board.at(self._game, one))) for one in positions_of(observations)]
        turns, calls = [], Counter[_Question]()
        for question in questions:
            earlier = self._used[question] + calls[question]
            turns.append((question, earlier if afresh else 0))
            calls[question] += afresh or not earlier
        if (count := calls.total()) > self.left:
            self.left_out.append(self._task)
            raise OutOfCallsError
        self._used.update(calls)
        self._made, self.left = self._made + count, self.left - count
        unanswered = {
            (question, turn): row
            for row, (question, turn) in enumerate(turns)
            if turn >= len(self._answers[question])
        }
        rows = [*unanswered.values()]
        for some in [[row] for row in rows] if self.player.answers_singly else filter(None, [rows]):
            self._keep([questions[row] for row in some], ask(some).tolist())
        return np.array([self._answers[question][turn] for question, turn in turns])

    def _keep(self, questions: list[_Question], answers: list[Any]) -> None:
        lines = []
        for (asked, position), answer in zip(questions, answers, strict=True):
            self._answers[asked, position].append(answer)
            lines.append(
                json.dumps({"position": position, "asked": asked, "answer": answer}) + "\n"
            )
        self._fresh += len(lines)
        self._write("".join(lines))

    def _write(self, text: str) -> None:
        if self._file:
            with self._file.open("a", encoding="utf-8") as file:
                file.write(text)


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
