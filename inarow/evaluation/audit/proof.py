"""The verdict on one seat: can any opponent hold the player to less than the game's value?

A weak player's tree is huge, so a sample of it goes first, which can refute but never prove. If
that finds a line, the search for a shorter one gets only a small share of the budget.
"""

from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import numpy as np

from inarow.agents.players.minimax import PerfectPlayer
from inarow.agents.players.protocol import Player, as_player
from inarow.errors import InputError
from inarow.evaluation.audit.attacks import Measured
from inarow.evaluation.audit.failures import Failures, WalkProgress
from inarow.evaluation.audit.lines import LineSearch
from inarow.evaluation.audit.mistakes import Mistake
from inarow.evaluation.audit.odds import Chances
from inarow.evaluation.wording import chances, counted
from inarow.game.arrays import FORFEIT, LOSS, NO_MOVE, RESULT_NAMES, TIE, WIN, ResultName, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.playout import moves_of
from inarow.inputs.defaults import BUDGET, MAX_NODES, TOLERANCE

Verdict: TypeAlias = Literal["proven", "refuted", "unknown", "vacuous"]

# Once a line is in hand, the search for a shorter one gets this share of the budget.
_SHORTENING_SHARE = 0.02
_MERGED = {
    "symmetry": "mirror images",
    "dead-cells": "positions that differ only in dead cells, which the network cannot see",
}


@dataclass(frozen=True)
class SeatAudit:
    """What is established about a player in one seat. Results are that seat's; None is unknown."""

    value: ResultName | None  #: the result of perfect play
    guaranteed: ResultName | None  #: the player's worst result against any opponent
    verdict: Verdict
    reason: str
    #: Actions from the start to the end: a refutation, or with no `value` a game that is not won.
    line: list[int] | None = None
    result: ResultName | None = None  #: how the line ends
    shortest: bool | None = None  #: whether it is certain that no line is shorter
    mistakes: list[Mistake] = field(default_factory=list)  #: the player's, along the line
    failures: int | None = None  #: distinct end positions short of the value, if all were counted
    positions: int = 0  #: how many the player scored
    not_deterministic_at: str | None = None  #: a position in which its move was seen to change
    merged: tuple[str, ...] = ()  #: what a proof took for one position: "symmetry", "dead-cells"
    forfeited: bool = False  #: whether the line ends where the player makes no legal move
    #: The value, less the player's expected result against a best response. A win is 1, a loss -1.
    exploitability: float | None = None
    best_response: Chances | None = None  #: for a player that gives its probabilities, its odds
    line_probability: float | None = None  #: and the chance that it makes its moves of the line
    exploitability_at_least: Measured | None = None  #: for any other player that varies

    def exploitability_in_words(self) -> str:
        """Nothing for a deterministic player, whose worst result says it all."""
        if self.best_response:
            odds = chances(self.best_response)
            return f"Exploitability {self.exploitability:.4g}. Against a best response: {odds}."
        if measured := self.exploitability_at_least:
            (low, high), games = measured.interval, counted(measured.games, "game")
            return (
                f"Exploitability at least {measured.estimate:.3f} (95%: {low:.3f} to {high:.3f}), "
                f"measured over {games}."
            )
        return ""


def audit_seat(
    game: Game,
    player: Player,
    seat: Seat,
    value: int | None,
    *,
    start: Board | None = None,
    tolerance: float = TOLERANCE,
    budget: int = BUDGET,
    count: bool = False,
    progress: WalkProgress | None = None,
) -> SeatAudit:
    """Prove or refute that `player` gets `value`, the seat's perfect result from `start`."""
    if value == LOSS:
        return SeatAudit("loss", "loss", "vacuous", "This seat loses to perfect play anyway.")
    search = LineSearch(start or Board(game), as_player(player), seat, tolerance, budget, progress)
    if not search.player.deterministic:
        name = None if value is None else RESULT_NAMES[value]
        return SeatAudit(name, None, "unknown", "The player is not deterministic.")
    found = _without_value(search) if value is None else _Prover(search, value).decide(count)
    if search.strayed_at:
        found = doubted(found, str(search.strayed_at))
    return replace(found, positions=search.positions)


def doubted(found: SeatAudit, position: str) -> SeatAudit:
    """What is left of `found` once the player has changed its move in `position`."""
    if found.verdict == "vacuous" or found.not_deterministic_at:
        return found
    reason = f"It is not deterministic: asked again in {position}, it made another move."
    if not found.line:
        return SeatAudit(found.value, None, "unknown", reason, not_deterministic_at=position)
    return replace(
        found,
        guaranteed="loss" if found.result == "loss" else None,
        reason=f"{ending(found.result, found.line)} {reason}",
        shortest=False,
        failures=None,
        not_deterministic_at=position,
    )


def find_defeat(
    game: Game,
    player: Player,
    seat: Seat,
    *,
    start: Board | None = None,
    budget: int = BUDGET,
    max_nodes: int = MAX_NODES,
    progress: WalkProgress | None = None,
) -> list[int] | None:
    """The moves from `start` of a game that `player` loses in a seat that is lost anyway.

    It tries a sample of all replies, and then perfect play with `max_nodes` nodes a move.
    """
    board, loaded = start or Board(game), as_player(player)
    search = LineSearch(board, loaded, seat, TOLERANCE, budget, progress)
    if line := search.real_line(search.sample(TIE)):
        return line
    perfect, line = PerfectPlayer(game, seed=0, max_nodes=max_nodes), []
    while not board.finished:
        if progress:
            progress(board.ply, search.positions)
        if board.seat == seat:
            line += moves_of(game, loaded.act, board.positions).tolist()
        else:
            try:
                line += perfect.act(*board.observe()).tolist()
            except InputError:  # past the solver's budget
                return None
        board = board.play(line[-1])
    return line if board.result(seat) == LOSS else None


