"""The pattern network's second stage under gravity, where a column is what a side chooses.

Who gets a cell depends on all the free cells under it, and on how many moves the other columns have
to spare. So each column's cells are read as one vector, which then hears from the other columns.
No weight belongs to a column, so this keeps the symmetries of the first stage.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from inarow.agents.networks.layers import Head
from inarow.agents.networks.patterns.graph import Graph, Indexes
from inarow.agents.networks.patterns.groups import Groups, picks

#: A column's lowest free cells each have weights of their own. Higher ones share the last.
_DEPTHS = 6


class Stacks(NamedTuple):
    """Under gravity, where each of a graph's cells stands."""

    columns: Indexes  #: its column, numbered through the whole batch
    depths: Indexes  #: how many free cells lie under it
    below: Groups  #: the next of those


def stacks_of(graph: Graph, marks: NDArray[np.int8]) -> Stacks:
    free = (marks[..., 0] | marks[..., 1]) == 0
    places, columns = np.flatnonzero(free), free.shape[2]
    depths = free[:, ::-1].cumsum(axis=1)[:, ::-1].ravel()[places] - 1
    numbers, stacked = free.ravel().cumsum() - 1, depths > 0
    under = numbers[places[stacked] + columns]
    below = Groups(under, np.concatenate([[0], stacked.cumsum()]), len(places))
    return Stacks(graph.positions * columns + graph.actions % columns, depths, below)


class ColumnNet(nn.Module):
    def __init__(self, cell_width: int, widths: Sequence[int]) -> None:
        super().__init__()
        #: For the first stage: whether the free cells under a cell, above it and in all are odd.
        self.parities = nn.Parameter(0.5 * torch.randn(8, cell_width))
        self.body = nn.Sequential(nn.Linear(_DEPTHS * cell_width, widths[0]), *map(_Layer, widths))
        self.column_head, self.grid_head = Head(widths[0], 1), Head(widths[0], 1)

    def forward(
        self, cells: Tensor, stacks: Stacks, shape: tuple[int, int]
    ) -> tuple[Tensor, Tensor]:
        """Scores for the columns, whose `shape` is (positions, columns), and for the grids."""
        slots = stacks.columns * _DEPTHS + stacks.depths.clip(max=_DEPTHS - 1)
        stacked = picks(slots, shape[0] * shape[1] * _DEPTHS).transposed.sum(cells)
        columns = self.body(stacked.view(*shape, -1))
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
