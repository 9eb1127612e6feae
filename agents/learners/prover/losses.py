"""How safely a network's scores put a good move first.

In the tree, its favourite among the good moves is to lead the other good ones too. Otherwise they
would take turns, and each such change leads to a new tree of positions, with new mistakes.
"""

import numpy as np
from torch import Tensor
from torch.nn.functional import softplus

from inarow.agents.learners.neural.learner import ranked_cross_entropy
from inarow.agents.learners.prover.samples import Samples
from inarow.agents.learners.prover.tree import Choices, Nodes
from inarow.game.arrays import Bitboards
from inarow.game.encoding import bitboards_of, masks_of
from inarow.inputs.defaults import TOLERANCE

#: Of the softmax that turns scores into the chances of moves.
TEMPERATURE = 1 / 32
#: Wider than the audit's, so that all the near-ties which it follows are safe.
_TIED = 2 * TOLERANCE
#: The deeper the choice, the larger the tree below it, and the wider the lead that is asked for.
_GAP_PER_PLY, _NO_GAP_AT = 0.25, 12
_RANK_SCALE = 10
_NO_SCORE = -1e4


def tree_losses(nodes: Nodes, scores: Tensor) -> tuple[Tensor, Choices]:
    """For each node, the cross-entropy of its favourite with a margin for each rival."""
    legal, good = (
        scores.new_tensor(masks_of(moves, scores.shape[1])).bool()
        for moves in (nodes.legal, nodes.good)
    )
    behind = scores.where(good, _NO_SCORE).amax(1, keepdim=True) - scores.where(legal, _NO_SCORE)
    tied = behind.abs() <= _TIED  # as mirror images are, whatever the weights
    gaps = _GAP_PER_PLY * (scores.new_tensor(nodes.depths)[:, None] - _NO_GAP_AT)
    rivals = gaps.where(good, softplus(gaps)) - behind / TEMPERATURE
    losses = softplus(rivals.where(~tied, _NO_SCORE).logsumexp(1))
    played = behind <= behind.amin(1, keepdim=True) + _TIED
    return losses, Choices(_moves(played), _moves(tied & good), losses.detach().cpu().numpy())


def sample_losses(samples: Samples, scores: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
    """For each, the cross-entropy of its best moves together, and its value's squared error.

    A slower win counts as best in part, and a move that was not solved is left out.
    """
    targets = scores.new_tensor(samples.values)
    solved, targets = ~targets.isnan(), targets.nan_to_num(-1)
    ranks = _RANK_SCALE * (targets.sign() + targets.clip(min=0))
    logits = (scores / TEMPERATURE).where(solved, _NO_SCORE)
    return ranked_cross_entropy(logits, ranks), (values - targets.amax(1).sign()).square()


def _moves(chosen: Tensor) -> Bitboards:
    return bitboards_of(chosen.cpu().numpy().view(np.int8))
