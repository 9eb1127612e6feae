"""The positions that a network meets against every reply, and what is known of each."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.agents.expert.advice import DEEP, Depths
from inarow.agents.expert.expert import Expert, OutOfReachError
from inarow.game.arrays import LOSS, TIE, WIN, Bitboards, Positions
from inarow.game.index import MISSING, PositionIndex
from inarow.game.tree.children import children_of, may_fail
from inarow.game.tree.equivalence import Equivalence
from inarow.kernels.bits import cell_counts
from inarow.solver.scores import WON, WON_SOMETIME

#: A win may take this many plies more than the quickest.
_SLACK = 6
#: Below this loss, a position's move is trusted to be what it was.
_SAFE_LOSS = 1e-3
#: The share of the trusted positions that are scored all the same.
SAMPLED = 0.05
_MOST_POSITIONS = 100_000_000
_ALL_MOVES = -1


class Nodes(NamedTuple):
    """Positions with the network to move."""

    positions: Positions
    legal: Bitboards
    depths: Depths  #: as in `Advice`
    won: NDArray[np.bool_]
    good: Bitboards  #: the moves that are accepted
    followed: Bitboards  #: the network's favourite among them, with any that tie with it
    losses: NDArray[np.float32]  #: when it was last scored
    missed: NDArray[np.bool_]  #: whether a pass has ever found a mistake here

    def select(self, chosen: Any) -> "Nodes":
        return Nodes._make(array[chosen] for array in self)

    @staticmethod
    def joined(*parts: "Nodes") -> "Nodes":
        return Nodes._make(map(np.concatenate, zip(*parts, strict=True)))


class Choices(NamedTuple):
    """What a network makes of some nodes."""

    played: Bitboards  #: its best-scored move, with any that tie with it
    followed: Bitboards
    losses: NDArray[np.float32]


class Tree(NamedTuple):
    nodes: Nodes  #: all but most of the forced moves, and every mistake of earlier trees
    sizes: NDArray[np.int64]  #: by ply
    mistakes: NDArray[np.int64]  #: by ply


class Pass(NamedTuple):
    """One walk over the whole tree. After a mistake it goes on with a good move."""

    expert: Expert
    equivalence: Equivalence
    rng: np.random.Generator
    #: Asks the network. Without it, the pass follows the expert's first moves.
    choose: Callable[[Nodes], Choices] | None = None
    trusting: bool = True  #: whether it spares the network the positions that were safely right

    def walk(self, value: int, known: Nodes | None) -> Tree:
        """For each seat that does not lose, in a game of that `value`."""
        cells, empty = self.expert.rules.cells, np.zeros((1, 2), np.int64)
        known = known or self._new(empty[:0], value)
        plies = cell_counts(known.positions[:, 0] | known.positions[:, 1])
        sizes, mistakes = np.zeros(cells, int), np.zeros(cells, int)
        kept = [known.select(slice(0))]
        for seat, goal in enumerate([value, -value]):
            if goal == LOSS:
                continue
            positions = self._after(empty, _ALL_MOVES, goal, own=False) if seat else empty
            for ply in range(seat, cells, 2):
                nodes, left_behind = self._look_up(positions, known.select(plies == ply), goal)
                sizes[ply] = len(positions)
                if sizes.sum() > _MOST_POSITIONS:
                    raise OutOfReachError(f"their tree has over {_MOST_POSITIONS:,} positions")
                sampled = self.rng.random(len(positions)) < SAMPLED
                scored = _in_doubt(nodes) | sampled | (not self.trusting)
                mistakes[ply] = self._check(nodes, scored, goal)
                kept.append(nodes.select(_in_doubt(nodes) | sampled | (nodes.depths > 1)))
                kept.append(left_behind.select(left_behind.missed))
                moved = self._after(nodes.positions, nodes.followed, goal, own=True)
                positions = self._after(moved, _ALL_MOVES, goal, own=False)
        return Tree(Nodes.joined(*kept), sizes, mistakes)

    def _look_up(self, positions: Positions, known: Nodes, goal: int) -> tuple[Nodes, Nodes]:
        """The nodes of `positions`, and the `known` ones that are not among them."""
        index = PositionIndex()
        index.add(self.equivalence.keys(known.positions))
        numbers = index.find(self.equivalence.keys(positions))
        met = np.zeros(len(index), np.bool_)
        met[numbers[numbers != MISSING]] = True
        new = self._new(positions[numbers == MISSING], goal)
        return Nodes.joined(known.select(met), new), known.select(~met)

    def _new(self, positions: Positions, goal: int) -> Nodes:
        legal, good, first, depths, won = self.expert.advise(positions, goal)
        losses = np.square((depths - 1) / DEEP, dtype=np.float32)
        return Nodes(positions, legal, depths, won, good, first, losses, np.zeros_like(won))

    def _check(self, nodes: Nodes, scored: NDArray[np.bool_], goal: int) -> int:
        """Bring the `scored` nodes up to date, and count their mistakes."""
        if not self.choose:
            return 0
        played = nodes.followed.copy()
        played[scored], nodes.followed[scored], nodes.losses[scored] = self.choose(
            nodes.select(scored)
        )
        # A mirror image ties with a good move, so it has to be accepted at any depth.
        is_mirrored = played & nodes.good != 0
        is_open = (nodes.depths > 1) & (nodes.depths < DEEP)
        is_waived = nodes.missed & ~(nodes.won & (nodes.depths >= DEEP))
        doubtful = (is_mirrored | is_open | is_waived) & (played & ~nodes.good != 0)
        some = nodes.select(doubtful)
        others = played[doubtful] & ~some.good
        nodes.good[doubtful] |= self.expert.sound(some.positions, others, _least_scores(some, goal))
        _, nodes.followed[doubtful], nodes.losses[doubtful] = self.choose(nodes.select(doubtful))
        wrong = played & ~nodes.good != 0
        nodes.missed[wrong] = True
        return int(wrong.sum())

    def _after(self, parents: Positions, moves: Bitboards | int, goal: int, own: bool) -> Positions:
        """The distinct children in which the network may yet fall short of `goal`."""
        rules, words = self.expert.rules.compiled, np.full(len(parents), moves, np.int64)[:, None]
        children, results, _ = children_of(rules, parents, words, 0)
        children = children[may_fail(rules, children, results, own, goal)]
        numbers = PositionIndex().add(self.equivalence.keys(children))
        return children[np.diff(np.maximum.accumulate(numbers), prepend=-1) > 0]


def _least_scores(nodes: Nodes, goal: int) -> NDArray[np.int64]:
    """What a move has to reach to be accepted: a quick win where there is one, and else a tie.

    Where a lesson has failed to teach that, the `goal` is enough. Most such mistakes are hard wins
    that the proof does not need, and they would outlast all the others.
    """
    wanted = np.where(nodes.won, WON - _SLACK - nodes.depths.astype(np.int64), TIE)
    return np.where(nodes.missed, WON_SOMETIME if goal == WIN else TIE, wanted)


def _in_doubt(nodes: Nodes) -> NDArray[np.bool_]:
    return nodes.missed | (nodes.losses > _SAFE_LOSS)
