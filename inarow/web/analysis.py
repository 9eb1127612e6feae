"""What the solver and a learner make of a position, in the time that the page can wait."""

from collections import deque
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from inarow.agents.learners.base import GreedyPlayer
from inarow.agents.players.protocol import as_player
from inarow.evaluation.analysis.analyst import PROOF_NODES, Analyst
from inarow.evaluation.analysis.moves import analyse_moves
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.labels import had
from inarow.game.arrays import RESULT_NAMES, WIN
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.tally import make_tally, set_position
from inarow.loading.guides import default_analyst, default_guide
from inarow.loading.players import build_player
from inarow.loading.source import Source, resolve
from inarow.solver.proofs.solver import ProofSolver, is_solved_by_threats
from inarow.solver.solver import UNKNOWN, Solver
from inarow.solver.threats.forcing import make_forcing, time_wins
from inarow.web.searches import Job

# The solver counts nodes, not seconds, so it gets this many between looks at the clock.
_NODES_AT_A_TIME = 200_000
_NODES_TO_TIME_A_WIN = 20_000
_NAMES: dict[int, str] = {**RESULT_NAMES, UNKNOWN: "unknown"}


@dataclass(frozen=True)
class Solved:
    """Results are for the side to move: win, tie, loss or unknown."""

    value: str
    results: list[str | None]  #: after playing on each cell; None where that is not legal
    #: On a large board that forcing moves win, those that take the fewest. Most others win too.
    quickest: list[int]


@dataclass(frozen=True)
class Preferences:
    kind: Literal["value", "probability"]
    scores: list[float | None]  #: for each cell; None where a move is not legal
    choice: int
    #: Where nothing is exact, its value of the position for the side to move.
    estimate: float | None


def solve_moves(board: Board, search: Job) -> Solved:
    values, game = _move_values(board, search), board.game
    if _best(values) == UNKNOWN and is_solved_by_threats(game):
        proofs = ProofSolver(game, default_guide(game))
        proven, line, _ = proofs.settle(board, PROOF_NODES, lambda: not search.over)
        if proven is not None:
            values |= dict.fromkeys(line[:1] if proven == WIN else values, proven)
    value = _best(values)
    return Solved(
        value=_NAMES[value],
        results=[
            _NAMES[values[cell]] if cell in values else None for cell in range(board.game.cells)
        ],
        quickest=_quickest_wins(board) if value == WIN and game.is_large else [],
    )


def review(game: Game, moves: list[int], first: int, job: Job) -> None:
    """What `inarow analyse` finds of the moves from `first` on. The job gets each as it comes."""
    source = resolve(default_analyst(game))
    analyst = Analyst(game, as_player(build_player(source, game, seed=0)))
    start, estimator = Board(game).play_all(moves[:first]), _with_labels(source)
    for move in analyse_moves(analyst, start, moves[first:]):
        job.found.append({**asdict(move), "estimator": estimator})
        if job.over:
            return


def _with_labels(source: Source) -> str:
    labels = f" {had(source.knowledge, source.checkpoint.help)}" if source.checkpoint else ""
    return f"{source.name}.{labels}"


def value_of(board: Board, over: Callable[[], bool]) -> int | None:
    """The result for the side to move, or None if the time is `over` first."""
    is_exact = judge_of(board.game).is_exact
    while is_exact and not over():
        if (value := int(_solver(board.game).values(board.positions)[0])) != UNKNOWN:
            return value
    return None


def preferences(player: GreedyPlayer, board: Board) -> Preferences:
    legal = board.legal_moves
    scores = player.scores(*board.observe())[0, list(legal)].astype(float)
    choice = legal[scores.argmax()]
    logits = player.score_kind == "logit"
    if logits:
        scores = np.exp(scores - np.logaddexp.reduce(scores))
    scores = scores.clip(-1, 1)  # which a learned value may overshoot
    by_cell = dict(zip(legal, scores.tolist(), strict=True))
    in_order = [by_cell.get(cell) for cell in range(board.game.cells)]
    estimate = None
    if not judge_of(board.game).is_exact:
        value = player.position_values(*board.observe()).clip(-1, 1).item()
        estimate = None if np.isnan(value) else value
    return Preferences("probability" if logits else "value", in_order, choice, estimate)


@lru_cache(maxsize=2)
def _solver(game: Game) -> Solver:
    """Kept, since its table has much of the next position's search in it already."""
    return Solver(game, max_nodes=_NODES_AT_A_TIME)


def _move_values(board: Board, search: Job) -> dict[int, int]:
    """The moves take turns with the solver, so that a hard one cannot use up the others' time."""
    solver, is_exact = _solver(board.game), judge_of(board.game).is_exact
    values = dict.fromkeys(board.legal_moves, UNKNOWN)
    unsolved = deque(values)
    while unsolved and not search.over:
        move = unsolved.popleft()
        after = board.play(move)
        reply = after.result(after.seat) if after.finished else solver.values(after.positions)[0]
        if reply != UNKNOWN:
            values[move] = -int(reply)
        elif is_exact:  # or else a second try would only repeat the first
            unsolved.append(move)
    return values


def _quickest_wins(board: Board) -> list[int]:
    rules, tally, lengths = board.game.compiled, make_tally(), np.zeros(board.game.cells, np.int64)
    set_position(rules, tally, board.positions[0])
    if not time_wins(rules, tally, make_forcing(), _NODES_TO_TIME_A_WIN, lengths):
        return []
    return np.flatnonzero(lengths == lengths[lengths > 0].min()).tolist()


def _best(values: dict[int, int]) -> int:
    best = max(values.values())
    return UNKNOWN if UNKNOWN in values.values() and best != WIN else best
