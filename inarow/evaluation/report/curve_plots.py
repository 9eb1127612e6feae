"""The figures of what runs logged as they learned."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, NullFormatter

from inarow.evaluation import wording
from inarow.evaluation.ratings.curves import CLOCKS, METRICS, Curve
from inarow.evaluation.ratings.standings import Comparison
from inarow.evaluation.report.style import WIDTH, config_style, short
from inarow.game.arrays import RESULT_NAMES

_LABELS = {
    "accuracy": "Accuracy",
    "failures": "End positions short\nof the game's value",
    "loss_rate_against_random": "Games lost\nto random",
    "step": "Steps (moves by both sides)",
    "seconds": "Training seconds",
}
_LEVEL: Any = {"color": "black", "linestyle": (0, (4, 3)), "linewidth": 0.8}
_LEGEND_LETTERS = 100
_MARKS_IN_A_PANEL = 16


def curves_plot(comparison: Comparison) -> Figure:
    metrics = [name for name in METRICS if any(c.metric == name for c in comparison.curves)]
    figure = _figure_with_legend(comparison, 1.75 * len(metrics))
    grid = figure.subplots(len(metrics), len(CLOCKS), sharex="col", sharey="row", squeeze=False)
    panels = {
        grid[row, column]: [c for c in comparison.curves if (c.metric, c.clock) == (metric, clock)]
        for row, metric in enumerate(metrics)
        for column, clock in enumerate(CLOCKS)
    }
    for axes, curves in panels.items():
        _draw_lines(axes, curves, comparison)
    for axes, metric in zip(grid[:, 0], metrics, strict=True):
        _scale_metric(axes, metric)
    for column, clock in zip(grid.T, CLOCKS, strict=True):
        _scale_clock(column[-1], clock, column)
    for axes, curves in panels.items():
        _draw_marks(axes, curves, comparison)
    figure.align_ylabels()
    return figure


def matches_plot(comparison: Comparison) -> Figure:
    """A row for each opponent and seat, and a column for each result."""
    panels, results = comparison.match_curves, list(RESULT_NAMES.values())
    rows = list(dict.fromkeys((one.opponent, one.opening_moves, one.seat) for one in panels))
    levels = any(panel.level is not None for panel in panels)
    figure = _figure_with_legend(comparison, 0.3 + 1.3 * len(rows), levels)
    grid = figure.subplots(len(rows), len(results), sharex=True, sharey=True, squeeze=False)
    places = [
        grid[rows.index((one.opponent, one.opening_moves, one.seat)), results.index(one.result)]
        for one in panels
    ]
    for axes, panel in zip(places, panels, strict=True):
        _draw_lines(axes, panel.curves, comparison)
        if panel.level is not None:
            axes.axhline(panel.level, zorder=2.5, **_LEVEL)
    for axes, (opponent, opening_moves, seat) in zip(grid[:, 0], rows, strict=True):
        opened = f"\n{wording.counted(opening_moves, 'random move')} in" * bool(opening_moves)
        axes.set_ylabel(f"As {seat} against\n{short(opponent, 20)}{opened}", size=8)
    for top, bottom, title in zip(grid[0], grid[-1], ("Wins", "Ties", "Losses"), strict=True):
        top.set_title(title, size=9)
        _scale_clock(bottom, "step", grid.ravel(), narrow=True)
    grid[0, 0].set(ylim=(-0.06, 1.06), yticks=[0, 0.5, 1], yticklabels=["0%", "50%", "100%"])
    for axes, panel in zip(places, panels, strict=True):
        _draw_marks(axes, panel.curves, comparison)
    return figure


def _figure_with_legend(comparison: Comparison, height: float, levels: bool = False) -> Figure:
    keys = {
        # The space keeps a name that begins with "_" from being hidden.
        f" {short(group.config)}": Line2D([], [], ms=4, **config_style(comparison, group.config))
        for group in comparison.groups
    }
    keys |= {" the opponent against itself": Line2D([], [], **_LEVEL)} if levels else {}
    one_row = sum(6 + len(key) for key in keys) <= _LEGEND_LETTERS
    columns = len(keys) if one_row else max(1, _LEGEND_LETTERS // (6 + max(map(len, keys))))
    figure = Figure(figsize=(WIDTH, 0.4 + height + 0.2 * len(keys) / columns))
    figure.legend(keys.values(), keys, loc="outside upper center", ncols=columns, frameon=False)
    return figure


def _draw_lines(axes: Axes, curves: list[Curve], comparison: Comparison) -> None:
    for curve in curves:
        colour = config_style(comparison, curve.config)["color"]
        axes.plot(curve.at, curve.mean, linewidth=1.2, color=colour)
        if curve.low and curve.high:
            axes.fill_between(curve.at, curve.low, curve.high, color=colour, alpha=0.16, lw=0)
    axes.grid(True)


def _draw_marks(axes: Axes, curves: list[Curve], comparison: Comparison) -> None:
    """The curves take turns with their marks, so that one which another covers still shows."""
    turns = max(2, _MARKS_IN_A_PANEL // max(1, len(curves))) * len(curves)
    scale = axes.transScale  # lines are straight on the page, whatever the axes' scales
    lines = [scale.transform(np.column_stack([curve.at, curve.mean])) for curve in curves]
    for turn, (curve, line) in enumerate(zip(curves, lines, strict=True)):
        ends = min(one[0, 0] for one in lines), max(one[-1, 0] for one in lines)
        places = np.linspace(*ends, turns)[turn :: len(curves)]
        places = places[(line[0, 0] <= places) & (places <= line[-1, 0])]
        places = places if len(places) else line[-1:, 0]
        marks = scale.inverted().transform(np.column_stack([places, np.interp(places, *line.T)]))
        axes.plot(
            *marks.T, linestyle="", ms=3.6, zorder=3, **config_style(comparison, curve.config)
        )


def _scale_metric(axes: Axes, metric: str) -> None:
    axes.set_ylabel(_LABELS[metric])
    if metric == "failures":
        axes.set_yscale("symlog", linthresh=1, linscale=0.5)
        axes.set_ylim(-0.2, max(10, 1.5 * axes.dataLim.ymax))
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    else:
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    if metric == "accuracy":
        axes.set_ylim(top=1 + 0.04 * (1 - axes.dataLim.ymin) + 1e-3)


def _scale_clock(axes: Axes, clock: str, sharing: Iterable[Axes], narrow: bool = False) -> None:
    axes.set_xlabel(_LABELS[clock])
    spans = np.array([other.dataLim.intervalx for other in sharing])
    low, high = spans[:, 0].min(), spans[:, 1].max()
    if high > 10 * low > 0:
        axes.set_xscale("log")
        between = [] if high > 200 * low else [3] if narrow else [2, 5]
        axes.xaxis.set_major_locator(LogLocator(subs=[1, *between]))
        axes.xaxis.set_minor_formatter(NullFormatter())
    plain = FuncFormatter(lambda value, _: f"{value:g}")
    axes.xaxis.set_major_formatter(EngFormatter(sep="") if clock == "step" else plain)
