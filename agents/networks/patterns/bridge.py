"""Hands a torch network's weights to the compiled passes, and their gradients back to torch."""

from typing import TypeGuard

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from inarow import threads
from inarow.agents.networks.patterns.backward import add_gradients
from inarow.agents.networks.patterns.compiled import CompiledModel, Use
from inarow.agents.networks.patterns.network import PatternNet
from inarow.agents.networks.patterns.weights import WIDTHS, as_weights, packed
from inarow.game.arrays import Positions, Scores
from inarow.game.tally import make_tally
from inarow.kernels.vectors import rows_of

#: The positions whose gradient one thread adds up.
_SHARD = 32


def compiles(network: nn.Module) -> TypeGuard[PatternNet]:
    if not isinstance(network, PatternNet) or network.dense:
        return False
    return network.nearby and network.is_plain and len(network.blank) in WIDTHS


def compiled(network: PatternNet, use: Use = "scores") -> CompiledModel:
    """With its weights as they are now."""
    weights = as_weights([part.detach() for part in _packed(network)])
    return CompiledModel(weights, network.rules, network.min_marks, use)


def policy_value_losses(
    network: PatternNet, batch: tuple[Positions, Scores, NDArray[np.float32]], value_weight: float
) -> tuple[Tensor, float, float]:
    """The loss towards these policies and values, ready for `backward`, and its two parts."""
    parts, rules, count = _packed(network), network.rules.compiled, len(batch[0])
    weights = [part.detach() for part in parts]
    model = CompiledModel(as_weights(weights), network.rules, network.min_marks, "gradient")
    transposed = rows_of(weights[3].mT)
    zeros = [np.zeros(part.shape, np.float32) for part in weights]

    def gradient_of(shard: slice) -> tuple[tuple[float, float], NDArray[np.float32]]:
        some, gradients = (batch[0][shard], batch[1][shard], batch[2][shard]), as_weights(zeros)
        losses = add_gradients(
            model.net, transposed, rules, make_tally(), some, value_weight, gradients
        )
        return losses, np.concatenate([array.view(np.float32).ravel() for array in gradients])

    losses, slopes = zip(*threads.spread(gradient_of, threads.shards(count, _SHARD)), strict=True)
    policy_loss, value_loss = np.sum(losses, axis=0).tolist()
    linear = torch.cat([part.flatten() for part in parts]) @ torch.from_numpy(sum(slopes))
    loss = linear - linear.detach() + policy_loss + value_weight * value_loss
    return loss / count, policy_loss / count, value_loss / count


def _packed(network: PatternNet) -> list[Tensor]:
    return packed(dict(network.named_parameters()), len(network.body), torch.stack)
