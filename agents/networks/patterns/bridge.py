"""Hands a torch network's weights to the compiled passes, and their gradients back to torch."""

from typing import Any, TypeGuard

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from inarow.agents.networks.patterns.backward import add_gradients
from inarow.agents.networks.patterns.compiled import CompiledNet, Weights, make_net
from inarow.agents.networks.patterns.network import DISTANT_SCALE, TYPICAL_CELLS, PatternNet
from inarow.game.arrays import Positions, Scores
from inarow.game.tally import make_tally
from inarow.kernels.vectors import rows_of

#: LLVM makes slow code of other vectors, and wider ones are far from fitting in the registers.
_WIDTHS = 8, 16, 32, 64


def compiles(network: nn.Module) -> TypeGuard[PatternNet]:
    if not isinstance(network, PatternNet) or network.dense:
        return False
    return network.nearby and network.is_plain and len(network.blank) in _WIDTHS


def compiled(network: PatternNet) -> CompiledNet:
    """With its weights as they are now."""
    return make_net(_as_weights(_packed(network)), network.rules.compiled)


def policy_value_losses(
    network: PatternNet, batch: tuple[Positions, Scores, NDArray[np.float32]], value_weight: float
) -> tuple[Tensor, float, float]:
    """The loss towards these policies and values, ready for `backward`, and its two parts."""
    packed, rules, count = _packed(network), network.rules.compiled, len(batch[0])
    net = make_net(_as_weights(packed), rules, training=True)
    gradients = _as_weights([*map(torch.zeros_like, packed)])
    transposed = rows_of(packed[3].detach().mT)
    policy_loss, value_loss = add_gradients(
        net, transposed, rules, make_tally(), batch, value_weight, gradients
    )
    slopes = np.concatenate([array.view(np.float32).ravel() for array in gradients])
    linear = torch.cat([part.flatten() for part in packed]) @ torch.from_numpy(slopes)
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


def _as_weights(packed: list[Tensor]) -> Weights:
    states, ends, vectors, matrices = (rows_of(part.detach()) for part in packed[:-1])
    return Weights(states, ends, vectors, matrices, packed[-1].detach().numpy())
