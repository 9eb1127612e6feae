"""Networks from planes (n, rows, columns, 3) to a score for each cell and one for the grid.

The planes are the mover's marks, the other side's and the legal-move mask. Nothing here depends on
the game beyond the size of its grid.
"""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn

PLANES = 3


class Mlp(nn.Module):
    """Fully connected layers, each with LayerNorm, which keeps bootstrapped targets stable."""

    def __init__(self, cells: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *(
                _Block(nn.Linear(inputs, outputs), inputs, outputs)
                for inputs, outputs in pairwise([cells * PLANES, *widths])
            )
        )
        self.head = _Head(widths[-1], cells + 1)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.head(self.body(planes.flatten(1)))
        return outputs[:, :-1], outputs[:, -1]


class ConvNet(nn.Module):
    """3x3 convolutions. The grid's score comes from each channel's strongest cell."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *(
                _Block(_ChannelsLastConv(inputs, outputs, 3, padding=1), inputs, outputs)
                for inputs, outputs in pairwise([PLANES, *widths])
            )
        )
        self.cell_head = _Head(widths[-1], 1)
        self.grid_head = _Head(widths[-1], 1)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        features = self.body(planes).flatten(1, 2)
        return self.cell_head(features)[..., 0], self.grid_head(features.amax(1))[:, 0]


class _Block(nn.Module):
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


class _ChannelsLastConv(nn.Conv2d):
    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class _Head(nn.Linear):
    """Scaled down by its width. Otherwise the step size that suits the layers shakes the scores."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input) * self.in_features**-0.5
