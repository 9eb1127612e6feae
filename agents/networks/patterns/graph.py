"""A batch of positions as one graph, of free cells and the patterns that a side can still fill.

Marked cells and blocked patterns are left out, so the fuller a position is, the less it costs.
With `min_marks` above 0, it also leaves out the patterns with no mark, and each cell whose other
patterns hold fewer marks than that in all.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import Positions
from inarow.game.rules import Rules, holders_of, members_of
from inarow.game.tally import BLOCKED, FREE, Tally, make_tally, set_position, size_of
from inarow.kernels.jit import no_alloc_kernel

Indexes = NDArray[np.int64]

#: Patterns that lack more cells than this look alike.
MAX_MISSING = 8
#: A pattern is nobody's, the mover's or the other side's, and lacks some number of cells.
PATTERN_STATES = 3 * MAX_MISSING
_LEFT_OUT = -1


class Graph(NamedTuple):
    """Cells and patterns are numbered through the whole batch, one position after another."""

    positions: Indexes  #: (cells,): the position that each is in
    actions: Indexes  #: (cells,): its place on the grid
    empty_counts: Indexes  #: (cells,): its patterns that were left out for having no mark
    cell_starts: Indexes  #: (positions + 1,): where each position's cells begin
    states: Indexes  #: (patterns,)
    pattern_starts: Indexes  #: (positions + 1,)
    members: Indexes  #: of each pattern in turn, its cells in the graph
    member_starts: Indexes  #: (patterns + 1,): where each pattern's begin in `members`


def graph_of(rules: Rules, positions: Positions, min_marks: int) -> Graph:
    room, by_cell = room_for(rules, len(positions)), np.empty((2, rules["cells"]), np.int64)
    _add_positions(rules, make_tally(), positions, min_marks, room, by_cell)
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
    rules: Rules, tally: Tally, positions: Positions, min_marks: int, graph: Graph, by_cell: Indexes
) -> None:
    for index in range(len(positions)):
        set_position(rules, tally, positions[index])
        add_position(rules, tally, min_marks, graph, index, by_cell)


@no_alloc_kernel
def add_position(
    rules: Rules, tally: Tally, min_marks: int, graph: Graph, index: int, by_cell: Indexes
) -> None:
    """Put a position after the first `index` ones. `by_cell`, (2, cells), is scratch space.

    These loops have few branches, as those could not be predicted.
    """
    first, marks, seen = graph.pattern_starts[index], by_cell[0], by_cell[1]
    listed = graph.states[first:]  # each is overwritten only once it has been read
    for wanted in min_marks, 0:  # if that would leave no cell, as on the empty board, all stay
        count = _list_patterns(rules, tally, wanted > 0, listed, marks, seen)
        numbers, cells = marks, graph.cell_starts[index]
        for cell in range(rules.cells):
            graph.positions[cells], graph.actions[cells] = index, cell
            graph.empty_counts[cells] = len(holders_of(rules, cell)) - seen[cell]
            kept = (marks[cell] >= wanted) & (tally.marks[cell] == FREE)
            numbers[cell], cells = cells if kept else _LEFT_OUT, cells + kept
        if cells > graph.cell_starts[index]:
            break
    graph.cell_starts[index + 1], graph.pattern_starts[index + 1] = cells, first + count

    own, other = tally.missing[tally.turn], tally.missing[1 - tally.turn]
    members = graph.member_starts[first]
    for place, pattern in enumerate(listed[:count]):
        for cell in members_of(rules, pattern):
            graph.members[np.uint64(members)] = numbers[cell]
            members += numbers[cell] != _LEFT_OUT
        owner = (own[pattern] < other[pattern]) + 2 * (other[pattern] < own[pattern])
        listed[place] = 3 * (min(own[pattern], other[pattern], MAX_MISSING) - 1) + owner
        graph.member_starts[first + place + 1] = members


@no_alloc_kernel
def _list_patterns(
    rules: Rules, tally: Tally, marked_only: bool, listed: Indexes, marks: Indexes, seen: Indexes
) -> int:
    """List the live ones. By cell, add up their `marks`, and count the patterns `seen`."""
    marks[:], seen[:] = 0, 0
    candidates = count = 0
    for pattern in range(rules.pattern_count):
        listed[np.uint64(candidates)] = pattern
        is_marked = tally.missing[0, pattern] + tally.missing[1, pattern] >= BLOCKED
        candidates += is_marked | (not marked_only)
    for pattern in listed[:candidates]:
        missing = min(tally.missing[0, pattern], tally.missing[1, pattern])
        live = (missing > 0) & (missing < BLOCKED)
        held = live * (size_of(rules, pattern) - missing)
        for cell in members_of(rules, pattern):
            marks[cell] += held
            seen[cell] += 1
        listed[np.uint64(count)] = pattern
        count += live
    return count
