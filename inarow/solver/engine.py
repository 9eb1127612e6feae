"""Runs the compiled search over batches of positions, on one thread or several."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray

from inarow.errors import InputError, check_range, notify
from inarow.game.arrays import Actions, Positions
from inarow.game.batch import empty_positions, plies_of
from inarow.game.definition import Game
from inarow.game.tally import make_tally
from inarow.kernels.bits import WORD, word_axis
from inarow.solver.exact.book import NO_BOOK, load_book
from inarow.solver.exact.connect_four_book import load_frontier, missing_book_advice
from inarow.solver.exact.frontier import FRONTIER_MARKS, NO_FRONTIER
from inarow.solver.exact.root import answer
from inarow.solver.exact.state import ALL_TECHNIQUES, Technique, make_states
from inarow.solver.exact.table import make_table
from inarow.solver.limits import TO_THE_END, UNLIMITED_NODES
from inarow.solver.scores import UNFINISHED
from inarow.solver.threats import minimax
from inarow.solver.threats.forcing import FORCING_LAYOUT
from inarow.threads import MAX_THREADS

DEFAULT_TABLE_MB = 64
MAX_TABLE_MB = 16_384
MAX_DEPTH = 100

#: By the number of free cells: up to how many plies an exact search times a win or a loss.
NO_TIMING = np.zeros(WORD + 1, np.int64)
FULL_TIMING = np.arange(WORD + 1, dtype=np.int64)
#: On a large open board, timing a distant end can cost far more than proving it.
BRISK_TIMING = np.where(FULL_TIMING <= 36, FULL_TIMING, 11)

_NO_SEEDS = np.empty(0, np.int64)
_PARTS_PER_THREAD = 64


class Engine:
    """One game's table, book and threads. It answers one call at a time.

    On a large board it has none of them, and proves only what forcing moves settle.
    A copy, or a pickle, has the same settings and an empty table.
    """

    def __init__(
        self,
        game: Game,
        *,
        book: bool = True,
        table_mb: float = DEFAULT_TABLE_MB,
        threads: int = 1,
        techniques: Technique = ALL_TECHNIQUES,
    ) -> None:
        check_range("The table's size in MB", table_mb, 0, MAX_TABLE_MB)
        check_range("The number of threads", threads, 1, MAX_THREADS)
        self.game = game
        #: Whether enough nodes settle any position.
        self.is_exact = game.fits_one_word
        if not self.is_exact:
            self._states = np.zeros(1, FORCING_LAYOUT)
            self._scratch = make_tally(), np.empty((MAX_DEPTH, game.cells), np.int64)
        else:
            self._states = make_states(game, techniques, threads)
            self._table = make_table(table_mb, game.cells)
        self._book = load_book(game) if book else NO_BOOK
        self._frontier = load_frontier(game) if book else NO_FRONTIER
        self._advice = missing_book_advice(game) if book else ""
        self._busy = threading.Lock()
        self._remake = partial(
            Engine, game, book=book, table_mb=table_mb, threads=threads, techniques=techniques
        )

    def __reduce__(self) -> tuple[Callable[[], "Engine"], tuple[()]]:
        return self._remake, ()

    @property
    def nodes(self) -> int:
        """The positions visited so far."""
        return int(self._states["nodes"].sum())

    @property
    def stopped(self) -> bool:
        """While set, from any thread, searches end at once with UNFINISHED scores."""
        return bool(self._states["stopped"][0])

    @stopped.setter
    def stopped(self, stopped: bool) -> None:
        self._states["stopped"] = stopped

    def compile(self) -> None:
        """Have the kernels ready, so that a clock started now measures only the search."""
        self.search(empty_positions(0, self.game))

    def search(
        self,
        positions: Positions,
        depth: int = TO_THE_END,
        *,
        timing: NDArray[np.int64] = NO_TIMING,
        max_nodes: int = UNLIMITED_NODES,
        seeds: NDArray[np.int64] = _NO_SEEDS,
    ) -> tuple[NDArray[np.int64], Actions]:
        """Each unfinished position's score and, given a seed for each, a move that reaches it."""
        positions = np.ascontiguousarray(positions, np.int64)
        if positions.shape[1:] != (row := (2, *word_axis(self.game.cells))):
            shape = ", ".join(map(str, row))
            raise InputError(f"Positions must have the shape (n, {shape}), not {positions.shape}.")
        scores, actions = np.empty(len(positions), np.int64), np.empty(len(seeds), np.int64)

        def run(thread: int, parts: Iterable[slice] = (slice(None),)) -> None:
            tools = (
                self.game.compiled,
                self._table,
                self._book,
                self._frontier,
                self._states,
                thread,
            )
            helping = self._states["helper"][thread] != 0
            out = (scores.copy(), actions.copy()) if helping else (scores, actions)
            for at in parts:
                answers = out[0][at], out[1][at]
                answer(*tools, positions[at], depth, timing, max_nodes, seeds[at], *answers)

        with self._busy:
            if not self.is_exact:
                tools = self.game.compiled, *self._scratch, self._states
                minimax.answer(*tools, positions, depth, max_nodes, seeds, scores, actions)
            elif len(self._states) == 1 or len(positions) == 0:
                run(0)
            elif len(positions) == 1:
                self._on_all_threads(run, helping=True)
            else:
                size = -(-len(positions) // (_PARTS_PER_THREAD * len(self._states)))
                parts = iter([slice(at, at + size) for at in range(0, len(positions), size)])
                self._on_all_threads(lambda thread: run(thread, parts), helping=False)
        if self._advice and depth == TO_THE_END:
            self._advise(positions[scores == UNFINISHED])
        return scores, actions

    def _advise(self, unsolved: Positions) -> None:
        """Say, once, that a book which is not installed would have answered."""
        if (plies_of(unsolved) <= FRONTIER_MARKS).any():
            advice, self._advice = self._advice, ""
            notify(advice)

    def _on_all_threads(self, work: Callable[[int], None], helping: bool) -> None:
        """Threads that are `helping` only fill the table (Lazy SMP), and end with the caller."""
        others = range(1, len(self._states))
        self._states["helper"][1:] = others if helping else 0
        self._states["stopped"][1:] = self.stopped
        with ThreadPoolExecutor(len(others)) as pool:
            try:
                futures = [pool.submit(work, thread) for thread in others]
                work(0)
                for future in () if helping else futures:
                    future.result()
            finally:  # after Ctrl-C too, which reaches only this thread
                self._states["stopped"][1:] = True
