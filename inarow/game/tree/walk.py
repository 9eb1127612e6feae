"""The one walk over a game's positions: breadth first, a ply at a time, steered by its user.

Each ply is a set of distinct positions, so transpositions merge and players are asked in large
batches. Only the newest ply keeps its positions. Older ones keep four bytes each, the edge by which
they were first reached, from which lines are read backwards.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game import batch
from inarow.game.arrays import NO_MOVE, ONGOING, Bitboards, Lines, Positions, Results
from inarow.game.definition import Game
from inarow.game.index import PositionIndex
from inarow.game.tree.children import Edges, children_of
from inarow.game.tree.equivalence import Equivalence
from inarow.kernels.bits import WORD, as_words
from inarow.kernels.jit import kernel

#: From positions to their indexes, with those that are most worth keeping first.
Order: TypeAlias = Callable[[Positions], NDArray[np.int64]]

#: The parents that are moved from at once.
_BATCH = 2048
#: The most positions in one ply that edges can tell apart, on a board of one word.
MAX_PLY_SIZE = 2**32 // WORD - _BATCH * WORD


class Ply(NamedTuple):
    """Distinct positions after the same number of moves."""

    positions: Positions
    results: Results  #: for the side that has just moved
    edges: Edges
    weights: NDArray[Any]  #: each the sum of its parents'; empty if the walk has none

    def select(self, chosen: Any) -> "Ply":
        weights = self.weights[chosen] if len(self.weights) else self.weights
        return Ply(self.positions[chosen], self.results[chosen], self.edges[chosen], weights)


class Walk:
    """`open` holds the unfinished positions after `ply` moves, and `ended` the finished ones.

    Args:
        start: One unfinished position, by default the empty board.
        equivalence: Positions that are equivalent by this count as one, unless the board is large.
        weight: That of the start, to be passed down every edge. 1 counts the ways to a position.

    >>> from inarow.game.text.notation import parse_game
    >>> game = parse_game("3x3")
    >>> walk = Walk(game, equivalence=Equivalence(game.symmetries), weight=1)
    >>> walk.advance(), walk.lines(walk.open.edges)[:, 0].tolist(), walk.open.weights.tolist()
    (True, [0, 1, 4], [4, 4, 1])
    """

    def __init__(
        self,
        game: Game,
        start: Positions | None = None,
        *,
        equivalence: Equivalence | None = None,
        weight: int | None = None,
    ) -> None:
        self.game, self._equivalence = game, equivalence if game.fits_one_word else None
        self._most = min(MAX_PLY_SIZE, 2**32 // game.cells - _BATCH * game.cells)
        self.open = Ply(
            batch.empty_positions(1, game) if start is None else start,
            np.full(1, ONGOING, np.int8),
            np.zeros(1, np.uint32),
            np.array([] if weight is None else [weight]),
        )
        self.ended = self.open.select(slice(0))
        self.visited = 0  #: the positions that it has moved to, each time counted
        self._edges: list[Edges] = []  # [p]: to the positions that were open after p moves

    @property
    def ply(self) -> int:
        return len(self._edges)

    def __bool__(self) -> bool:
        return len(self.open.positions) > 0

    @property
    def batches(self) -> list[Positions]:
        """The open positions, as `advance` hands them to its `moves`."""
        positions = self.open.positions
        return [positions[start : start + _BATCH] for start in range(0, len(positions), _BATCH)]

    def advance(
        self,
        moves: Callable[[Positions], Bitboards] | None = None,
        wanted: Callable[[Positions, Results], NDArray[np.bool_]] | None = None,
        limit: int = MAX_PLY_SIZE,
    ) -> bool:
        """Play `moves`, by default all, in each open position, and keep the `wanted` children.

        If more than `limit` are open, they are dropped and this returns False. The rest of such a
        ply is then searched only until one game has ended.
        """
        parents, fits = self.open, True
        opened, ended = (_Collector(self.game, parents, self._equivalence) for _ in range(2))
        for number, some in enumerate(self.batches):
            first = number * _BATCH
            children, results, edges = expand(self.game, some, moves and moves(some), first)
            self.visited += len(children)
            kept = wanted(children, results) if wanted else True
            ended.add(children, edges, kept & (results != ONGOING))
            opened.add(children, edges, kept & (results == ONGOING) & fits)
            if len(opened.index) > min(limit, self._most):
                opened, fits = _Collector(self.game, parents, None), False
            if not fits and len(ended.index):
                break
        self._edges.append(parents.edges)
        self.open, self.ended = opened.finish(), ended.finish()
        return fits

    def keep(self, chosen: NDArray[Any]) -> None:
        """Go on with only these of the open positions, given by index or by mask."""
        self.open = self.open.select(chosen)

    def narrow(self, width: int, order: Order) -> bool:
        """Keep at most `width` open positions, the first in `order`. Returns whether any went."""
        if too_wide := len(self.open.positions) > width:
            self.keep(order(self.open.positions)[:width])
        return too_wide

    def lines(self, edges: Edges, ply: int | None = None) -> Lines:
        """The moves from the start along `edges`, which lead to `ply`, by default the newest."""
        lines = np.full((len(edges), self.game.cells), NO_MOVE, np.int16)
        plies = self.ply if ply is None else ply
        for move in reversed(range(plies if len(edges) else 0)):
            parents, lines[:, move] = np.divmod(edges, self.game.cells)
            edges = self._edges[move][parents]
        return lines


def shuffled(rng: np.random.Generator) -> Order:
    """The order that keeps a random sample."""
    return lambda positions: rng.permutation(len(positions))


class _Collector:
    """Gathers a ply. It keeps only the first edge to each position, and replays those at last."""

    def __init__(self, game: Game, parents: Ply, equivalence: Equivalence | None) -> None:
        self._game, self._parents, self._equivalence = game, parents, equivalence
        self.index = PositionIndex()
        self._edges, self._weights = list[Edges](), parents.weights[:0]

    def add(self, children: Positions, edges: Edges, chosen: NDArray[np.bool_]) -> None:
        if not len(indexes := np.flatnonzero(chosen)):
            return
        children, edges = children.take(indexes, 0), edges.take(indexes)
        if self._equivalence is not None:
            children = self._equivalence.keys(children)
        known, numbers = len(self.index), self.index.add(children)
        self._edges.append(_first_edges(edges, numbers, known))
        if len(self._parents.weights):
            if len(self.index) > len(self._weights):
                self._weights = np.pad(self._weights, (0, len(self.index)))
            np.add.at(self._weights, numbers, self._parents.weights[edges // self._game.cells])

    def finish(self) -> Ply:
        if not len(self.index):
            return self._parents.select(np.empty(0, np.int64))  # a slice would keep them in memory
        del self.index  # the largest thing in a walk
        edges = np.concatenate(self._edges)
        parents, moves = np.divmod(edges, self._game.cells)
        positions = self._parents.positions.take(parents, 0)
        results = batch.play(self._game, positions, moves)
        return Ply(positions, results, edges, self._weights[: len(edges)])


def expand(
    game: Game, positions: Positions, moves: Bitboards | None = None, first_number: int = 0
) -> tuple[Positions, Results, Edges]:
    """Play the legal `moves`, or all, in each position, of which the first has `first_number`."""
    words = as_words(np.full_like(positions[:, 0], -1) if moves is None else moves)
    return children_of(game.compiled, positions, words, first_number)


@kernel
def _first_edges(edges: Edges, numbers: NDArray[np.int64], known: int) -> Edges:
    """The edge at which each position is new to an index that had `known` ones before."""
    first, count = np.empty(len(edges) + 1, np.uint32), 0
    for index in range(len(edges)):
        first[count] = edges[index]
        count += numbers[index] == known + count
    return first[:count].copy()
