"""The convolutional network."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn

from inarow.agents.networks.layers import PLANES, Block, Head, Network


class ConvNet(Network):
    """3x3 convolutions. The grid's score comes from each channel's strongest cell."""

    inference_batch = 128

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *(
                Block(_ChannelsLastConv(inputs, outputs, 3, padding=1), inputs, outputs)
                for inputs, outputs in pairwise([PLANES, *widths])
            )
        )
        self.cell_head = Head(widths[-1], 1)
        self.grid_head = Head(widths[-1], 1)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        features = self.body(planes).flatten(1, 2)
        return self.cell_head(features)[..., 0], self.grid_head(features.amax(1))[:, 0]


class _ChannelsLastConv(nn.Conv2d):
    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