def _without_value(search: LineSearch) -> SeatAudit:
    """No verdict, but a lost game or else a tied one, if a sample of the replies has one."""
    reason = "The solver's budget ran out on the game's value."
    for goal in TIE, WIN:
        if line := search.real_line(search.sample(goal)):
            result = result_of(search.start, search.seat, line)
            reason += f" {ending(result, line)} A perfect player might too."
            worst = result if result == "loss" else None
            return SeatAudit(None, worst, "unknown", reason, line, result, shortest=False)
    return SeatAudit(None, None, "unknown", f"{reason} It won every game of a sample of replies.")


@dataclass
class _Prover:
    search: LineSearch
    value: int
    line: list[int] | None = None  #: the shortest refutation so far
    safe_plies: int = 0  #: no line of this many plies or fewer fails

    def decide(self, count: bool) -> SeatAudit:
        search = self.search
        played = self._noted(search.sample(self.value, count))
        if not (self.line or search.strayed_at) and (proof := search.prove(self.value)):
            if not proof.failures:
                return self._proven() if proof.complete else self._out_of_budget(proof)
            self._noted(proof)
        if not (played.complete or search.strayed_at) and (count or not self._shortest):
            share = _SHORTENING_SHARE if self.line and not count else 1
            played = self._noted(search.follow(self.value, share, count))
        outcome = self._refuted(self.line) if self.line else self._near_tie(played)
        return replace(outcome, failures=played.failures if played.complete else None)

    @property
    def _shortest(self) -> bool:
        return self.line is not None and len(self.line) <= self.safe_plies + 1

    def _noted(self, found: Failures) -> Failures:
        lengths = np.sum(found.lines != NO_MOVE, axis=1).tolist()
        safe_plies = min(found.plies, lengths[0] - 1) if lengths else found.plies
        self.safe_plies = max(self.safe_plies, safe_plies)
        real = self.search.real_line(found)
        if real and (not self.line or len(real) < len(self.line)):
            self.line = real
        return found

    def _proven(self) -> SeatAudit:
        name, search = RESULT_NAMES[self.value], self.search
        assumed = "deterministic" if search.symmetries is None else "deterministic and symmetric"
        tested = f", as it was in {search.asked_again:,} repeated moves" * bool(search.asked_again)
        reason = f"{claim(search.start, self.value)}. This assumes that it is {assumed}{tested}."
        if merged := search.merged:
            reason += f" The proof merged {', and '.join(_MERGED[kind] for kind in merged)}."
        return SeatAudit(name, name, "proven", reason, failures=0, merged=merged)

    def _refuted(self, line: list[int]) -> SeatAudit:
        result = result_of(self.search.start, self.search.seat, line)
        reason = ending(result, line)
        if not self._shortest:
            reason += " The budget did not rule out a shorter one."
        worst = result if result == "loss" else self._tie_or_loss()
        value = RESULT_NAMES[self.value]
        return SeatAudit(value, worst, "refuted", reason, line, result, self._shortest)

    def _tie_or_loss(self) -> ResultName | None:
        """What a player that lets a win slip to a tie still guarantees."""
        losses = self.search.prove(TIE, 1 if self._shortest else _SHORTENING_SHARE)
        if losses and self.search.real_line(losses):
            return "loss"
        return "tie" if losses and losses.complete and not losses.failures else None

    def _out_of_budget(self, proof: Failures) -> SeatAudit:
        if self.search.untested:
            return self._unknown(
                "No line fails, but the limit on calls left no room for the test of determinism "
                "that a proof needs."
            )
        scored = counted(self.search.positions, "position")
        cause = "The calls ran out" if proof.out_of_calls else f"The budget ran out after {scored}"
        safe = f"No line of up to {counted(proof.plies, 'move')} fails"
        return self._unknown(f"{cause}. {safe}; longer ones were not all checked.")

    def _near_tie(self, played: Failures) -> SeatAudit:
        reason = (
            f"It can fail through a near-tie, a move scored within {self.search.tolerance:g} of "
            "its best, but no such line replayed."
        )
        if not (played.complete or played.failures):
            reason += f" The budget ran out after {played.plies} moves of its own lines."
        return self._unknown(reason)

    def _unknown(self, reason: str) -> SeatAudit:
        return SeatAudit(RESULT_NAMES[self.value], None, "unknown", reason)


def claim(start: Board, value: int) -> str:
    where = " from this position" if start.ply else ""
    return ("No opponent beats it" if value == TIE else "It beats every opponent") + where


def result_of(start: Board, seat: Seat, line: list[int]) -> ResultName:
    return "loss" if FORFEIT in line else RESULT_NAMES[start.play_all(line).result(seat)]


def ending(result: ResultName | None, line: list[int]) -> str:
    if FORFEIT in line:
        return f"It forfeits a game: move {len(line)} is not legal."
    return (
        f"It {'loses' if result == 'loss' else 'only ties'} a game of {counted(len(line), 'move')}."
    )
