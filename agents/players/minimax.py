"""The players that search: `minimax:...`, `perfect` and `plan:RUN`."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import BasePlayer, Search, by_cell_or_column
from inarow.errors import InputError, check_range, notify
from inarow.game.arrays import Actions, Masks, Observations, Positions
from inarow.game.batch import plies_of
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.encoding import positions_of
from inarow.game.moves import best_moves
from inarow.inputs.defaults import MAX_NODES
from inarow.solver.engine import BRISK_TIMING, DEFAULT_TABLE_MB, MAX_DEPTH, Engine
from inarow.solver.exact.connect_four_book import missing_book_advice
from inarow.solver.exact.search import DEEPENING_STEP
from inarow.solver.limits import INSTANT_DEPTH, UNLIMITED_NODES
from inarow.solver.proofs.solver import NODES_BEFORE_A_PROOF, ProofSolver
from inarow.solver.scores import GUESS_LIMIT, UNFINISHED

MAX_SECONDS = 86_400


class _SearchingPlayer(BasePlayer):
    """It is its own `Search`."""

    def __init__(self, engine: Engine, seconds: float | None, seed: int | None) -> None:
        if seconds is not None:
            check_range("The thinking time in seconds", seconds, 0.001, MAX_SECONDS)
        self.game, self.seconds, self.depth_reached, self.guessed = engine.game, seconds, 0, False
        self._engine, self.is_thread_safe = engine, seconds is None
        self._stop_asked = False
        self._rng = np.random.default_rng(seed)

    @property
    def search(self) -> Search:
        return self

    @by_cell_or_column
    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        if np.shape(observations)[1:] != (*self.game.shape, 2):
            raise InputError(f"This player is for {self.game}, which the observations do not fit.")
        seeds = (rng or self._rng).integers(1 << 62, size=len(masks))
        self.depth_reached, self._stop_asked, self._engine.stopped = 0, False, False
        if len(seeds) == 0:
            return seeds
        return self._choose(positions_of(observations), seeds)

    def stop(self) -> None:
        """From another thread: make the `act` in progress return the best that it has found."""
        self._stop_asked = True
        self._interrupt()

    def _interrupt(self) -> None:
        self._engine.stopped = True

    def _choose(self, positions: Positions, seeds: NDArray[np.int64]) -> Actions:
        raise NotImplementedError

    def _free_cells(self, positions: Positions) -> int:
        return self.game.cells - int(plies_of(positions).min())

    def _deepen(self, positions: Positions, seeds: NDArray[np.int64], limit: int) -> Actions:
        """Search ever deeper up to `limit`, so that a stop leaves the last finished answer."""
        limit = min(limit, self._free_cells(positions))
        first = limit if limit <= INSTANT_DEPTH else INSTANT_DEPTH - (limit + 1) % DEEPENING_STEP
        scores, actions = self._engine.search(positions, first, seeds=seeds)
        self.depth_reached = first
        for depth in range(first + DEEPENING_STEP, limit + 1, DEEPENING_STEP):
            undecided = np.flatnonzero(np.abs(scores) < GUESS_LIMIT)
            if len(undecided) == 0 or self._engine.stopped:
                break
            found, moves = self._engine.search(positions[undecided], depth, seeds=seeds[undecided])
            finished = found != UNFINISHED
            scores[undecided], actions[undecided[finished]] = found, moves[finished]
            self.depth_reached = depth if finished.all() else self.depth_reached
        return actions

    @contextlib.contextmanager
    def _time_limit(self, moves: float) -> Iterator[None]:
        if self.seconds is None:
            yield
            return
        self._engine.compile()
        timer = threading.Timer(self.seconds * moves, self._interrupt)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
            self._engine.stopped = False
            if self._stop_asked:
                self._interrupt()


class MinimaxPlayer(_SearchingPlayer):
    """Looks `depth` plies ahead, or as far as `seconds` a move allow, and picks among equal moves
    at random. At any depth, even 0, it takes a win in one and blocks one.
    """

    def __init__(
        self,
        game: Game,
        depth: int = MAX_DEPTH,
        seed: int | None = None,
        *,
        seconds: float | None = None,
        table_mb: float = DEFAULT_TABLE_MB,
        threads: int = 1,
    ) -> None:
        check_range("The depth", depth, 0, MAX_DEPTH)
        engine = Engine(game, book=False, table_mb=table_mb, threads=threads)
        super().__init__(engine, seconds, seed)
        self.depth = int(depth)

    def _choose(self, positions: Positions, seeds: NDArray[np.int64]) -> Actions:
        with self._time_limit(len(positions)):
            return self._deepen(positions, seeds, self.depth)


class PerfectPlayer(_SearchingPlayer):
    """Never gives up value, varies among equal moves, wins briskly and loses slowly.

    A position that takes more than `max_nodes` nodes raises an `InputError`. Given `seconds` a
    move, or stopped, it guesses instead: it sets `guessed` and, with `warn`, issues a `Notice`.
    """

    def __init__(
        self,
        game: Game,
        seed: int | None = None,
        *,
        seconds: float | None = None,
        max_nodes: int = MAX_NODES,
        warn: bool = False,
        book: bool = True,
        table_mb: float = DEFAULT_TABLE_MB,
        threads: int = 1,
    ) -> None:
        check_range("The node budget", max_nodes, 1, UNLIMITED_NODES)
        super().__init__(Engine(game, book=book, table_mb=table_mb, threads=threads), seconds, seed)
        self.max_nodes = int(max_nodes)
        self._warn = warn
        self.is_thread_safe = False  # whether its nodes suffice depends on what its table holds

    def _choose(self, positions: Positions, seeds: NDArray[np.int64]) -> Actions:
        with self._time_limit(len(positions) / 2):
            scores, actions = self._engine.search(
                positions, timing=BRISK_TIMING, max_nodes=self.max_nodes, seeds=seeds
            )
        unsolved = scores == UNFINISHED
        self.guessed = bool(unsolved.any())
        if self.guessed:
            actions[unsolved] = self._guess(positions[unsolved], seeds[unsolved])
        else:
            self.depth_reached = self._free_cells(positions)
        return actions

    def _guess(self, positions: Positions, seeds: NDArray[np.int64]) -> Actions:
        self._admit_guess()
        with self._time_limit(len(positions) / 2):
            return self._deepen(positions, seeds, MAX_DEPTH)

    def _admit_guess(self) -> None:
        if self.seconds is None and not self._stop_asked:
            guess = "let it guess, as in perfect:seconds=1, or use minimax:hard."
            if not self.game.fits_one_word:
                raise InputError(f"{self.game} is too large for 'perfect' to solve: {guess}")
            advice = (
                missing_book_advice(self.game) or f"Allow more, as in perfect:nodes=1e9, {guess}"
            )
            raise InputError(
                f"{self.game} is too large for 'perfect' to solve in {self.max_nodes:,} nodes a "
                f"move. {advice}"
            )
        if self._warn:
            notify(f"'perfect' could not solve {self.game} in time, so some moves are guesses.")


class ProvingPlayer(PerfectPlayer):
    """`perfect` on a large board. Where forcing moves do not settle a position, `proofs` may."""

    def __init__(self, proofs: ProofSolver, seed: int | None = None, **settings: Any) -> None:
        super().__init__(proofs.game, seed, **settings)
        self._proofs = proofs

    def _choose(self, positions: Positions, seeds: NDArray[np.int64]) -> Actions:
        scores, actions = self._engine.search(
            positions, max_nodes=NODES_BEFORE_A_PROOF, seeds=seeds
        )
        self.guessed = False
        for index in np.flatnonzero(scores == UNFINISHED):
            actions[index] = self._by_proof(positions[index : index + 1], seeds[index : index + 1])
        if not self.guessed:
            self.depth_reached = self._free_cells(positions)
        return actions

    def _by_proof(self, position: Positions, seed: NDArray[np.int64]) -> int:
        """With a guide, the move that the proof favoured is a better guess than minimax's."""
        proofs, board = self._proofs, Board.at(self.game, position[0])
        if self.seconds is not None:
            proofs.compile()
        with self._time_limit(1 if proofs.guide else 1 / 2):
            value, line, _ = proofs.settle(board, self.max_nodes, lambda: not self._engine.stopped)
        if value is not None:
            return line[0] if line else int(self._deepen(position, seed, INSTANT_DEPTH)[0])
        self.guessed = True
        if proofs.guide and line:
            self._admit_guess()
            return line[0]
        return int(self._guess(position, seed)[0])


class PlanPlayer(PerfectPlayer):
    """For found rules. It breaks ties in one fixed order, so it can be proven like a network."""

    deterministic = True

    @by_cell_or_column
    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        """Where its rules are wrong about what is legal, the mask decides."""
        chosen = np.eye(self.game.cells, dtype=np.float32)[super().act(observations, masks, rng)]
        return best_moves(chosen, masks)

    def _choose(self, positions: Positions, seeds: NDArray[np.int64]) -> Actions:
        return super()._choose(positions, np.zeros_like(seeds))
