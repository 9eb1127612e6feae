"""The loss that puts a position's best moves first, as close values alone do not."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from inarow.agents.learners.neural.learner import ranked_cross_entropy
from inarow.game.arrays import Scores

#: Of the softmax over move values. A good move is safely first once it leads by a few of these.
_TEMPERATURE = 0.1
#: A move that is not solved ranks below any win, and above any loss.
_MOST_UNSOLVED = 0.9


def move_ranks(
    values: Scores, targets: Scores, legal: NDArray[np.bool_], solved: NDArray[np.bool_]
) -> Scores:
    """A `solved` move ranks by its result, and any other by its target.

    Quicker wins rank higher, as they leave a smaller tree.

    Those with no target (NaN) all rank as the best of their `values`. Ranked each by its own, the
    favourite would be pushed ever higher, for no reason but that it is the favourite.
    """
    untried = np.isnan(targets)
    best = values.max(axis=1, keepdims=True, where=legal & untried, initial=-1)
    guesses = np.where(untried, best, targets).clip(-_MOST_UNSOLVED, _MOST_UNSOLVED)
    return np.where(solved, np.sign(targets) + targets.clip(0), guesses)


def ordering_losses(values: Tensor, ranks: Tensor, legal: Tensor) -> Tensor:
    """(n,): how far a softmax of `values` is from picking a move of the best rank."""
    logits, ranks = (x.where(legal, -torch.inf) / _TEMPERATURE for x in (values, ranks))
    return ranked_cross_entropy(logits, ranks)
