"""A batch of positions as one graph, of free cells and the patterns that a side can still fill.

Marked cells and blocked patterns are left out, so the fuller a position is, the less it costs.
A `nearby` graph also leaves out the patterns with no mark, and the cells that are in no others.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import Positions
from inarow.game.rules import Rules, holders_of, members_of
from inarow.game.tally import BLOCKED, FREE, Tally, make_tally, set_position
from inarow.kernels.jit import no_alloc_kernel

Indexes = NDArray[np.int64]

#: Patterns that lack more cells than this look alike.
MAX_MISSING = 8
#: A pattern is nobody's, the mover's or the other side's, and lacks some number of cells.
PATTERN_STATES = 3 * MAX_MISSING


class Graph(NamedTuple):
    """Cells and patterns are numbered through the whole batch, one position after another."""

    positions: Indexes  #: (cells,): the position that each is in
    actions: Indexes  #: (cells,): its place on the grid
    empty_counts: Indexes  #: (cells,): its patterns that were left out for having no mark
    cell_starts: Indexes  #: (positions + 1,): where each position's cells begin
    states: Indexes  #: (patterns,)
    pattern_starts: Indexes  #: (positions + 1,)
    members: Indexes  #: the free cells of each pattern in turn
    member_starts: Indexes  #: (patterns + 1,): where each pattern's begin in `members`


def graph_of(rules: Rules, positions: Positions, nearby: bool) -> Graph:
    room = room_for(rules, len(positions))
    _add_positions(rules, make_tally(), positions, nearby, room, np.empty((2, rules["cells"]), int))
    cells, patterns = room.cell_starts[-1], room.pattern_starts[-1]
    return room._replace(
        **{name: getattr(room, name)[:cells] for name in ("positions", "actions", "empty_counts")},
        states=room.states[:patterns],
        members=room.members[: room.member_starts[patterns]],
        member_starts=room.member_starts[: patterns + 1],
    )


def room_for(rules: Rules, count: int) -> Graph:
    """Arrays that hold any graph of `count` positions."""
    cells, patterns = count * rules["cells"] + 1, count * rules["pattern_count"] + 1
    members = count * int(rules["member_starts"][rules["pattern_count"]]) + 1
    sizes = cells, cells, cells, count + 1, patterns, count + 1, members, patterns
    room = Graph._make(np.empty(size, np.int64) for size in sizes)
    room.cell_starts[0] = room.pattern_starts[0] = room.member_starts[0] = 0
    return room


@no_alloc_kernel
def _add_positions(
    rules: Rules, tally: Tally, positions: Positions, nearby: bool, graph: Graph, by_cell: Indexes
) -> None:
    for index in range(len(positions)):
        set_position(rules, tally, positions[index])
        add_position(rules, tally, nearby, graph, index, by_cell)


@no_alloc_kernel
def add_position(
    rules: Rules, tally: Tally, nearby: bool, graph: Graph, index: int, by_cell: Indexes
) -> None:
    """Put a position after the first `index` ones. `by_cell`, (2, cells), is scratch space."""
    first = graph.pattern_starts[index]
    last = _add_patterns(rules, tally, nearby, graph, first, by_cell)
    if nearby and last == first:  # as on the empty board
        last = _add_patterns(rules, tally, False, graph, first, by_cell)
    wanted, seen, cells = by_cell[0], by_cell[1], graph.cell_starts[index]
    for cell in range(rules.cells):
        graph.positions[cells], graph.actions[cells] = index, cell
        graph.empty_counts[cells] = len(holders_of(rules, cell)) - seen[cell]
        seen[cell], cells = cells, cells + (wanted[cell] & (tally.marks[cell] == FREE))
    for member in range(graph.member_starts[first], graph.member_starts[last]):
        graph.members[member] = seen[graph.members[member]]
    graph.cell_starts[index + 1], graph.pattern_starts[index + 1] = cells, last


@no_alloc_kernel
def _add_patterns(
    rules: Rules, tally: Tally, nearby: bool, graph: Graph, count: int, by_cell: Indexes
) -> int:
    """Returns the graph's new `count` of patterns. Their members are places on the grid as yet."""
    wanted, seen, members = by_cell[0], by_cell[1], graph.member_starts[count]
    wanted[:], seen[:] = not nearby, 0
    own, other = tally.missing[tally.turn], tally.missing[1 - tally.turn]
    listed, last = graph.states[count:], 0  # overwritten only once they have been read
    for pattern in range(rules.pattern_count):  # no branch in these: it could not be predicted
        listed[np.uint64(last)] = pattern
        last += (not nearby) | (own[pattern] + other[pattern] >= BLOCKED)
    for pattern in listed[:last]:
        missing = min(own[pattern], other[pattern])
        live = (missing > 0) & (missing < BLOCKED)
        for cell in members_of(rules, pattern):
            graph.members[np.uint64(members)] = cell
            members += live & (tally.marks[cell] == FREE)
            wanted[cell] |= live
            seen[cell] += 1
        owner = (own[pattern] < other[pattern]) + 2 * (other[pattern] < own[pattern])
        graph.states[count] = 3 * (min(missing, MAX_MISSING) - 1) + owner
        count += live
        graph.member_starts[count] = members
    return count
