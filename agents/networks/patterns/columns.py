"""The pattern network's second stage under gravity, where a column is what a side chooses.

Who gets a cell depends on all the free cells under it, and on how many moves the other columns have
to spare. So each column's cells are read as one vector, which then hears from the other columns.
No weight belongs to a column, so this keeps the symmetries of the first stage.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from inarow.agents.networks.layers import Head
from inarow.agents.networks.patterns.links import PARITIES, SLOTS, Stacks


class ColumnNet(nn.Module):
    def __init__(self, cell_width: int, widths: Sequence[int]) -> None:
        super().__init__()
        #: For the first stage: whether the free cells under a cell, above it and in all are odd.
        self.parities = nn.Parameter(0.5 * torch.randn(PARITIES, cell_width))
        self.body = nn.Sequential(nn.Linear(SLOTS * cell_width, widths[0]), *map(_Layer, widths))
        self.column_head, self.grid_head = Head(widths[0], 1), Head(widths[0], 1)

    def forward(self, cells: Tensor, stacks: Stacks, width: int) -> tuple[Tensor, Tensor]:
        """Scores for the columns, (n, width), and for the grids."""
        columns = self.body(stacks.slots.sum(cells).reshape(-1, width, SLOTS * cells.shape[1]))
        return self.column_head(columns)[..., 0], self.grid_head(columns.amax(1))[:, 0]


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.board = nn.Linear(2 * width, width)
        self.itself, self.output = (nn.Linear(width, width, bias=False) for _ in range(2))

    def forward(self, columns: Tensor) -> Tensor:
        normed = self.norm(columns)
        board = self.board(torch.cat([normed.amax(1), normed.mean(1)], dim=1))
        hidden = (self.itself(normed) + board[:, None]).relu_()
        return columns.add(self.output(hidden * hidden), alpha=0.5)
