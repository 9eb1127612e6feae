"""A picture of a game's patterns."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from inarow.agents.rule_finding.found_rules import examples_of

_COLOURS = ListedColormap(["white", "#e4e4e4", "#0072b2"])  # between grids, a cell, a pattern's


def patterns_plot(shape: tuple[int, int], patterns: Sequence[Sequence[int]]) -> Figure:
    """A small grid for one pattern of each shape."""
    rows, columns = shape
    title = f"Patterns found: {len(patterns)}"
    shown = [pattern for pattern, _ in examples_of(patterns, columns)]
    if len(shown) < len(patterns):
        title, patterns = f"{title}. Here is one of each of {len(shown)} shapes.", shown
    across = max(1, math.ceil(math.sqrt(2 * len(patterns) * (rows + 1) / (columns + 1))))
    down = max(1, math.ceil(len(patterns) / across))
    mosaic = np.zeros((down, rows + 1, across, columns + 1))
    for number, pattern in enumerate(patterns):
        grid = 1 + np.isin(np.arange(rows * columns), pattern).reshape(shape)
        mosaic[number // across, :rows, number % across, :columns] = grid
    cells = mosaic.reshape(down * (rows + 1), -1)[:-1, :-1]
    figure = Figure((8, 0.5 + min(8, 8 * len(cells) / cells.shape[1])), 90, layout="constrained")
    axes = figure.subplots()
    axes.pcolormesh(cells[::-1], cmap=_COLOURS, vmin=0, vmax=2, edgecolor="white", linewidth=0.3)
    axes.set(aspect="equal", title=title)
    axes.set_axis_off()
    return figure
