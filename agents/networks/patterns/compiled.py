"""The pattern network's forward pass as one kernel, for a search that asks one position at a time.

It mirrors a `nearby` `PatternNet` without misere and gravity, and a test holds the two equal.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.agents.networks.patterns.graph import Graph, Indexes, add_position, room_for
from inarow.game.arrays import Scores
from inarow.game.index import position_hash
from inarow.game.rules import Rules
from inarow.game.tally import FREE, Tally
from inarow.kernels.jit import no_alloc_kernel
from inarow.kernels.matrices import add_sparse_product, add_to, largest, multiply, sum_of
from inarow.kernels.vectors import Row, Rows, load, rows_of, store, total, width_of, zeros

#: Rows of `ends`, and of each layer's `vectors`.
BLANK, EMPTY, CELL_HEAD, GRID_HEAD = range(4)
SCALE, SHIFT, BOARD_BIAS = range(3)
#: Each layer's `matrices`.
GATE, BOARD, TOTAL, ITSELF, OUTPUT = range(5)
#: Places in `numbers`.
CELL_BIAS, GRID_BIAS, DISTANT = range(3)
#: What is `kept` of each layer.
INPUTS, GATED, UNNORMED, NORMED, RECTIFIED = range(5)
_NORM_EPSILON = np.float32(1e-5)
#: Enough for a search to find again most of what it asked a move before.
_ANSWERS_KEPT = 8192


class Weights(NamedTuple):
    """Or their gradients."""

    states: Rows
    ends: Rows
    vectors: Rows  # (layers, 3)
    matrices: Rows  # (layers, 5, inputs)
    numbers: NDArray[np.float32]


class CompiledNet(NamedTuple):
    """A network's weights, and room to work in."""

    weights: Weights
    graph: Graph
    by_cell: Indexes
    cells: Rows  # one more than the board has, as they are taken in pairs
    hidden: Rows
    pattern_sums: Rows
    kept: Rows  # (layers, 5, cells) for a backward pass, and otherwise empty
    keys: Indexes  # of the positions that `answers` are for
    answers: NDArray[np.float32]  # each cell's score, and then the grid's


def make_net(weights: Weights, rules: Rules, training: bool = False) -> CompiledNet:
    layers, _, width = weights.matrices.shape
    rows = np.zeros((rules["cells"] + 1, width))
    kept = rows_of(np.zeros((layers * training, RECTIFIED + 1, *rows.shape)))
    by_cell = np.empty((2, rules["cells"]), np.int64)
    room = room_for(rules, 1), by_cell, rows_of(rows), rows_of(rows), rows_of(rows), kept
    answers = np.empty((_ANSWERS_KEPT, len(rows)), np.float32)
    return CompiledNet(weights, *room, np.zeros(_ANSWERS_KEPT, np.int64), answers)


@no_alloc_kernel
def cached_forward(net: CompiledNet, rules: Rules, tally: Tally, scores: Scores) -> float:
    key = 1  # not the tally's own, which depends on where it was set
    for cell in range(rules.cells):
        mark = tally.marks[cell]
        key ^= position_hash(1 + (mark ^ tally.turn), cell) * (mark != FREE)
    slot = key % _ANSWERS_KEPT
    answer = net.answers[slot]
    if net.keys[slot] != key:
        net.keys[slot], answer[-1] = key, forward(net, rules, tally, answer[:-1])
    for cell in range(rules.cells):
        scores[cell] = answer[cell]
    return answer[-1]


@no_alloc_kernel
def forward(net: CompiledNet, rules: Rules, tally: Tally, scores: Scores) -> float:
    """Fill in each cell's score, and return the grid's."""
    graph, cells, hidden, nothing = net.graph, net.cells, net.hidden, zeros(net.cells)
    states, ends, numbers = net.weights.states, net.weights.ends, net.weights.numbers
    add_position(rules, tally, True, graph, 0, net.by_cell)
    count, patterns = graph.cell_starts[1], graph.pattern_starts[1]
    for cell in range(count):
        store(net.pattern_sums, cell, nothing)
    for pattern in range(patterns):
        add_to_members(graph, pattern, load(states, graph.states[pattern]), net.pattern_sums)
    for cell in range(count):
        alone = load(ends, EMPTY) * graph.empty_counts[cell] + load(ends, BLANK)
        store(cells, cell, alone + load(net.pattern_sums, cell))
    store(cells, count, nothing)

    for layer in range(len(net.weights.matrices)):
        matrices, vectors = net.weights.matrices[layer], net.weights.vectors[layer]
        if layer:
            _keep(net, layer, INPUTS, cells)
            multiply(cells, matrices[GATE], count, nothing, -np.inf, hidden)
            _keep(net, layer, GATED, hidden)
            for pattern in range(patterns):
                heard = sum_of_members(graph, pattern, hidden)
                add_to_members(graph, pattern, heard * load(states, graph.states[pattern]), cells)
            for cell in range(count):
                echo = load(hidden, cell) * load(net.pattern_sums, cell)
                store(cells, cell, load(cells, cell) - echo)
        _keep(net, layer, UNNORMED, cells)
        for cell in range(count):
            unit, _ = standardised(load(cells, cell), width_of(cells))
            store(cells, cell, unit * load(vectors, SCALE) + load(vectors, SHIFT))
        _keep(net, layer, NORMED, cells)
        store(hidden, 0, largest(cells, count))
        multiply(hidden, matrices[BOARD], 1, load(vectors, BOARD_BIAS), -np.inf, hidden)
        board = load(hidden, 0)
        store(hidden, 0, sum_of(cells, count))
        multiply(hidden, matrices[TOTAL], 1, board, -np.inf, hidden)
        multiply(cells, matrices[ITSELF], count, load(hidden, 0), 0.0, hidden)
        _keep(net, layer, RECTIFIED, hidden)
        activate(hidden, count, hidden)
        add_sparse_product(hidden, matrices[OUTPUT], count, cells)

    scores[:] = numbers[DISTANT]
    for cell in range(count):
        score = total(load(cells, cell) * load(ends, CELL_HEAD))
        scores[graph.actions[cell]] = score + numbers[CELL_BIAS]
    return total(largest(cells, count) * load(ends, GRID_HEAD)) + numbers[GRID_BIAS]


@no_alloc_kernel
def sum_of_members(graph: Graph, pattern: int, cells: Rows) -> Row:
    heard = zeros(cells)
    for member in range(graph.member_starts[pattern], graph.member_starts[pattern + 1]):
        heard += load(cells, graph.members[np.uint64(member)])
    return heard


@no_alloc_kernel
def add_to_members(graph: Graph, pattern: int, message: Row, cells: Rows) -> None:
    for member in range(graph.member_starts[pattern], graph.member_starts[pattern + 1]):
        add_to(cells, graph.members[np.uint64(member)], message)


@no_alloc_kernel
def activate(rectified: Rows, count: int, out: Rows) -> None:
    for cell in range(count):
        store(out, cell, load(rectified, cell) * load(rectified, cell) * 0.5)


@no_alloc_kernel
def standardised(row: Row, width: int) -> tuple[Row, np.float32]:
    """LayerNorm before its scale and shift, and the factor by which it stretched the row."""
    share = np.float32(1 / width)
    centred = row - total(row) * share
    factor = np.float32(1) / np.sqrt(total(centred * centred) * share + _NORM_EPSILON)
    return centred * factor, factor


@no_alloc_kernel
def _keep(net: CompiledNet, layer: int, what: int, rows: Rows) -> None:
    if len(net.kept):
        for cell in range(net.graph.cell_starts[1] + 1):
            store(net.kept[layer, what], cell, load(rows, cell))
