"""What networks are made of. Each maps planes to a score for each cell and one for the grid.

The planes, (n, rows, columns, 3), are the mover's marks, the other side's and the legal-move mask.
"""

from torch import Tensor, nn

PLANES = 3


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
