"""Exact results for batches of positions."""

import numpy as np
from numpy.typing import NDArray

from inarow.defaults import MAX_NODES
from inarow.game.arrays import ONGOING, Positions
from inarow.game.definition import Game
from inarow.game.index import PositionIndex
from inarow.game.symmetry import canonical_forms
from inarow.game.walk import expand
from inarow.kernels.bits import MAX_CELLS
from inarow.solver.engine import DEFAULT_TABLE_MB, UNLIMITED_NODES, Engine, check_range
from inarow.solver.scores import UNFINISHED

#: Beside WIN, TIE and LOSS, and below them all, so that `max` finds the best known result.
UNKNOWN, ILLEGAL = -2, -3


class Solver:
    """Solves unfinished positions of one game, and remembers what it can in `table_mb` megabytes.

    A position that takes more than `max_nodes` nodes is UNKNOWN. No result depends on the clock.

    >>> from inarow.game import batch
    >>> from inarow.game.notation import parse_game
    >>> Solver(parse_game("3x3+misere")).move_values(batch.empty_positions(1)).tolist()
    [[-1, -1, -1, -1, 0, -1, -1, -1, -1]]
    """

    def __init__(
        self,
        game: Game,
        *,
        book: bool = True,
        table_mb: float = DEFAULT_TABLE_MB,
        threads: int = 1,
        max_nodes: int = MAX_NODES,
    ) -> None:
        check_range("The node budget", max_nodes, 1, UNLIMITED_NODES)
        self.game = game
        self.max_nodes = int(max_nodes)
        self._engine = Engine(game, book=book, table_mb=table_mb, threads=threads)

    @property
    def nodes(self) -> int:
        """The positions visited so far."""
        return self._engine.nodes

    def values(self, positions: Positions) -> NDArray[np.int8]:
        """(n,): WIN, TIE, LOSS or UNKNOWN, for the side to move."""
        scores, _ = self._engine.search(positions, max_nodes=self.max_nodes)
        return np.where(scores == UNFINISHED, UNKNOWN, np.sign(scores)).astype(np.int8)

    def move_values(self, positions: Positions) -> NDArray[np.int8]:
        """(n, cells): the mover's WIN, TIE, LOSS or UNKNOWN after playing there, or ILLEGAL."""
        asked, every_move = np.ascontiguousarray(positions, np.int64), np.full(len(positions), -1)
        children, results, edges = expand(self.game.rules, asked, every_move, 0)
        going_on, distinct = results == ONGOING, PositionIndex()
        numbers = distinct.add(canonical_forms(self.game.symmetries, children[going_on])[0])
        replies = self.values(distinct.positions)[numbers]
        results[going_on] = np.where(replies == UNKNOWN, UNKNOWN, -replies)
        values = np.full((len(positions), self.game.cells), ILLEGAL, np.int8)
        values[np.divmod(edges, MAX_CELLS)] = results
        return values
