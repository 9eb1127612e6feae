"""The pattern network's forward pass as one kernel, for a search that asks one position at a time.

It mirrors a `nearby` `PatternNet` without misere and gravity, and a test holds the two equal.
"""

import threading
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow import threads
from inarow.agents.networks.patterns.graph import Graph, Indexes, add_position, room_for
from inarow.agents.networks.patterns.weights import (
    BLANK,
    BOARD,
    BOARD_BIAS,
    CELL_BIAS,
    CELL_HEAD,
    DISTANT,
    EMPTY,
    GATE,
    GRID_BIAS,
    GRID_HEAD,
    ITSELF,
    OUTPUT,
    SCALE,
    SHIFT,
    TOTAL,
    Weights,
)
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.game.arrays import Masks, Observations, Positions, Scores
from inarow.game.encoding import positions_of
from inarow.game.moves import softmax
from inarow.game.rules import Rules
from inarow.game.tally import Tally, make_tally, set_position
from inarow.kernels.jit import no_alloc_kernel
from inarow.kernels.matrices import add_sparse_product, add_to, largest, multiply, sum_of
from inarow.kernels.vectors import Row, Rows, load, rows_of, store, total, width_of, zeros

#: What is `kept` of each layer.
INPUTS, GATED, UNNORMED, NORMED, RECTIFIED = range(5)
_NORM_EPSILON = np.float32(1e-5)
#: Enough for a search to find again most of what it asked a move before.
_ANSWERS_KEPT = 8192
_SCORED_AT_ONCE = 48
_ODD_FACTOR = 0x2545F4914F6CDD1D

#: For a search, it keeps its answers, and for a gradient, what each layer computed.
Use: TypeAlias = Literal["scores", "search", "gradient"]


class CompiledNet(NamedTuple):
    """A network's weights, and room to work in."""

    weights: Weights
    min_marks: int
    graph: Graph
    by_cell: Indexes
    cells: Rows  # one more than the board has, as they are taken in pairs
    hidden: Rows
    pattern_sums: Rows
    kept: Rows  # (layers, 5, cells) for a backward pass, and otherwise empty
    answers: NDArray[np.float32]  # each cell's score, and then the grid's; all threads share them
    seals: Indexes  # of each answer and its position


class CompiledModel:
    """A `Model` whose scores are logits, and whose grid's score is the value before tanh.

    Any number of threads may use it at once.
    """

    def __init__(self, weights: Weights, rules: FoundRules, min_marks: int, use: Use) -> None:
        self.weights, self.rules, self._min_marks, self._use = weights, rules, min_marks, use
        self._answers = np.zeros((_ANSWERS_KEPT * (use == "search"), rules.cells + 1), np.float32)
        self._seals, self._by_thread = np.zeros(len(self._answers), np.int64), threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledModel, (self.weights, self.rules, self._min_marks, self._use)

    def __call__(self, observations: Observations, masks: Masks) -> tuple[Scores, Scores]:
        logits, values = self.outputs(positions_of(observations))
        return softmax(logits, masks), np.tanh(values)

    def outputs(self, positions: Positions) -> tuple[Scores, Scores]:
        """The scores of the cells, and of the grids."""
        rules, count = self.rules.compiled, len(positions)
        cells, grids = np.empty((count, self.rules.cells), np.float32), np.empty(count, np.float32)

        def score(part: slice) -> None:
            _forward_each(self.net, rules, make_tally(), positions[part], cells[part], grids[part])

        threads.spread(score, threads.shards(count, _SCORED_AT_ONCE))
        return cells, grids

    @property
    def net(self) -> CompiledNet:
        """With room for the present thread alone."""
        if not hasattr(self._by_thread, "net"):
            layers, _, width = self.weights.matrices.shape
            rows = np.zeros((self.rules.cells + 1, width), np.float32)
            kept_layers = layers if self._use == "gradient" else 0
            kept = np.zeros((kept_layers, RECTIFIED + 1, *rows.shape), np.float32)
            self._by_thread.net = CompiledNet(
                weights=self.weights,
                min_marks=min(self._min_marks, self.rules.marks_in_a_threat),
                graph=room_for(self.rules.compiled, 1),
                by_cell=np.empty((2, self.rules.cells), np.int64),
                cells=rows_of(rows),
                hidden=rows_of(rows),
                pattern_sums=rows_of(rows),
                kept=rows_of(kept),
                answers=self._answers,
                seals=self._seals,
            )
        return self._by_thread.net


@no_alloc_kernel
def _forward_each(
    net: CompiledNet,
    rules: Rules,
    tally: Tally,
    positions: Positions,
    scores: Scores,
    grid_scores: Scores,
) -> None:
    for index in range(len(positions)):
        set_position(rules, tally, positions[index])
        grid_scores[index] = forward(net, rules, tally, scores[index])


@no_alloc_kernel
def cached_forward(net: CompiledNet, rules: Rules, tally: Tally, scores: Scores) -> float:
    """It takes no lock: an answer that another thread is writing does not match its seal."""
    key = ~tally.key  # or an empty slot would pass for the empty board's
    slot = key % _ANSWERS_KEPT
    answer = net.answers[slot]
    for cell in range(rules.cells):
        scores[cell] = answer[cell]
    grid_score = answer[-1]
    if net.seals[slot] != _seal(key, scores, grid_score):
        grid_score = np.float32(forward(net, rules, tally, scores))
        for cell in range(rules.cells):
            answer[cell] = scores[cell]
        answer[-1], net.seals[slot] = grid_score, _seal(key, scores, grid_score)
    return grid_score


@no_alloc_kernel
def _seal(key: int, scores: Scores, grid_score: np.float32) -> int:
    seal: Any = np.int64(np.float32(grid_score).view(np.int32))
    for score in scores:
        seal = seal * _ODD_FACTOR + np.float32(score).view(np.int32)
    return seal ^ key


@no_alloc_kernel
def forward(net: CompiledNet, rules: Rules, tally: Tally, scores: Scores) -> float:
    """Fill in each cell's score, and return the grid's."""
    graph, cells, hidden, nothing = net.graph, net.cells, net.hidden, zeros(net.cells)
    states, ends, numbers = net.weights.states, net.weights.ends, net.weights.numbers
    add_position(rules, tally, net.min_marks, graph, 0, net.by_cell)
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
