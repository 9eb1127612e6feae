"""The order of a position's moves, and a replay of the positions where the network got it wrong.

A proof needs only that a move which keeps the position's value comes first, but it needs that
everywhere. The replay is prioritised (Schaul and others, 2016), without importance weights.
"""

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from inarow.agents.learners.base import Arrays
from inarow.game.arrays import Bitboards, Positions, Scores

#: Of the softmax over move values. A good move is safely first once it leads by a few of these.
ORDER_TEMPERATURE = 0.1
#: An ordering loss above this is a mistake, or close to one.
_MISTAKE = 0.02
#: Added to each priority, so that what was put right is checked again now and then.
_LEAST_PRIORITY = 0.05


def ordering_losses(values: Tensor, known: Tensor, legal: Tensor) -> Tensor:
    """(n,): minus the log of the chance that a softmax of `values` picks one of the best moves.

    Wins are as good as each other, and so are losses. A move that is not `known` ranks as a tie.
    """
    ranks = known.nan_to_num().sign().masked_fill(~legal, -2)
    best, logits = ranks == ranks.amax(1, keepdim=True), values / ORDER_TEMPERATURE
    among_legal, among_best = (logits.where(moves, -np.inf).logsumexp(1) for moves in (legal, best))
    return among_legal - among_best


def runners_up(values: Scores, level: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The `level` moves, except for the one of them valued highest.

    Left level, they would take turns to come first, and each such change leads to a new tree of
    positions, with new mistakes. A proof would also have to follow them all.
    """
    favourites = np.where(level, values, -np.inf).argmax(axis=1)
    return level & (np.arange(level.shape[1]) != favourites[:, None])


class MistakeMemory:
    """The latest `size` mistakes, each with its moves' known values and its latest loss."""

    def __init__(self, cells: int, size: int) -> None:
        self.positions: Positions = np.zeros((size, 2), np.int64)
        self.legal: Bitboards = np.zeros(size, np.int64)
        self.known: Scores = np.zeros((size, cells), np.float32)
        self.losses = np.zeros(size, np.float32)
        self._added = 0

    def __len__(self) -> int:
        return min(self._added, len(self.losses))

    def add(
        self, positions: Positions, legal: Bitboards, known: Scores, losses: NDArray[np.float32]
    ) -> None:
        """Keep those of the positions that were mistakes."""
        new = np.flatnonzero(losses > _MISTAKE)[-len(self.losses) :]
        places = (self._added + np.arange(len(new))) % len(self.losses)
        self.positions[places], self.legal[places] = positions[new], legal[new]
        self.known[places], self.losses[places] = known[new], losses[new]
        self._added += len(new)

    def draw(self, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """The places of up to `count` different ones, the worst being the likeliest."""
        if not len(self):
            return np.empty(0, np.int64)
        priorities = np.minimum(self.losses[: len(self)], 1) + _LEAST_PRIORITY
        totals = priorities.cumsum(dtype=np.float64)
        return np.unique(totals.searchsorted(rng.random(count) * totals[-1]))

    def state(self) -> Arrays:
        filled = {name: array[: len(self)] for name, array in self._arrays().items()}
        return filled | {"added": np.array(self._added)}

    def load_state(self, state: Arrays) -> None:
        self._added = int(state["added"])
        for name, array in self._arrays().items():
            array[: len(self)] = state[name]

    def _arrays(self) -> Arrays:
        return {name: getattr(self, name) for name in ("positions", "legal", "known", "losses")}
