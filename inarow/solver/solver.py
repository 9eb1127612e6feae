"""Exact results for batches of positions."""

import numpy as np
from numpy.typing import NDArray

from inarow.errors import InputError, check_range
from inarow.game.arrays import ONGOING, Observations, Positions
from inarow.game.definition import Game
from inarow.game.encoding import positions_of
from inarow.game.index import PositionIndex
from inarow.game.symmetry import canonical_forms
from inarow.game.text.loading import GameLike, load_game
from inarow.game.tree.walk import expand
from inarow.inputs.defaults import MAX_NODES
from inarow.kernels.bits import word_axis
from inarow.solver.engine import DEFAULT_TABLE_MB, Engine
from inarow.solver.limits import UNLIMITED_NODES
from inarow.solver.scores import UNFINISHED

#: Beside WIN, TIE and LOSS, and below them all, so that `max` finds the best known result.
UNKNOWN, ILLEGAL = -2, -3


class Solver:
    """Solves unfinished positions of one game, and remembers what it can in `table_mb` megabytes.

    Positions are pairs of bitboards, or the observations of the side to move. One that takes more
    than `max_nodes` nodes is unknown. On a board of more than 64 cells, so is any that forcing
    moves do not settle. No result depends on the clock.

    >>> from inarow.game import batch
    >>> Solver("3x3+misere").move_values(batch.empty_positions(1)).tolist()
    [[-1, -1, -1, -1, 0, -1, -1, -1, -1]]
    """

    def __init__(
        self,
        game: GameLike,
        *,
        book: bool = True,
        table_mb: float = DEFAULT_TABLE_MB,
        threads: int = 1,
        max_nodes: int = MAX_NODES,
    ) -> None:
        check_range("The node budget", max_nodes, 1, UNLIMITED_NODES)
        self.game = load_game(game)
        self.max_nodes = int(max_nodes)
        self._engine = Engine(self.game, book=book, table_mb=table_mb, threads=threads)

    @property
    def nodes(self) -> int:
        """The positions visited so far."""
        return self._engine.nodes

    def values(self, positions: Positions | Observations) -> NDArray[np.int8]:
        """(n,): for the side to move, 1 is a win, 0 a tie, -1 a loss and -2 unknown."""
        scores, _ = self._engine.search(self._read(positions), max_nodes=self.max_nodes)
        return np.where(scores == UNFINISHED, UNKNOWN, np.sign(scores)).astype(np.int8)

    def move_values(self, positions: Positions | Observations) -> NDArray[np.int8]:
        """(n, cells): the same for the mover after playing there, and -3 where that is illegal."""
        children, results, edges = expand(self.game, self._read(positions))
        going_on, distinct = results == ONGOING, PositionIndex()
        children = children[going_on]
        if self.game.fits_one_word:
            children, _ = canonical_forms(self.game.symmetries, children)
        numbers = distinct.add(children)
        replies = self.values(distinct.positions)[numbers]
        results[going_on] = np.where(replies == UNKNOWN, UNKNOWN, -replies)
        values = np.full((len(positions), self.game.cells), ILLEGAL, np.int8)
        values[np.divmod(edges, self.game.cells)] = results
        return values

    def _read(self, given: Positions | Observations) -> Positions:
        shape, grid = np.shape(given), (*self.game.shape, 2)
        if shape[1:] == (row := (2, *word_axis(self.game.cells))):
            return np.ascontiguousarray(given, np.int64)
        if shape[1:] != grid:
            raise InputError(
                f"For {self.game}, give positions of the shape (n, {', '.join(map(str, row))}) or "
                f"observations of the shape (n, {', '.join(map(str, grid))}), not {shape}."
            )
        _check_playable(self.game, np.asarray(given) != 0)
        return positions_of(np.asarray(given, np.int8))


def _check_playable(game: Game, marks: NDArray[np.bool_]) -> None:
    """An environment also shows finished games, and the view of the side that is not to move."""
    own, other = marks.sum(axis=(1, 2)).T
    occupied, by_cell = marks.max(axis=3), marks.reshape(len(marks), game.cells, 2)
    finished = occupied.all(axis=(1, 2))
    for pattern in game.patterns:
        finished |= by_cell[:, pattern].min(axis=1).max(axis=1)
    floating = (occupied[:, :-1] & ~occupied[:, 1:]).any(axis=(1, 2))
    faults = {
        "has both sides' marks in one cell": marks.min(axis=3).max(axis=(1, 2)),
        "is of a finished game": finished,
        "does not have the side to move in plane 0": (other != own) & (other != own + 1),
        "has a mark with nothing under it": floating & game.gravity,
    }
    for fault, found in faults.items():
        if found.any():
            raise InputError(f"Observation {found.argmax()} {fault}.")
