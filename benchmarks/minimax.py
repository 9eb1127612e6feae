"""The search: whole games, each technique's share, threads, and OpenSpiel. About a minute.

`python -m benchmarks.minimax [games] [techniques] [threads] [openspiel]`; by default, all.
Every search starts with a cold table and no book. Games and techniques report CPU time.
"""

import multiprocessing
import sys
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.common import record
from inarow.evaluation.solving import solve
from inarow.game import batch
from inarow.game.arrays import Positions
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.notation import parse_game
from inarow.solver.engine import Engine
from inarow.solver.exact.search import DEEPENING_STEP
from inarow.solver.exact.state import Technique
from inarow.solver.solver import Solver

GAMES = ("3x3", "4x4", "5x5", "6x5", "6x6", "5x5+squares", "4x6+gravity", "4x8", "4x9")
DEPTH = 9
OPENSPIEL_SECONDS = 10
THREAD_TURNS = 9

#: In the order in which they are switched on. The last is not one of the search's own switches.
STEPS = {
    "plain alpha-beta": Technique(0),
    "move ordering": Technique.ordering,
    "transposition table": Technique.table,
    "canonical form": Technique.symmetry,
    "forced blocks": Technique.blocks,
    "double threats": Technique.forks,
    "dead and dominated cells": Technique.dead_cells,
    "potential and pairing": Technique.potential | Technique.pairing,
    "iterative deepening": Technique(0),
}


def games() -> None:
    record(
        "search-games",
        "minimax games",
        ["game", "value for x", "nodes", "seconds"],
        map(_game_row, GAMES),
    )


def _game_row(name: str) -> tuple[str, ...]:
    table_mb = 512 if name == "4x9" else 64
    solve("3x3")  # compiles
    started = time.process_time()
    found = solve(name, value_only=True, book=False, max_nodes=10**8, table_mb=table_mb)
    seconds = time.process_time() - started
    return name, found.value or "unfinished", f"{found.nodes:,}", f"{seconds:.3f}"


def techniques() -> None:
    record(
        "search-techniques",
        "minimax techniques",
        ["with", "score", "nodes", "seconds", "speed-up"],
        _technique_rows(),
    )


def _technique_rows() -> Iterator[tuple[object, ...]]:
    board = Board(parse_game("5x5")).play(12)
    switched_on, depths, plain_seconds = Technique(0), range(DEPTH, DEPTH + 1), 0.0
    for name, technique in STEPS.items():
        switched_on |= technique
        if name == "iterative deepening":
            depths = range(3, DEPTH + 1, DEEPENING_STEP)
        tries = range(5 if switched_on else 1)  # milliseconds are noisy, so take the best
        seconds, nodes, score = min(_search(board, switched_on, depths) for _ in tries)
        plain_seconds = plain_seconds or seconds
        yield name, score, f"{nodes:,}", f"{seconds:.4f}", f"{plain_seconds / seconds:,.0f}x"


def _search(board: Board, techniques: Technique, depths: range) -> tuple[float, int, int]:
    engine = Engine(board.game, book=False, table_mb=2, techniques=techniques)
    engine.compile()
    started = time.process_time()
    scores = [engine.search(board.positions, depth)[0][0] for depth in depths]
    return time.process_time() - started, engine.nodes, scores[-1]


def threads() -> None:
    game = parse_game("6x6")
    positions, _ = batch.random_openings(game, np.full(2000, 6), np.random.default_rng(0))
    rows = []
    for name, solved, asked in [
        ("2,000 positions of 6x6", game, positions),
        ("the empty 4x8", parse_game("4x8"), batch.empty_positions(1)),
    ]:
        turns = [[_solving_seconds(solved, asked, n) for n in (1, 2)] for _ in range(THREAD_TURNS)]
        one, two = np.median(turns, axis=0)
        rows.append((name, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}x"))
    record(
        "search-threads",
        "minimax threads",
        ["solving", "one thread, seconds", "two threads", "speed-up"],
        rows,
    )


def _solving_seconds(game: Game, positions: Positions, threads: int) -> float:
    solver = Solver(game, book=False, threads=threads)
    solver.values(positions[:0])  # compiles
    started = time.perf_counter()
    solver.values(positions)
    return time.perf_counter() - started


def openspiel() -> None:
    rows = []
    for name, size in ("3x4k3", "m=3,n=4,k=3"), ("4x4", "m=4,n=4,k=4"):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(_openspiel_solves, ["m=2,n=2,k=2"])  # imports are not part of the time
            try:
                theirs = pool.apply_async(_openspiel_solves, [size]).get(OPENSPIEL_SECONDS)
            except multiprocessing.TimeoutError:
                theirs = f"unfinished after {OPENSPIEL_SECONDS} s"
        ours = solve(name, value_only=True, book=False, table_mb=1)
        rows.append((name, theirs, f"{ours.value} in {ours.seconds:.5f} s"))
    record(
        "search-openspiel", "minimax openspiel", ["game", "OpenSpiel", "inarow"], rows, "open_spiel"
    )


def _openspiel_solves(size: str) -> str:
    import pyspiel
    from open_spiel.python.algorithms.minimax import alpha_beta_search

    started = time.perf_counter()
    value, _ = alpha_beta_search(pyspiel.load_game(f"mnk({size})"))
    return f"{('loss', 'tie', 'win')[int(value) + 1]} in {time.perf_counter() - started:.2f} s"


if __name__ == "__main__":
    for part in games, techniques, threads, openspiel:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
