"""Runs the compiled search over batches of positions, on one thread or several."""

import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from inarow.agents.minimax.book import NO_BOOK, load_book
from inarow.agents.minimax.root import TO_THE_END, answer
from inarow.agents.minimax.state import ALL_TECHNIQUES, State, Technique, make_state
from inarow.agents.minimax.table import make_table
from inarow.envs.arrays import Actions, Positions
from inarow.envs.bits import MAX_CELLS
from inarow.envs.game import Game
from inarow.errors import InputError

DEFAULT_TABLE_MB = 64
DEFAULT_MAX_NODES = 50_000_000
MAX_TABLE_MB = 16_384
MAX_THREADS = 256
UNLIMITED_NODES = 10**18

#: By the number of free cells: up to how many plies an exact search times a win or a loss.
NO_TIMING = np.zeros(MAX_CELLS + 1, np.int64)
FULL_TIMING = np.arange(MAX_CELLS + 1, dtype=np.int64)

_NO_SEEDS = np.empty(0, np.int64)
_CHUNKS_PER_THREAD = 64


class Engine:
    """One game's table, book and threads. It answers one call at a time."""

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
        self.states = [make_state(game, techniques) for _ in range(threads)]
        self._table = make_table(table_mb, game.cells)
        self._book = load_book(game) if book else NO_BOOK
        self._busy = threading.Lock()

    @property
    def nodes(self) -> int:
        """The positions visited so far."""
        return sum(int(state["nodes"]) for state in self.states)

    @property
    def stopped(self) -> bool:
        """While set, from any thread, searches end at once with UNFINISHED scores."""
        return bool(self.states[0]["stopped"])

    @stopped.setter
    def stopped(self, stopped: bool) -> None:
        for state in self.states:
            state["stopped"] = stopped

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
        scores, actions = np.empty(len(positions), np.int64), np.empty(len(seeds), np.int64)

        def run(state: State, parts: Iterable[slice]) -> None:
            context = self.game.rules, state, self._table, self._book
            for at in parts:
                answers = scores[at], actions[at]
                answer(*context, positions[at], depth, timing, max_nodes, seeds[at], *answers)

        with self._busy:
            if len(self.states) == 1 or len(positions) <= 1:
                run(self.states[0], [slice(None)])
            else:
                size = -(-len(positions) // (_CHUNKS_PER_THREAD * len(self.states)))
                parts = iter([slice(at, at + size) for at in range(0, len(positions), size)])
                with ThreadPoolExecutor(len(self.states)) as pool:
                    try:
                        list(pool.map(lambda state: run(state, parts), self.states))
                    except BaseException:
                        self.stopped = True
                        pool.shutdown()
                        self.stopped = False
                        raise
        return scores, actions


def check_range(what: str, number: float, least: float, most: float) -> None:
    if not least <= number <= most:
        raise InputError(f"{what} must be from {least:,} to {most:,}, not {number}.")
