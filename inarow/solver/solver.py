"""Exact results for batches of positions."""

import numpy as np
from numpy.typing import NDArray

from inarow.errors import InputError, check_range
from inarow.game.arrays import ONGOING, Observations, Positions
from inarow.game.definition import Game
from inarow.game.encoding import positions_of
from inarow.game.index import PositionIndex
from inarow.game.loading import GameLike, load_game
from inarow.game.symmetry import canonical_forms
from inarow.game.walk import expand
from inarow.inputs.defaults import MAX_NODES
from inarow.kernels.bits import MAX_CELLS
from inarow.solver.engine import DEFAULT_TABLE_MB, UNLIMITED_NODES, Engine
from inarow.solver.scores import UNFINISHED

#: Beside WIN, TIE and LOSS, and below them all, so that `max` finds the best known result.
UNKNOWN, ILLEGAL = -2, -3


class Solver:
    """Solves unfinished positions of one game, and remembers what it can in `table_mb` megabytes.

    Positions are pairs of bitboards, or the observations of the side to move. One that takes more
    than `max_nodes` nodes is UNKNOWN. No result depends on the clock.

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
        """(n,): WIN, TIE, LOSS or UNKNOWN, for the side to move."""
        scores, _ = self._engine.search(self._read(positions), max_nodes=self.max_nodes)
        return np.where(scores == UNFINISHED, UNKNOWN, np.sign(scores)).astype(np.int8)

    def move_values(self, positions: Positions | Observations) -> NDArray[np.int8]:
        """(n, cells): the mover's WIN, TIE, LOSS or UNKNOWN after playing there, or ILLEGAL."""
        asked, every_move = self._read(positions), np.full(len(positions), -1)
        children, results, edges = expand(self.game.rules, asked, every_move, 0)
        going_on, distinct = results == ONGOING, PositionIndex()
        numbers = distinct.add(canonical_forms(self.game.symmetries, children[going_on])[0])
        replies = self.values(distinct.positions)[numbers]
        results[going_on] = np.where(replies == UNKNOWN, UNKNOWN, -replies)
        values = np.full((len(positions), self.game.cells), ILLEGAL, np.int8)
        values[np.divmod(edges, MAX_CELLS)] = results
        return values

    def _read(self, given: Positions | Observations) -> Positions:
        shape, grid = np.shape(given), (*self.game.shape, 2)
        if shape[1:] == (2,):
            return np.ascontiguousarray(given, np.int64)
        if shape[1:] != grid:
            raise InputError(
                f"For {self.game}, give positions of the shape (n, 2) or observations of the shape "
                f"(n, {', '.join(map(str, grid))}), not {shape}."
            )
        positions = positions_of(np.asarray(given, np.int8))
        _check_playable(self.game, positions)
        return positions


def _check_playable(game: Game, positions: Positions) -> None:
    """An environment also shows finished games, and the view of the side that is not to move."""
    own, other = positions.view(np.uint64).T
    occupied, rules = own | other, game.rules
    lead = np.bitwise_count(other).astype(int) - np.bitwise_count(own)
    finished = np.bitwise_count(occupied) == game.cells
    for pattern in rules["patterns"][: len(game.patterns)].view(np.uint64):
        finished |= (own & pattern == pattern) | (other & pattern == pattern)
    supported = rules["floor"].view(np.uint64) | occupied >> np.uint64(game.columns)
    faults = {
        "has both sides' marks in one cell": own & other != 0,
        "is of a finished game": finished,
        "does not have the side to move in plane 0": (lead != 0) & (lead != 1),
        "has a mark with nothing under it": occupied & ~supported != 0,
    }
    for fault, found in faults.items():
        if found.any():
            raise InputError(f"Observation {found.argmax()} {fault}.")
