"""Muon (Jordan and others, 2024): momentum, with each weight matrix's step made orthogonal.

All directions then move equally fast, so rare positions are learned about as soon as common ones.
torch has a Muon, but it takes no convolutions and computes in bfloat16, which most CPUs emulate.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
# A polynomial that drives every singular value towards 1 in a few rounds.
_LINEAR, _CUBIC, _QUINTIC, _ROUNDS = 3.4445, -4.775, 2.0315, 5
# Steps get the size that Adam's typically have, so that one learning rate serves both.
_STEP_SIZE = 0.2


class Muon(torch.optim.Optimizer):
    def __init__(self, weights: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(weights, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        # Small matrices cost little but the calls, so those of one shape take their steps together.
        by_shape = defaultdict[torch.Size, list[Tensor]](list)
        for weight in group["params"]:
            if weight.grad is not None:
                by_shape[weight.shape].append(weight)
        for weights in by_shape.values():
            directions = _orthogonal(torch.stack([*map(self._with_momentum, weights)]).flatten(2))
            size = group["lr"] * _STEP_SIZE * max(directions.shape[1:]) ** 0.5
            for weight, direction in zip(weights, directions, strict=True):
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(direction.reshape(weight.shape), alpha=size)

    def _with_momentum(self, weight: Tensor) -> Tensor:
        """Its gradient, with Nesterov's momentum."""
        assert weight.grad is not None
        if "momentum" not in (state := self.state[weight]):
            state["momentum"] = torch.zeros_like(weight)
        return weight.grad.lerp(state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM)


def _orthogonal(matrices: Tensor) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT  # the smaller square is cheaper
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(_ROUNDS):
        squares = matrices @ matrices.mT
        factors = torch.baddbmm(squares, squares, squares, beta=_CUBIC, alpha=_QUINTIC)
        matrices = torch.baddbmm(matrices, factors, matrices, beta=_LINEAR)
    return matrices
