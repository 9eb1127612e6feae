"""`inarow solve`: chooses the searches for a position, and keeps the files."""

import os
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from inarow.certificates.listing import list_replies
from inarow.certificates.writing import Claim, write_certificate
from inarow.errors import InputError, check_range, keeping, notify
from inarow.evaluation.wording import Status, percent, silent
from inarow.game.arrays import (
    LOSS,
    RESULT_NAMES,
    RESULTS_BY_NAME,
    SEATS,
    WIN,
    Actions,
    Positions,
    Seat,
)
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.loading import GameLike, load_game
from inarow.game.text.notation import parse_position
from inarow.inputs.defaults import MAX_NODES
from inarow.interrupts import Interrupts
from inarow.kernels.clock import working_seconds
from inarow.loading.guides import default_guide
from inarow.loading.input_files import input_files
from inarow.loading.players import restore
from inarow.loading.source import resolve
from inarow.outputs import make_way_for
from inarow.solver.engine import BRISK_TIMING, DEFAULT_TABLE_MB, MAX_DEPTH, Engine
from inarow.solver.limits import UNLIMITED_NODES
from inarow.solver.proofs import progress
from inarow.solver.proofs.search import Attempt
from inarow.solver.proofs.solver import ProofSolver, Settled, is_solved_by_threats
from inarow.solver.scores import UNFINISHED
from inarow.solver.solution import Solution, draw_results, implied_results, search_solution

_SECONDS_BETWEEN_SAVES = 600
#: For the results of a large board's moves by forcing moves, before the proof begins.
_MOST_FORCING_NODES = 1_000_000


def solve(
    game: GameLike,
    position: str | Board | None = None,
    *,
    value_only: bool = False,
    distance: bool = False,
    book: bool = True,
    depth: int | None = None,
    max_nodes: int = MAX_NODES,
    table_mb: float = DEFAULT_TABLE_MB,
    threads: int = 1,
    guide: str | os.PathLike[str] | None = None,
    resume: str | os.PathLike[str] | None = None,
    certificate: str | os.PathLike[str] | None = None,
    force: bool = False,
    status: Status = silent,
) -> Solution:
    """Solve a position, by default the empty board.

    On a board of more than 64 cells it proves wins and losses by threats, and times none.

    Args:
        value_only: Leave out the moves and the line.
        distance: Also find `plies`, and make the line that long.
        book: Use the opening book, if the game has one.
        depth: Look only this many plies ahead. A win or loss found within them is still exact.
        max_nodes: The budget for the whole answer.
        guide: A checkpoint or run whose network steers a proof by threats. On five in a row it
            is `pretrained:gomoku-longer` by default.
        resume: A file that keeps such a proof's progress. If it exists, the proof goes on from it.
        certificate: A file to write the strategy to, for `inarow check`.
        force: Replace that file if it exists.
        status: Told what is being done, for a progress display.

    >>> solution = solve("3x3", "oox/x../x..", distance=True)
    >>> solution.value, solution.moves, solution.plies
    ('win', '---/-WL/-LL', 3)
    """
    board = _board(load_game(game), position)
    check_range("The node budget", max_nodes, 1, UNLIMITED_NODES)
    if depth is not None:
        check_range("The depth", depth, 1, MAX_DEPTH)
    rules, nodes = board.game, int(max_nodes)
    engine = Engine(rules, book=book, table_mb=table_mb, threads=threads)
    by_threats = is_solved_by_threats(rules) and not (depth or board.finished)
    if (guide or resume) and not by_threats:
        raise InputError(
            "A guide and a file to resume from are for proofs by threats: of an unfinished game "
            "on more than 64 cells, without misere, gravity or a depth."
        )
    if certificate and (board.finished or depth or not (engine.is_exact or by_threats)):
        raise InputError(
            "A certificate needs an unfinished game and no depth, and on more than 64 cells a game "
            "without misere and gravity."
        )
    progress_file = Path(resume).expanduser() if resume else None
    certificate_file = Path(certificate).expanduser() if certificate else None
    source = None if guide is None else resolve(guide)
    inputs = input_files([source] if source else [], None, game)
    if progress_file:
        make_way_for([progress_file], force=True, inputs=inputs)
        inputs.append(progress_file)
    if certificate_file:
        make_way_for([certificate_file], force=force, inputs=inputs)
    model = restore(source, rules, None).search_model()[0] if source else default_guide(rules)
    proofs = ProofSolver(rules, model, book=book, table_mb=table_mb, threads=threads)
    if progress_file and progress_file.exists():
        progress.load(proofs.search, progress_file)

    first_nodes = min(nodes, _MOST_FORCING_NODES) if by_threats else nodes
    solution = search_solution(
        engine, board, value_only=value_only, distance=distance, depth=depth, max_nodes=first_nodes
    )
    settled, whole = None, certificate_file is not None
    is_decided = solution.value in ("win", "loss") and rules.marks_never_hurt
    is_complete = solution.exact and (value_only or board.play_all(solution.line).finished)
    if (by_threats and not is_complete) or (is_decided and whole):
        started, left = working_seconds(), nodes - solution.nodes
        settled = _prove(proofs, board, left, whole, progress_file, status)
        seconds = solution.seconds + working_seconds() - started
        solution = replace(solution, nodes=solution.nodes + proofs.nodes, seconds=seconds)
        if settled.value and not is_complete:
            solution = _with_proof(solution, board, settled, value_only)
    if certificate_file:
        with keeping(lambda: solution):
            claims = _claims(board, solution, proofs, settled, engine, nodes, status)
            status("writing the certificate")
            write_certificate(certificate_file, board, claims)
    return solution


