"""Hands a torch network's weights to the compiled passes, and their gradients back to torch."""

from collections.abc import Sequence
from typing import Any, TypeGuard

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn

from inarow import threads
from inarow.agents.networks.patterns.backward import add_gradients
from inarow.agents.networks.patterns.compiled import CompiledModel, Weights
from inarow.agents.networks.patterns.network import DISTANT_SCALE, TYPICAL_CELLS, PatternNet
from inarow.game.arrays import Positions, Scores
from inarow.game.tally import make_tally
from inarow.kernels.vectors import rows_of

#: LLVM makes slow code of other vectors, and wider ones are far from fitting in the registers.
_WIDTHS = 8, 16, 32, 64
#: The positions whose gradient one thread adds up.
_SHARD = 32


def compiles(network: nn.Module) -> TypeGuard[PatternNet]:
    if not isinstance(network, PatternNet) or network.dense:
        return False
    return network.nearby and network.is_plain and len(network.blank) in _WIDTHS


def compiled(network: PatternNet) -> CompiledModel:
    """With its weights as they are now."""
    return CompiledModel(_as_weights([part.detach() for part in _packed(network)]), network.rules)


def policy_value_losses(
    network: PatternNet, batch: tuple[Positions, Scores, NDArray[np.float32]], value_weight: float
) -> tuple[Tensor, float, float]:
    """The loss towards these policies and values, ready for `backward`, and its two parts."""
    packed, rules, count = _packed(network), network.rules.compiled, len(batch[0])
    weights = [part.detach() for part in packed]
    model = CompiledModel(_as_weights(weights), network.rules, training=True)
    transposed = rows_of(weights[3].mT)
    zeros = [np.zeros(part.shape, np.float32) for part in weights]

    def gradient_of(shard: slice) -> tuple[tuple[float, float], NDArray[np.float32]]:
        some, gradients = (batch[0][shard], batch[1][shard], batch[2][shard]), _as_weights(zeros)
        losses = add_gradients(
            model.net, transposed, rules, make_tally(), some, value_weight, gradients
        )
        return losses, np.concatenate([array.view(np.float32).ravel() for array in gradients])

    losses, slopes = zip(*threads.spread(gradient_of, threads.shards(count, _SHARD)), strict=True)
    policy_loss, value_loss = np.sum(losses, axis=0).tolist()
    linear = torch.cat([part.flatten() for part in packed]) @ torch.from_numpy(sum(slopes))
    loss = linear - linear.detach() + policy_loss + value_weight * value_loss
    return loss / count, policy_loss / count, value_loss / count


def _packed(network: PatternNet) -> list[Tensor]:
    """In the order of `Weights`. The first layer's gate has a stand-in, which is not read."""
    blank, heads = network.blank, (network.cell_head, network.grid_head)
    layers: list[Any] = list(network.body)
    vectors = [(layer.norm.weight, layer.norm.bias, layer.board.bias) for layer in layers]
    maps = [
        (
            (layer.gate or layer.board).weight,
            layer.board.weight,
            layer.total.weight / TYPICAL_CELLS,
            layer.itself.weight,
            layer.output.weight,
        )
        for layer in layers
    ]
    scale = len(blank) ** -0.5
    return [
        network.states,
        torch.stack([blank, network.empty, *(head.weight[0] * scale for head in heads)]),
        torch.stack([*map(torch.stack, vectors)]),
        torch.stack([*map(torch.stack, maps)]).mT,
        torch.stack([*(head.bias[0] * scale for head in heads), DISTANT_SCALE * network.distant]),
    ]


def _as_weights(packed: Sequence[ArrayLike]) -> Weights:
    states, ends, vectors, matrices = map(rows_of, packed[:-1])
    return Weights(states, ends, vectors, matrices, np.asarray(packed[-1]).copy())
