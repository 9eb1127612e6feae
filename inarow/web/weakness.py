"""A way to beat a trained player, or a proof that there is none, while the page waits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from inarow.agents.players.protocol import Player
from inarow.evaluation.audit.proof import find_defeat
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.judges.judge import Judge
from inarow.evaluation.wording import counted
from inarow.game.arrays import LOSS, SEATS, ResultName, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.notation import move_name
from inarow.game.text.titles import title_of
from inarow.solver.exact.connect_four_book import missing_book_advice
from inarow.web.analysis import value_of
from inarow.web.naming import seat_names
from inarow.web.searches import Job

AUDIT_SECONDS = 60
AUDIT_POSITIONS = 2_000_000

# Without the position's value there is no verdict, but the rest of the time may still find a win.
_SOLVING_SECONDS = 15
_NODES_A_MOVE = 2_000_000  # few, as the clock is looked at only between moves
_FURTHER = "The command inarow audit searches further than this page."


@dataclass(frozen=True)
class Weakness:
    answer: str  #: in a player's words
    summary: str  #: the game and the position, and then a line for each seat audited
    seat: Seat | None = None  #: the player's, in `line`
    line: list[int] | None = None  #: from the empty board


@dataclass(frozen=True)
class _Finding:
    words: str
    line: list[int] | None = None
    refutes: bool = False
    cut_short: bool = False  #: by the page's limits
    guaranteed: ResultName | None = None


def find_weakness(
    player: Player, game: Game, job: Job, moves: Sequence[int] = (), seats: Sequence[Seat] = SEATS
) -> Weakness:
    """Audit `player` from the position after `moves`, in each of `seats` until one is refuted."""
    start, solving = Board(game).play_all(moves), Job(_SOLVING_SECONDS)
    value = value_of(start, lambda: job.over or solving.over)
    values = {seat: value and (value if seat == start.seat else -value) for seat in seats}
    findings: dict[Seat, _Finding] = {}
    judge, beaten = judge_of(game, start=start), None
    # A lost seat goes first, as a proof in the other may take all the time there is.
    for seat in sorted(seats, key=lambda seat: values[seat] != LOSS):
        findings[seat] = _audit(judge, player, seat, values[seat], job)
        if findings[seat].line and (findings[seat].refutes or not beaten):
            beaten = seat
        if findings[seat].refutes or (beaten and not judge.is_exact):
            break

    played = " ".join(move_name(game, move) for move in moves)
    said = [f"On {title_of(game)} {f'after {played}' if moves else 'from the empty board'}."]
    for seat, name in seat_names(game).items():
        said += [f"When it plays {name}: {findings[seat].words}"] if seat in findings else []
    if any(finding.cut_short for finding in findings.values()):
        said.append(_FURTHER)
    if value is None and (advice := missing_book_advice(game)):
        said.append(advice)
    line = [*moves, *(findings[beaten].line or [])] if beaten else None
    return Weakness(_answer(start, findings, beaten), "\n".join(said), beaten, line)


def _answer(start: Board, findings: dict[Seat, _Finding], beaten: Seat | None) -> str:
    """A sentence for each kind of finding, with the seats that the person would have."""
    names, seats_by_sentence = seat_names(start.game), defaultdict(list)
    for seat in sorted(findings, key=lambda seat: seat != beaten):
        (yours,) = {*SEATS} - {seat}
        seats_by_sentence[_sentence(start, findings[seat], yours)].append(names[yours])
    return " ".join(
        sentence.format(" or ".join(seats)) for sentence, seats in seats_by_sentence.items()
    )


def _sentence(start: Board, finding: _Finding, yours: Seat) -> str:
    if finding.line and start.play_all(finding.line).winner == yours:
        moves = (len(finding.line) + (start.seat == yours)) // 2
        return f"You can beat it as {{}}, in {counted(moves, 'move')} of yours."
    if finding.line:
        return "You can hold it to a tie as {}."
    if finding.guaranteed == "win":
        return "As {}, you lose whatever you do."
    if finding.guaranteed == "tie":
        return "You cannot beat it as {}."
    return "No way was found to beat it as {}."


def _audit(judge: Judge, player: Player, seat: Seat, value: int | None, job: Job) -> _Finding:
    def progress(ply: int, _positions: int) -> None:
        job.plies = ply
        if job.over:
            raise TimeoutError

    limits: dict[str, Any] = {"budget": AUDIT_POSITIONS, "progress": progress}
    try:
        if value == LOSS:
            line = find_defeat(
                judge.game, player, seat, start=judge.start, max_nodes=_NODES_A_MOVE, **limits
            )
            ending = "It can be beaten." if line else "No way to beat it was found in time."
            return _Finding(f"this seat loses to perfect play anyway. {ending}", line)
        audit = judge.verdict(player, seat, value, **limits)
    except TimeoutError:
        return _Finding("unknown. Time ran out.", cut_short=True)
    cut_short = audit.verdict == "unknown" and judge.is_exact
    words = f"{audit.verdict}. {audit.reason}"
    return _Finding(words, audit.line, audit.verdict == "refuted", cut_short, audit.guaranteed)
