"""The gradient of a policy's and a value's losses through the compiled forward pass.

A position goes forwards and backwards while its rows are in the cache, which is several times
quicker than torch's pass over a batch. A test holds the two gradients equal.
"""

import numpy as np
from numpy.typing import NDArray

from inarow.agents.networks.patterns import compiled
from inarow.agents.networks.patterns import weights as places
from inarow.agents.networks.patterns.compiled import (
    CompiledNet,
    activate,
    add_to_members,
    forward,
    standardised,
    sum_of_members,
)
from inarow.agents.networks.patterns.weights import Weights
from inarow.game.arrays import Positions, Scores
from inarow.game.rules import Rules
from inarow.game.tally import FREE, Tally, set_position
from inarow.kernels.jit import kernel, no_alloc_kernel
from inarow.kernels.matrices import (
    add_outer_products,
    add_product,
    add_to,
    largest,
    multiply,
    sum_of,
)
from inarow.kernels.vectors import Row, Rows, exceeds, load, store, total, width_of, zeros


@kernel
def add_gradients(
    net: CompiledNet,
    transposed: Rows,
    rules: Rules,
    tally: Tally,
    batch: tuple[Positions, Scores, NDArray[np.float32]],
    value_weight: float,
    gradients: Weights,
) -> tuple[float, float]:
    """The summed cross entropies to the `batch`'s policies, and squared errors from its values."""
    (positions, policies, values), scores = batch, np.empty(rules.cells, np.float32)
    policy_loss, value_loss = 0.0, 0.0
    for index in range(len(positions)):
        set_position(rules, tally, positions[index])
        value = np.tanh(forward(net, rules, tally, scores))
        policy_loss += _to_logit_gradients(tally, scores, policies[index])
        value_loss += (value - values[index]) ** 2
        slope = 2 * value_weight * (value - values[index]) * (1 - value * value)
        _backward(net, transposed, scores, slope, gradients)
    return policy_loss, value_loss


@no_alloc_kernel
def _to_logit_gradients(tally: Tally, scores: Scores, policy: Scores) -> float:
    """Returns the cross entropy, over the free cells."""
    highest, whole, expected, mass = -np.inf, 0.0, 0.0, 0.0
    for cell, score in enumerate(scores):
        highest = max(highest, score if tally.marks[cell] == FREE else -np.inf)
    for cell, score in enumerate(scores):
        expected, mass = expected + policy[cell] * (score - highest), mass + policy[cell]
        scores[cell] = (
            np.exp(np.float32(max(score - highest, -30))) if tally.marks[cell] == FREE else 0
        )
        whole += scores[cell]
    for cell in range(len(scores)):
        scores[cell] = scores[cell] * mass / whole - policy[cell]
    return mass * np.log(whole) - expected


@no_alloc_kernel
def _backward(
    net: CompiledNet, transposed: Rows, by_score: Scores, by_grid: float, gradients: Weights
) -> None:
    """`net.cells` turns from the last layer's rows into their gradients, and so on down."""
    graph, deltas, ends, numbers = net.graph, net.cells, gradients.ends, gradients.numbers
    count, most = graph.cell_starts[1], largest(net.cells, net.graph.cell_starts[1])
    add_to(ends, places.GRID_HEAD, most * by_grid)
    numbers[places.GRID_BIAS] += by_grid
    numbers[places.DISTANT] += by_score.sum()
    left = load(net.weights.ends, places.GRID_HEAD) * by_grid
    for cell in range(count):
        row, slope = load(deltas, cell), by_score[graph.actions[cell]]
        add_to(ends, places.CELL_HEAD, row * slope)
        numbers[places.CELL_BIAS] += slope
        numbers[places.DISTANT] -= slope
        share, left = _share_of_maximum(row, most, left)
        store(deltas, cell, load(net.weights.ends, places.CELL_HEAD) * slope + share)
    store(deltas, count, zeros(deltas))

    by_sum = net.kept[0, compiled.GATED]  # the first layer has no gate, so that room is free
    for cell in range(count):
        store(by_sum, cell, zeros(by_sum))
    for layer in range(len(transposed) - 1, -1, -1):
        _through_cells(net, transposed[layer], layer, gradients)
        if layer:
            _through_patterns(net, transposed[layer], layer, gradients, by_sum)
    for cell in range(count):
        add_to(ends, places.BLANK, load(deltas, cell))
        add_to(ends, places.EMPTY, load(deltas, cell) * graph.empty_counts[cell])
        add_to(by_sum, cell, load(deltas, cell))
    for pattern in range(graph.pattern_starts[1]):
        add_to(gradients.states, graph.states[pattern], sum_of_members(graph, pattern, by_sum))


