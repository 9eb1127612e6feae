"""What networks are made of. Each maps planes to a score for each cell and one for the grid.

The planes, (n, rows, columns, 3), are the mover's marks, the other side's and the legal-move mask.
"""

import numpy as np
import torch
from torch import Tensor, nn

from inarow.game.arrays import Masks, Observations

PLANES = 3


def planes_of(observations: Observations, masks: Masks) -> Tensor:
    """The input of every network, (n, rows, columns, 3)."""
    planes = np.empty((*observations.shape[:3], PLANES), np.float32)
    planes[..., 0], planes[..., 1] = observations[..., 0], observations[..., 1]
    planes[..., 2] = masks.reshape(planes.shape[:3])
    return torch.from_numpy(planes)


class Block(nn.Module):
    """A layer, LayerNorm and a squared ReLU, with a skip connection between equal widths.

    Squaring multiplies inputs together, so that "this and that" takes fewer units to learn.
    """

    def __init__(self, layer: nn.Module, inputs: int, outputs: int) -> None:
        super().__init__()
        self.layer = layer
        self.norm = nn.LayerNorm(outputs)
        self.skip = inputs == outputs

    def forward(self, features: Tensor) -> Tensor:
        active = self.norm(self.layer(features)).relu_()
        return features.addcmul(active, active, value=0.5) if self.skip else active * active / 2


class Head(nn.Linear):
    """Scaled down by its width. Otherwise the step size that suits the layers shakes the scores."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input) * self.in_features**-0.5
