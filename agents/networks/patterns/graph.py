"""A batch of positions as one graph, of free cells and the patterns that a side can still fill.

Marked cells and blocked patterns are left out, so the fuller a position is, the less it costs.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.agents.networks.patterns.groups import Groups, Indexes
from inarow.game.arrays import Bitboards, Positions
from inarow.kernels.bits import MAX_CELLS, count_cells, lowest_cell, without_lowest
from inarow.kernels.jit import kernel, no_alloc_kernel

#: Patterns that lack more cells than this look alike.
_MAX_MISSING = 8
#: A pattern is nobody's, the mover's or the other side's, and lacks some number of cells.
PATTERN_STATES = 3 * _MAX_MISSING


class Graph(NamedTuple):
    """Cells and patterns are numbered through the whole batch, one position after another."""

    positions: Indexes  #: (cells,): the position that each is in
    actions: Indexes  #: (cells,): its place on the grid
    cell_starts: Indexes  #: (positions + 1,): where each position's cells begin
    states: Indexes  #: (patterns,)
    members: Indexes  #: the free cells of each pattern in turn
    member_starts: Indexes  #: (patterns + 1,): where each pattern's begin in `members`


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


@kernel
def graph_of(positions: Positions, patterns: Bitboards, board: int) -> Graph:
    graph, numbers = _empty_graph(positions, patterns, board), np.empty(MAX_CELLS, np.int64)
    cell_count, pattern_count, member_count = 0, 0, 0
    for index in range(len(positions)):
        own, other = positions[index, 0], positions[index, 1]
        rest = free = board & ~(own | other)
        while rest != 0:
            cell, rest = lowest_cell(rest), without_lowest(rest)
            graph.positions[cell_count], graph.actions[cell_count] = index, cell
            numbers[cell], cell_count = cell_count, cell_count + 1
        graph.cell_starts[index + 1] = cell_count
        for pattern in patterns:
            if _is_live(pattern, own, other, free):
                owner, rest = (pattern & own != 0) + 2 * (pattern & other != 0), pattern & free
                graph.states[pattern_count] = 3 * (min(count_cells(rest), _MAX_MISSING) - 1) + owner
                while rest != 0:
                    graph.members[member_count] = numbers[lowest_cell(rest)]
                    member_count, rest = member_count + 1, without_lowest(rest)
                pattern_count += 1
                graph.member_starts[pattern_count] = member_count
    return graph


@kernel
def _empty_graph(positions: Positions, patterns: Bitboards, board: int) -> Graph:
    cell_count, pattern_count, member_count = 0, 0, 0
    for index in range(len(positions)):
        own, other = positions[index, 0], positions[index, 1]
        free = board & ~(own | other)
        cell_count += count_cells(free)
        for pattern in patterns:
            live = _is_live(pattern, own, other, free)
            pattern_count += live
            member_count += live * count_cells(pattern & free)
    return Graph(
        positions=np.empty(cell_count, np.int64),
        actions=np.empty(cell_count, np.int64),
        cell_starts=np.zeros(len(positions) + 1, np.int64),
        states=np.empty(pattern_count, np.int64),
        members=np.empty(member_count, np.int64),
        member_starts=np.zeros(pattern_count + 1, np.int64),
    )


@no_alloc_kernel
def _is_live(pattern: int, own: int, other: int, free: int) -> bool:
    return ((pattern & own == 0) | (pattern & other == 0)) & (pattern & free != 0)
