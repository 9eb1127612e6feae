"""How the cells of a batch are connected, as sums over rows. The network has a row for each cell.

This quick form has rows only for the cells of the graph. `dense.py` has the one in plain torch.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from inarow.agents.networks.patterns.graph import PATTERN_STATES, Graph, graph_of
from inarow.agents.networks.patterns.groups import Groups, largest, picks
from inarow.game.encoding import positions_of
from inarow.game.rules import Rules
from inarow.kernels.bits import WORD

#: A column's lowest free cells each have a slot of their own. Higher ones share the last.
SLOTS = 6
PARITIES = 8


class Sums(Protocol):
    """A linear map of rows. One that picks a single row for each cell looks it up in a table."""

    @property
    def transposed(self) -> "Sums": ...

    def sum(self, rows: Tensor) -> Tensor: ...


class Stacks(NamedTuple):
    """Under gravity, where each cell stands."""

    below: Sums  #: the free cell under it
    depths: Sums  #: how many free cells lie under it
    heights: Sums  #: how many lie above it
    parities: Sums  #: whether those two, and all free cells, are odd
    slots: Sums  #: for each slot of each column, its cells


class Links(NamedTuple):
    states: Sums  #: for each pattern, its state
    members: Sums  #: for each pattern, its free cells
    position: Sums  #: for each cell, its position
    empty_counts: Tensor  #: for each cell, its patterns that were left out for having no mark
    #: For each cell, how many are free on its board. Past a word's worth, only the parity is left.
    free: Sums | None
    stacks: Stacks | None
    largest: Callable[[Tensor], Tensor]  #: for each position, its cells' maxima; at least 0
    #: Puts a score for each cell on the grids, (n, cells). Cells that were left out get the other.
    on_grids: Callable[[Tensor, Tensor | float], Tensor]


def sparse_links(rules: Rules, planes: Tensor, min_marks: int) -> Links:
    marks = planes.detach().numpy().astype(np.int8)[..., :2]
    graph = graph_of(rules, positions_of(marks), min_marks)
    count, cells, free = len(marks), int(rules["cells"]), np.diff(graph.cell_starts)

    def on_grids(scores: Tensor, left_out: Tensor | float) -> Tensor:
        grids = scores.new_zeros(count * cells) + left_out
        grids[torch.from_numpy(graph.positions * cells + graph.actions)] = scores
        return grids.view(count, cells)

    counted = rules["misere"] or rules["gravity"]
    return Links(
        states=picks(graph.states, PATTERN_STATES),
        members=Groups(graph.members, graph.member_starts, len(graph.actions)),
        position=picks(graph.positions, count),
        empty_counts=torch.from_numpy(graph.empty_counts),
        free=picks(np.minimum(free, WORD - free % 2)[graph.positions], WORD + 1)
        if counted
        else None,
        stacks=_stacks(graph, marks) if rules["gravity"] else None,
        largest=partial(largest, starts=graph.cell_starts),
        on_grids=on_grids,
    )


def _stacks(graph: Graph, marks: NDArray[np.int8]) -> Stacks:
    free = (marks[..., 0] | marks[..., 1]) == 0
    places, (count, _, width) = np.flatnonzero(free), free.shape
    depths = free[:, ::-1].cumsum(axis=1)[:, ::-1].ravel()[places] - 1
    numbers, stacked = free.ravel().cumsum() - 1, depths > 0
    heights, columns = np.divmod(graph.actions, width)
    parities = (
        4 * (depths & 1) + 2 * (heights & 1) + (np.diff(graph.cell_starts) & 1)[graph.positions]
    )
    slots = (graph.positions * width + columns) * SLOTS + depths.clip(max=SLOTS - 1)
    under = numbers[places[stacked] + width]
    return Stacks(
        below=Groups(under, np.concatenate([[0], stacked.cumsum()]), len(places)),
        depths=picks(depths, WORD),
        heights=picks(heights, WORD),
        parities=picks(parities, PARITIES),
        slots=picks(slots, count * width * SLOTS).transposed,
    )
