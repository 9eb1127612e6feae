"""What the solver, a learner and the audit have to say, in the time that the page can wait."""

from collections import deque
from dataclasses import dataclass
from typing import Literal

import numpy as np

from inarow.agents.learners.base import GreedyPlayer
from inarow.agents.players.protocol import Player
from inarow.evaluation.audit.proof import audit_seat
from inarow.game.arrays import RESULT_NAMES, SEATS, WIN, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.solver import UNKNOWN, Solver
from inarow.web.searches import Job

AUDIT_SECONDS = 60
AUDIT_POSITIONS = 2_000_000

# The solver counts nodes, not seconds, so it gets this many between looks at the clock.
_NODES_AT_A_TIME = 200_000
_NAMES: dict[int, str] = {**RESULT_NAMES, UNKNOWN: "unknown"}


@dataclass(frozen=True)
class Solved:
    """Results are for the side to move: win, tie, loss or unknown."""

    value: str
    results: list[str | None]  #: after playing on each cell; None where that is not legal
    mistakes: list[int]  #: the moves that are known to give up value


@dataclass(frozen=True)
class Preferences:
    kind: Literal["value", "probability"]
    scores: list[float | None]  #: for each cell; None where a move is not legal
    choice: int


@dataclass(frozen=True)
class Weakness:
    summary: str
    seat: Seat | None = None  #: the player's, in `line`
    line: list[int] | None = None


def solve_moves(board: Board, search: Job) -> Solved:
    values = _move_values(board, search)
    value = _best(values)
    return Solved(
        value=_NAMES[value],
        results=[
            _NAMES[values[cell]] if cell in values else None for cell in range(board.game.cells)
        ],
        mistakes=[move for move, result in values.items() if UNKNOWN < result < value],
    )


def preferences(player: GreedyPlayer, board: Board) -> Preferences:
    legal = board.legal_moves
    scores = player.scores(*board.observe())[0, list(legal)].astype(float)
    choice = legal[scores.argmax()]
    logits = player.score_kind == "logit"
    if logits:
        scores = np.exp(scores - np.logaddexp.reduce(scores))
    by_cell = dict(zip(legal, scores.tolist(), strict=True))
    in_order = [by_cell.get(cell) for cell in range(board.game.cells)]
    return Preferences("probability" if logits else "value", in_order, choice)


def find_weakness(player: Player, game: Game, search: Job) -> Weakness:
    """The audit's line against `player` in the first seat that has one."""

    def progress(ply: int, _positions: int) -> None:
        search.plies = ply
        if search.over:
            raise TimeoutError

    value = _best(_move_values(Board(game), search, until_won=True))
    findings, settled = [], True
    for seat, sign in zip(SEATS, (1, -1), strict=True):
        own_value = None if value == UNKNOWN else sign * value
        try:
            audit = audit_seat(
                game, player, seat, own_value, budget=AUDIT_POSITIONS, progress=progress
            )
        except TimeoutError:
            return Weakness("Time ran out before a way was found. inarow audit searches further.")
        if audit.line:
            opening = f"Answer it as {'O' if seat == 'x' else 'X'} with these moves."
            return Weakness(f"{opening} {audit.reason}", seat, audit.line)
        findings.append(f"As {seat.upper()}: {audit.reason}")
        settled &= audit.verdict != "unknown"
    verdict = "Proven: it gives nothing away." if settled else "No way was found."
    return Weakness(" ".join([verdict, *findings]))


def _move_values(board: Board, search: Job, until_won: bool = False) -> dict[int, int]:
    """The moves take turns with the solver, so that a hard one cannot use up the others' time."""
    solver = Solver(board.game, max_nodes=_NODES_AT_A_TIME)
    values = dict.fromkeys(board.legal_moves, UNKNOWN)
    unsolved = deque(values)
    while unsolved and not search.over and not (until_won and WIN in values.values()):
        move = unsolved.popleft()
        after = board.play(move)
        reply = after.result(after.seat) if after.finished else solver.values(after.positions)[0]
        if reply == UNKNOWN:
            unsolved.append(move)
        else:
            values[move] = -int(reply)
    return values


def _best(values: dict[int, int]) -> int:
    best = max(values.values())
    return UNKNOWN if UNKNOWN in values.values() and best != WIN else best
