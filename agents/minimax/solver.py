"""Exact results for batches of positions."""

import numpy as np
from numpy.typing import NDArray

from inarow.agents.minimax.engine import (
    DEFAULT_MAX_NODES,
    DEFAULT_TABLE_MB,
    UNLIMITED_NODES,
    Engine,
    check_range,
)
from inarow.agents.minimax.scores import UNFINISHED
from inarow.agents.minimax.tree import all_moves
from inarow.envs.arrays import ONGOING, Positions
from inarow.envs.game import Game
from inarow.envs.index import PositionIndex

#: Beside WIN, TIE and LOSS, and below them all, so that `max` finds the best known result.
UNKNOWN, ILLEGAL = -2, -3


class Solver:
    """Solves unfinished positions of one game, and remembers what it can in `table_mb` megabytes.

    A position that takes more than `max_nodes` nodes is UNKNOWN. No result depends on the clock.

    >>> from inarow.envs import batch
    >>> from inarow.envs.notation import parse_game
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
        max_nodes: int = DEFAULT_MAX_NODES,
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
        moves = all_moves(self.game, np.ascontiguousarray(positions, np.int64))
        results, going_on, distinct = moves.results, moves.results == ONGOING, PositionIndex()
        numbers = distinct.add(moves.children[going_on])
        replies = self.values(distinct.positions)[numbers]
        results[going_on] = np.where(replies == UNKNOWN, UNKNOWN, -replies)
        values = np.full((len(positions), self.game.cells), ILLEGAL, np.int8)
        values[moves.parents, moves.cells] = results
        return values
