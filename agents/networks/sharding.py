"""A network's forward and backward passes over a batch, cut into shards for the threads."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any

import torch
from torch import Tensor

from inarow import threads
from inarow.agents.networks.layers import Network


def sharded_outputs(network: Network, planes: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """As `network(planes)`. The shards' gradients are added in order, so their sum repeats."""
    shards = threads.shards(len(planes), size)
    if len(shards) == 1:
        return network(planes)
    return _Sharded.apply(network, planes, shards, *network.parameters())


@contextmanager
def without_denormals() -> Iterator[None]:
    """An idle unit's momentum decays into numbers so small that CPUs take a slow path for them.

    This holds for the present thread only.
    """
    was_so = sys.float_info.min / 2 == 0
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_so)


class _Sharded(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, network: Network, planes: Tensor, shards: list[slice], *weights: Tensor
    ) -> tuple[Tensor, ...]:
        @torch.enable_grad()
        def forward_pass(shard: slice) -> tuple[Tensor, Tensor]:
            return network(planes[shard])

        outputs = threads.spread(forward_pass, shards)
        context.weights, context.passes = weights, [*zip(shards, outputs, strict=True)]
        context.set_materialize_grads(False)  # a head that no loss reads must get no step
        return tuple(map(torch.cat, zip(*outputs, strict=True)))

    @staticmethod
    def backward(context: Any, *slopes: Tensor | None) -> Any:
        read = [(index, slope) for index, slope in enumerate(slopes) if slope is not None]

        @without_denormals()
        def backward_pass(forward_pass: tuple[slice, tuple[Tensor, Tensor]]) -> Any:
            shard, outputs = forward_pass
            return torch.autograd.grad(
                [outputs[index] for index, _ in read],
                context.weights,
                [slope[shard] for _, slope in read],
                allow_unused=True,
            )

        by_weight = zip(*threads.spread(backward_pass, context.passes), strict=True)
        sums = (None if parts[0] is None else reduce(torch.add, parts) for parts in by_weight)
        return None, None, None, *sums
