"""Makes an MLP treat all mirror images alike, so that each game teaches it all of its images.

Hidden units come in families, with one member for each symmetry. Turning the grid then moves the
inputs, the units within each family and the outputs, and weights that trade places are kept equal:
they start so, and share their gradient. The result is still an ordinary MLP.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from inarow.agents.networks.layers import PLANES
from inarow.agents.networks.mlp import Mlp

#: (symmetries, items): where each symmetry takes each item.
Permutations = NDArray[np.int64]


def tie_weights(network: Mlp, symmetries: Permutations) -> None:
    """Each layer's width must be a multiple of the number of `symmetries`, which move cells."""
    count, cells = symmetries.shape
    numbers = {tuple(symmetry): number for number, symmetry in enumerate(symmetries)}
    members = np.array([[numbers[tuple(a[b])] for b in symmetries] for a in symmetries])
    inputs = _in_blocks(symmetries, PLANES)
    for block in network.body:
        units = _in_blocks(members, len(next(block.parameters())) // count)
        for weights in block.parameters():
            _tie(weights, units, inputs)
        inputs = units
    outputs = np.column_stack([symmetries, np.full(count, cells)])  # the grid's score stays put
    for weights in network.head.parameters():
        _tie(weights, outputs, inputs)


def _in_blocks(moves: Permutations, size: int) -> Permutations:
    """The same, with each item standing for `size` in a row."""
    return (moves[:, :, None] * size + np.arange(size)).reshape(len(moves), -1)


def _tie(weights: Tensor, rows: Permutations, columns: Permutations) -> None:
    places = rows if weights.ndim == 1 else rows[:, :, None] * columns.shape[1] + columns[:, None]
    leaders = torch.from_numpy(places.min(axis=0).ravel()).to(weights.device)
    sizes = leaders.bincount()[leaders]

    def shared(gradient: Tensor) -> Tensor:
        totals = gradient.new_zeros(len(leaders)).index_add_(0, leaders, gradient.flatten())
        return (totals[leaders] / sizes).view_as(gradient)

    weights.data.copy_(weights.data.flatten()[leaders].view_as(weights))
    weights.register_hook(shared)
