"""Sums and maxima over groups of rows, with gradients, on the CPU.

On rows as short as a pattern network's, torch is quick only at `embedding_bag`'s forward sum. So a
sum's gradient is taken as another such sum, and maxima are compiled.
"""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from inarow.agents.networks.patterns.graph import Indexes
from inarow.kernels.jit import kernel

_Rows = NDArray[np.floating]
#: As long as a row. A tuple's length is known when compiling, so loops over it are vectorised.
_Columns = tuple[int, ...]


class Groups:
    """Of `count` rows, group `g` holds `members[starts[g] : starts[g + 1]]`.

    >>> pairs = Groups(np.array([0, 1, 1, 2]), np.array([0, 2, 4]), count=3)
    >>> pairs.sum(torch.tensor([[1.0], [2.0], [4.0]])).tolist()
    [[3.0], [6.0]]
    >>> pairs.transposed.sum(torch.tensor([[1.0], [2.0]])).tolist()
    [[1.0], [3.0], [2.0]]
    """

    def __init__(self, members: Indexes, starts: Indexes, count: int) -> None:
        self._arrays = members, starts, count
        self._members, self._starts = torch.from_numpy(members), torch.from_numpy(starts)

    @cached_property
    def transposed(self) -> "Groups":
        """For each row, the groups that hold it."""
        return Groups(*_transpose(*self._arrays), count=len(self._starts) - 1)

    def sum(self, rows: Tensor) -> Tensor:
        """For each group, the sum of its members' rows."""
        if torch.is_grad_enabled() and rows.requires_grad:
            return _Sum.apply(rows, self)
        table = rows.detach().contiguous()
        return torch.embedding_bag(table, self._members, self._starts, include_last_offset=True)[0]


def picks(indexes: Indexes, count: int) -> Groups:
    """Groups of one row each, so that `sum` is `rows[indexes]`, with a quick gradient."""
    return Groups(indexes, np.arange(len(indexes) + 1), count)


def largest(rows: Tensor, starts: Indexes) -> Tensor:
    """For each run of rows from one of `starts` to the next, each column's maximum; at least 0."""
    return _Largest.apply(rows, starts)


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, groups: Groups) -> Tensor:
        context.groups = groups
        return groups.sum(rows)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        return context.groups.transposed.sum(gradient), None


class _Largest(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, starts: Indexes) -> Tensor:
        inputs = rows.detach().contiguous().numpy(), starts, (0,) * rows.shape[1]
        maxima = _maxima(*inputs)
        context.arrays = *inputs, maxima
        return torch.from_numpy(maxima)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        return torch.from_numpy(_to_maxima(gradient.contiguous().numpy(), *context.arrays)), None


@kernel
def _transpose(members: Indexes, starts: Indexes, count: int) -> tuple[Indexes, Indexes]:
    """A counting sort. Each `places[member + 1]` moves from that member's start to its end."""
    places = np.zeros(count + 2, np.int64)
    for member in members:
        places[member + 2] += 1
    places, groups = places.cumsum(), np.empty_like(members)
    for group in range(len(starts) - 1):
        for index in range(starts[group], starts[group + 1]):
            groups[places[members[index] + 1]] = group
            places[members[index] + 1] += 1
    return groups, places[:-1]


@kernel
def _maxima(rows: _Rows, starts: Indexes, columns: _Columns) -> _Rows:
    maxima = np.zeros((len(starts) - 1, len(columns)), rows.dtype)
    for run in range(len(maxima)):
        for row in range(starts[run], starts[run + 1]):
            for column in range(len(columns)):
                value, best = rows[row, column], maxima[run, column]
                maxima[run, column] = value if value > best else best
    return maxima


@kernel
def _to_maxima(
    gradient: _Rows, rows: _Rows, starts: Indexes, columns: _Columns, maxima: _Rows
) -> _Rows:
    """Each maximum's gradient goes to the first row that has it."""
    shares, left = np.empty_like(rows), gradient.copy()
    for run in range(len(maxima)):
        for row in range(starts[run], starts[run + 1]):
            for column in range(len(columns)):
                share = left[run, column] * (rows[row, column] == maxima[run, column])
                shares[row, column] = share
                left[run, column] -= share
    return shares
