"""The players that search: `minimax:...` and `perfect`."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.agents.minimax.engine import (
    DEFAULT_MAX_NODES,
    DEFAULT_TABLE_MB,
    FULL_TIMING,
    UNLIMITED_NODES,
    Engine,
    check_range,
)
from inarow.agents.minimax.scores import GUESS_LIMIT, UNFINISHED
from inarow.agents.minimax.search import DEEPENING_STEP
from inarow.envs.arrays import Actions, Masks, Observations, Positions
from inarow.envs.bits import MAX_CELLS
from inarow.envs.encoding import positions_of
from inarow.envs.game import Game
from inarow.errors import InputError, suggestion

LEVELS = {"easy": 0, "medium": 3, "hard": 9}
MAX_SECONDS = 86_400
_INSTANT_DEPTH = 3

#: Timing a distant end costs far more than proving it, so `perfect` times less on an open board.
BRISK_TIMING = np.where(FULL_TIMING <= 16, FULL_TIMING, 7)


class _SearchingPlayer:
    deterministic = False

    def __init__(self, engine: Engine, seconds: float | None, seed: int | None) -> None:
        if seconds is not None:
            check_range("The thinking time in seconds", seconds, 0.001, MAX_SECONDS)
        self.game = engine.game
        self.seconds = seconds
        #: The deepest search that the current or latest move has finished, in plies.
        self.depth_reached = 0
        self._engine = engine
        self._rng = np.random.default_rng(seed)

    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        if np.shape(observations)[1:] != (*self.game.shape, 2):
            raise InputError(f"This player is for {self.game}, which the observations do not fit.")
        seeds = (rng or self._rng).integers(1 << 62, size=len(masks))
        self.depth_reached, self._engine.stopped = 0, False
        if len(seeds) == 0:
            return seeds
        return self._choose(positions_of(observations), seeds)

    def stop(self) -> None:
        """From another thread: make the `act` in progress return the best that it has found."""
        self._engine.stopped = True

    def _choose(self, positions: Positions, seeds: NDArray[np.int64]) -> Actions:
        raise NotImplementedError

    def _free_cells(self, positions: Positions) -> int:
        marks = np.bitwise_count((positions[:, 0] | positions[:, 1]).view(np.uint64))
        return self.game.cells - int(marks.min())

    def _deepen(self, positions: Positions, seeds: NDArray[np.int64], limit: int) -> Actions:
        """Search ever deeper up to `limit`, so that a stop leaves the last finished answer."""
        limit = min(limit, self._free_cells(positions))
        first = limit if limit <= _INSTANT_DEPTH else _INSTANT_DEPTH - (limit + 1) % DEEPENING_STEP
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
        self._engine.search(np.empty((0, 2), np.int64))  # compiling is not thinking
        timer = threading.Timer(self.seconds * moves, self.stop)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


class MinimaxPlayer(_SearchingPlayer):
    """Looks `depth` plies ahead, or as far as `seconds` a move allow, and picks among equal moves
    at random. At any depth, even 0, it takes a win in one and blocks one.
    """

    def __init__(
        self,
        game: Game,
        depth: int = MAX_CELLS,
        seed: int | None = None,
        *,
        seconds: float | None = None,
        table_mb: float = DEFAULT_TABLE_MB,
        threads: int = 1,
    ) -> None:
        check_range("The depth", depth, 0, MAX_CELLS)
        engine = Engine(game, book=False, table_mb=table_mb, threads=threads)
        super().__init__(engine, seconds, seed)
        self.depth = int(depth)

    def _choose(self, positions: Positions, seeds: NDArray[np.int64]) -> Actions:
        with self._time_limit(len(positions)):
            return self._deepen(positions, seeds, self.depth)


class PerfectPlayer(_SearchingPlayer):
    """Never gives up value, varies among equal moves, wins briskly and loses slowly.

    A position that takes more than `max_nodes` nodes raises an `InputError`. Given `seconds` a
    move, or stopped, it guesses instead, and sets `guessed`.
    """

    def __init__(
        self,
        game: Game,
        seed: int | None = None,
        *,
        seconds: float | None = None,
        max_nodes: int = DEFAULT_MAX_NODES,
        book: bool = True,
        table_mb: float = DEFAULT_TABLE_MB,
        threads: int = 1,
    ) -> None:
        check_range("The node budget", max_nodes, 1, UNLIMITED_NODES)
        super().__init__(Engine(game, book=book, table_mb=table_mb, threads=threads), seconds, seed)
        self.max_nodes = int(max_nodes)
        #: Whether the latest `act` made a move that is not proven to keep the value.
        self.guessed = False

    def _choose(self, positions: Positions, seeds: NDArray[np.int64]) -> Actions:
        guesses = None
        if self.seconds is not None:
            with self._time_limit(len(positions) / 4):
                guesses = self._deepen(positions, seeds, LEVELS["medium"] + 2)
        with self._time_limit(len(positions) * 3 / 4):
            scores, actions = self._engine.search(
                positions, timing=BRISK_TIMING, max_nodes=self.max_nodes, seeds=seeds
            )
        unsolved = scores == UNFINISHED
        self.guessed = bool(unsolved.any())
        if not self.guessed:
            self.depth_reached = self._free_cells(positions)
        elif guesses is not None:
            actions[unsolved] = guesses[unsolved]
        elif not self._engine.stopped:
            raise InputError(
                f"{self.game} is too large for 'perfect' to solve in {self.max_nodes:,} nodes a "
                "move. Allow more, as in perfect:nodes=1e9, let it guess, as in perfect:seconds=1, "
                "or use minimax:hard."
            )
        return actions


def minimax_player(text: str, game: Game, seed: int | None = None) -> MinimaxPlayer | PerfectPlayer:
    """The player for `perfect`, `minimax:LEVEL`, or either with `:key=number,...`."""
    name, _, rest = "".join(text.lower().split()).partition(":")
    if name == "perfect":
        return PerfectPlayer(game, seed, **_settings(text, rest, "nodes"))
    if rest in LEVELS:
        return MinimaxPlayer(game, LEVELS[rest], seed)
    settings = _settings(text, rest, "depth") if "=" in rest else {}
    if name != "minimax" or not settings.keys() & {"depth", "seconds"}:
        forms = [f"minimax:{form}" for form in (*LEVELS, "depth=4", "seconds=0.5")]
        raise InputError(f"{text!r} is not a player. {suggestion(text, [*forms, 'perfect'])}")
    return MinimaxPlayer(game, seed=seed, **settings)


def _settings(text: str, listed: str, own_key: str) -> dict[str, Any]:
    keys = (own_key, "seconds", "threads", "table_mb")
    settings: dict[str, Any] = {}
    for setting in listed.split(",") if listed else ():
        key, _, value = setting.partition("=")
        if key not in keys:
            raise InputError(f"The player {text!r} has no setting {key!r}. {suggestion(key, keys)}")
        try:
            number = float(value)
        except ValueError:
            raise InputError(f"In the player {text!r}, {key} must be a number.") from None
        if key in ("depth", "nodes", "threads") and not number.is_integer():
            raise InputError(f"In the player {text!r}, {key} must be a whole number.")
        settings["max_nodes" if key == "nodes" else key] = (
            int(number) if number.is_integer() else number
        )
    return settings
