"""Muon (Jordan and others, 2024): momentum, with each weight matrix's step made orthogonal.

All directions then move equally fast, so rare positions are learned about as soon as common ones.
torch has a Muon, but it takes no convolutions and computes in bfloat16, which most CPUs emulate.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from inarow import threads
from inarow.agents.networks.sharding import without_denormals

_MOMENTUM = 0.95
# A polynomial that drives every singular value towards 1 in a few rounds.
_LINEAR, _CUBIC, _QUINTIC, _ROUNDS = 3.4445, -4.775, 2.0315, 5
# Steps get the size that Adam's typically have, so that one learning rate serves both.
_STEP_SIZE = 0.2


class Muon(torch.optim.Optimizer):
    def __init__(self, weights: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(weights, {"lr": 0.0, "weight_decay": weight_decay})

    def step(self, closure: Any = None) -> Any:
        # Small matrices cost little but the calls, so those of one shape take their steps together.
        by_shape = defaultdict[torch.Size, list[Tensor]](list)
        for weight in self.param_groups[0]["params"]:
            if weight.grad is not None:
                by_shape[weight.shape].append(weight)
        # The last layers tend to be the widest, so threads begin with those.
        threads.spread(self._step_together, [*by_shape.values()][::-1])

    @torch.no_grad()
    @without_denormals()
    def _step_together(self, weights: list[Tensor]) -> None:
        (group,) = self.param_groups
        gradients = [weight.grad for weight in weights if weight.grad is not None]
        momenta = [*map(self._momentum_of, weights)]
        torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
        nesterov = torch.stack(gradients).lerp_(torch.stack(momenta), _MOMENTUM)
        directions = _orthogonal(nesterov.flatten(2))
        size = group["lr"] * _STEP_SIZE * max(directions.shape[1:]) ** 0.5
        torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
        torch._foreach_sub_(weights, directions.reshape(nesterov.shape).unbind(), alpha=size)

    def _momentum_of(self, weight: Tensor) -> Tensor:
        if "momentum" not in (state := self.state[weight]):
            state["momentum"] = torch.zeros_like(weight)
        return state["momentum"]


def _orthogonal(matrices: Tensor) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT  # the smaller square is cheaper
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(_ROUNDS):
        squares = matrices @ matrices.mT
        factors = torch.baddbmm(squares, squares, squares, beta=_CUBIC, alpha=_QUINTIC)
        matrices = torch.baddbmm(matrices, factors, matrices, beta=_LINEAR)
    return matrices
