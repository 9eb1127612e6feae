"""Muon (Jordan and others, 2024): momentum, with each weight matrix's step made orthogonal.

All directions then move equally fast, so rare positions are learned about as soon as common ones.
torch has a Muon, but it takes no convolutions and computes in bfloat16, which most CPUs emulate.
"""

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
        for weight in group["params"]:
            if weight.grad is None:
                continue
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            direction = _orthogonal(weight.grad.lerp(momentum, _MOMENTUM).flatten(1))
            size = group["lr"] * _STEP_SIZE * max(direction.shape) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(direction.reshape(weight.shape), alpha=size)


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T  # the smaller square is cheaper
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(_ROUNDS):
        square = matrix @ matrix.T
        factor = torch.addmm(square, square, square, beta=_CUBIC, alpha=_QUINTIC)
        matrix = torch.addmm(matrix, factor, matrix, beta=_LINEAR)
    return matrix