@no_alloc_kernel
def _through_cells(net: CompiledNet, transposed: Rows, layer: int, gradients: Weights) -> None:
    """Back through a layer's MLP and its LayerNorm."""
    deltas, hidden, kept, count = net.cells, net.hidden, net.kept[layer], net.graph.cell_starts[1]
    matrices, vectors, nothing = gradients.matrices[layer], gradients.vectors[layer], zeros(deltas)
    normed, rectified = kept[compiled.NORMED], kept[compiled.RECTIFIED]
    activate(rectified, count, hidden)
    add_outer_products(hidden, deltas, count, matrices[places.OUTPUT])
    multiply(deltas, transposed[places.OUTPUT], count, nothing, -np.inf, hidden)
    for cell in range(count):
        store(hidden, cell, load(hidden, cell) * load(rectified, cell))
    add_outer_products(normed, hidden, count, matrices[places.ITSELF])
    add_product(hidden, transposed[places.ITSELF], count, deltas)

    board, most = sum_of(hidden, count), largest(normed, count)
    add_to(vectors, places.BOARD_BIAS, board)
    left = _through_map(net, most, board, transposed[places.BOARD], matrices[places.BOARD])
    whole, width = sum_of(normed, count), width_of(deltas)
    each = _through_map(net, whole, board, transposed[places.TOTAL], matrices[places.TOTAL])
    for cell in range(count):
        share, left = _share_of_maximum(load(normed, cell), most, left)
        delta = load(deltas, cell) + share + each
        unit, factor = standardised(load(kept[compiled.UNNORMED], cell), width)
        add_to(vectors, places.SCALE, delta * unit)
        add_to(vectors, places.SHIFT, delta)
        delta = delta * load(net.weights.vectors[layer], places.SCALE)
        along = unit * (total(delta * unit) / width)
        store(deltas, cell, (delta - total(delta) / width - along) * factor)


@no_alloc_kernel
def _through_map(net: CompiledNet, row: Row, delta: Row, transposed: Rows, gradient: Rows) -> Row:
    """Back through the product of one `row` with a matrix."""
    store(net.hidden, 0, delta)
    store(net.hidden, 1, row)
    add_outer_products(net.hidden[1:], net.hidden, 1, gradient)
    multiply(net.hidden, transposed, 1, zeros(gradient), -np.inf, net.hidden)
    return load(net.hidden, 0)


@no_alloc_kernel
def _through_patterns(
    net: CompiledNet, transposed: Rows, layer: int, gradients: Weights, by_sum: Rows
) -> None:
    """`by_sum` gathers the gradients of `net.pattern_sums`."""
    graph, deltas, hidden, kept = net.graph, net.cells, net.hidden, net.kept[layer]
    count, gated = graph.cell_starts[1], kept[compiled.GATED]
    for cell in range(count):
        by_echo = load(deltas, cell) * -1
        store(hidden, cell, by_echo * load(net.pattern_sums, cell))
        add_to(by_sum, cell, by_echo * load(gated, cell))
    store(hidden, count, zeros(hidden))
    for pattern in range(graph.pattern_starts[1]):
        delta, state = sum_of_members(graph, pattern, deltas), graph.states[pattern]
        add_to(gradients.states, state, delta * sum_of_members(graph, pattern, gated))
        add_to_members(graph, pattern, delta * load(net.weights.states, state), hidden)
    add_outer_products(kept[compiled.INPUTS], hidden, count, gradients.matrices[layer, places.GATE])
    add_product(hidden, transposed[places.GATE], count, deltas)


@no_alloc_kernel
def _share_of_maximum(row: Row, most: Row, left: Row) -> tuple[Row, Row]:
    """A maximum's gradient goes to the first row that has it. Returns that, and what is left."""
    still_left = left * exceeds(most, row)
    return left - still_left, still_left