def _board(game: Game, position: str | Board | None) -> Board:
    if not isinstance(position, Board):
        return Board(game) if position is None else parse_position(game, position)
    if position.game != game:
        raise InputError(f"The board is one of {position.game}, not of {game}.")
    return position


def _prove(
    proofs: ProofSolver, board: Board, nodes: int, whole: bool, file: Path | None, status: Status
) -> Settled:
    saved = time.monotonic()

    def after_round(attempt: Attempt) -> None:
        nonlocal saved
        status(f"proving: {proofs.nodes:,} nodes; the guide's doubt is {percent(attempt.doubt)}")
        if file and time.monotonic() > saved + _SECONDS_BETWEEN_SAVES:
            progress.save(proofs.search, file)
            saved = time.monotonic()

    status("proving; the first time, this also compiles the search")
    try:
        with Interrupts().listening():
            settled = proofs.settle(board, nodes, whole=whole, after_round=after_round)
    finally:
        if file:
            progress.save(proofs.search, file)
    if settled.value is None and proofs.search.is_full:
        notify("The strategies that were proven so far fill the table. Raise --table-mb.")
    return settled


def _with_proof(solution: Solution, board: Board, settled: Settled, value_only: bool) -> Solution:
    assert settled.value
    solution = replace(solution, exact=True, value=RESULT_NAMES[settled.value])
    if value_only:
        return solution
    results = solution.results | implied_results(board, solution.value, settled.line)
    drawn = draw_results(board.game, results)
    return replace(solution, results=results, moves=drawn, line=settled.line)


def _claims(
    board: Board,
    solution: Solution,
    proofs: ProofSolver,
    settled: Settled | None,
    engine: Engine,
    max_nodes: int,
    status: Status,
) -> list[Claim]:
    """The winner's strategy, or for a tie both sides'."""
    known = f"For {board.seat} it is a {solution.value}, but the" if solution.value else "The"
    too_few = InputError(f"{known} search ended before it had a certificate. Raise --max-nodes.")
    if solution.value is None or not (engine.is_exact or (settled and settled.proof)):
        raise too_few
    value = RESULTS_BY_NAME[solution.value]
    values = {seat: value if seat == board.seat else -value for seat in SEATS}
    goals: dict[Seat, int] = {seat: goal for seat, goal in values.items() if goal != LOSS}
    if settled and (proof := settled.proof):
        branches = proofs.search.strategies.branches
        return [Claim(seat, WIN, proof.move, proof.step, branches) for seat in goals]

    def choose(positions: Positions) -> Actions:
        seeds = np.zeros(len(positions), np.int64)  # so that lines meet again
        scores, moves = engine.search(
            positions, timing=BRISK_TIMING, max_nodes=max_nodes, seeds=seeds
        )
        if UNFINISHED in scores:
            raise too_few
        return moves

    return [list_replies(board, seat, goal, choose, status) for seat, goal in goals.items()]
