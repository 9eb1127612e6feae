"""Which of a position's moves comes first.

A proof needs only that a move which keeps the position's value comes first, but it needs that
everywhere. So it matters which of several such moves is played: the choice makes the tree.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from inarow.agents.learners.found_rules import FoundRules
from inarow.game.arrays import Positions, Scores
from inarow.game.encoding import masks_of

#: Of the softmax over move values. A good move is safely first once it leads by a few of these.
_TEMPERATURE = 0.1


def ordering_losses(values: Tensor, ranks: Tensor, legal: Tensor) -> Tensor:
    """(n,): minus the log of the chance that a softmax of `values` picks a move of the best rank.

    A move that ranks only a little lower counts in part.
    """
    logits, ranks = (x.where(legal, -torch.inf) / _TEMPERATURE for x in (values, ranks))
    return logits.logsumexp(1) - (logits + ranks - ranks.amax(1, keepdim=True)).logsumexp(1)


def runners_up(values: Scores, level: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The `level` moves, except for the one of them valued highest.

    Left level, they would take turns to come first, and each such change leads to a new tree of
    positions, with new mistakes. A proof would also have to follow them all.
    """
    favourites = np.where(level, values, -np.inf).argmax(axis=1)
    return level & (np.arange(level.shape[1]) != favourites[:, None])


def neglect(rules: FoundRules, positions: Positions, legal: NDArray[np.bool_]) -> Scores:
    """(n, cells): from 0 for the move that blocks most, to 1 for one that blocks nothing.

    Each cell that a pattern lacks halves its weight. Blocking leads to quiet positions, and to a
    small tree, as a line is safe once the other side has no pattern left. Under misere it does not.
    """
    if rules.misere:
        return np.zeros(legal.shape, np.float32)
    own, other, patterns = positions[:, :1], positions[:, 1:], rules.bitboards
    missing = np.bitwise_count((patterns & ~other).view(np.uint64))
    weights = (patterns & own == 0) * np.float32(0.5) ** missing
    blocked = weights @ masks_of(patterns, legal.shape[1]) * legal
    return 1 - blocked / blocked.max(axis=1, keepdims=True).clip(min=1e-9)
