"""The multilayer perceptron."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn

from inarow.agents.networks.layers import PLANES, Block, Head, Network


class Mlp(Network):
    """Fully connected layers, each with LayerNorm, which keeps bootstrapped targets stable."""

    inference_batch = 1024

    def __init__(self, cells: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *(
                Block(nn.Linear(inputs, outputs), inputs, outputs)
                for inputs, outputs in pairwise([cells * PLANES, *widths])
            )
        )
        self.head = Head(widths[-1], cells + 1)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.head(self.body(planes.flatten(1)))
        return outputs[:, :-1], outputs[:, -1]
