"""The pattern network's weights as the compiled passes take them, from arrays or from tensors."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inarow.agents.networks.patterns.graph import PATTERN_STATES
from inarow.kernels.vectors import Rows, rows_of

#: LLVM makes slow code of other vectors, and wider ones are far from fitting in the registers.
WIDTHS = 8, 16, 32, 64
#: Adam moves a weight little, and this one has far to go.
DISTANT_SCALE = 4
#: A sum over the board is divided by about as many cells as a middle game has nearby.
TYPICAL_CELLS = 100

#: Rows of `ends`, and of each layer's `vectors`.
BLANK, EMPTY, CELL_HEAD, GRID_HEAD = range(4)
SCALE, SHIFT, BOARD_BIAS = range(3)
#: Each layer's `matrices`.
GATE, BOARD, TOTAL, ITSELF, OUTPUT = range(5)
#: Places in `numbers`.
CELL_BIAS, GRID_BIAS, DISTANT = range(3)


class Weights(NamedTuple):
    """Or their gradients."""

    states: Rows
    ends: Rows
    vectors: Rows  # (layers, 3)
    matrices: Rows  # (layers, 5, inputs)
    numbers: NDArray[np.float32]


def packed(named: Mapping[str, Any], layers: int, stack: Callable[[list[Any]], Any]) -> list[Any]:
    """A `PatternNet`'s parameters in the order of `Weights`. `stack` is NumPy's or torch's."""
    vectors, matrices = [], []
    for layer in range(layers):
        norm, gate, board, total, itself, output = (
            f"body.{layer}.{part}."
            for part in ("norm", "gate", "board", "total", "itself", "output")
        )
        vectors.append(stack([named[norm + "weight"], named[norm + "bias"], named[board + "bias"]]))
        gate = gate if layer else board  # the first has none, and this stand-in is not read
        maps = [named[part + "weight"] for part in (gate, board, total, itself, output)]
        maps[TOTAL] = maps[TOTAL] / TYPICAL_CELLS
        matrices.append(stack(maps).mT)
    scale, heads = len(named["blank"]) ** -0.5, ("cell_head.", "grid_head.")
    ends = [named["blank"], named["empty"], *(named[head + "weight"][0] * scale for head in heads)]
    numbers = [
        *(named[head + "bias"][0] * scale for head in heads),
        DISTANT_SCALE * named["distant"],
    ]
    return [named["states"], *map(stack, (ends, vectors, matrices, numbers))]


def shapes_for(width: int, layers: int) -> list[tuple[int, ...]]:
    """Of what is `packed`."""
    return [
        (PATTERN_STATES, width),
        (4, width),
        (layers, 3, width),
        (layers, 5, width, width),
        (3,),
    ]


def as_weights(parts: Sequence[ArrayLike]) -> Weights:
    states, ends, vectors, matrices = map(rows_of, parts[:-1])
    return Weights(states, ends, vectors, matrices, np.asarray(parts[-1]).copy())
