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
_MEAN: Any = {"linewidth": 1.1, "markersize": 3.2, "markeredgewidth": 0.7, "fillstyle": "none"}
_SEED: Any = {"linewidth": 0.4, "marker": ".", "markersize": 3, "markeredgewidth": 0, "alpha": 0.5}
_LEGEND_LETTERS = 100


def curves_plot(comparison: Comparison) -> Figure | None:
    metrics = [m for m in METRICS if _shows_a_course(c for c in comparison.curves if c.metric == m)]
    if not metrics:
        return None
    figure = _figure_with_legend(comparison, 1.75 * len(metrics))
    grid = figure.subplots(len(metrics), len(CLOCKS), sharex="col", sharey="row", squeeze=False)
    panels = {
        grid[row, column]: [c for c in comparison.curves if (c.metric, c.clock) == (metric, clock)]
        for row, metric in enumerate(metrics)
        for column, clock in enumerate(CLOCKS)
    }
    for axes, curves in panels.items():
        _draw(axes, curves, comparison)
    for axes, metric in zip(grid[:, 0], metrics, strict=True):
        _scale_metric(axes, metric)
    for column, clock in zip(grid.T, CLOCKS, strict=True):
        _scale_clock(column[-1], clock, column)
    figure.align_ylabels()
    return figure


def matches_plot(comparison: Comparison) -> Figure | None:
    """A row for each opponent and seat, and a column for each result."""
    panels = [panel for panel in comparison.match_curves if _shows_a_course(panel.curves)]
    if not panels:
        return None
    results = list(RESULT_NAMES.values())
    rows = list(dict.fromkeys((one.opponent, one.opening_moves, one.seat) for one in panels))
    levels = any(panel.level is not None for panel in panels)
    figure = _figure_with_legend(comparison, 0.3 + 1.3 * len(rows), levels)
    grid = figure.subplots(len(rows), len(results), sharex=True, sharey=True, squeeze=False)
    for panel in panels:
        row = rows.index((panel.opponent, panel.opening_moves, panel.seat))
        axes = grid[row, results.index(panel.result)]
        _draw(axes, panel.curves, comparison)
        if panel.level is not None:
            axes.axhline(panel.level, zorder=2.5, **_LEVEL)
    for axes, (opponent, opening_moves, seat) in zip(grid[:, 0], rows, strict=True):
        opened = f"\n{wording.counted(opening_moves, 'random move')} in" * bool(opening_moves)
        axes.set_ylabel(f"As {seat} against\n{short(opponent, 20)}{opened}", size=8)
    for top, bottom, title in zip(grid[0], grid[-1], ("Wins", "Ties", "Losses"), strict=True):
        top.set_title(title, size=9)
        _scale_clock(bottom, "step", grid.ravel(), narrow=True)
    grid[0, 0].set(ylim=(-0.06, 1.06), yticks=[0, 0.5, 1], yticklabels=["0%", "50%", "100%"])
    return figure


def _figure_with_legend(comparison: Comparison, height: float, levels: bool = False) -> Figure:
    keys = {
        # The space keeps a name that begins with "_" from being hidden.
        f" {short(group.config)}": Line2D([], [], **_MEAN, **config_style(comparison, group.config))
        for group in comparison.groups
    }
    keys |= {" the opponent against itself": Line2D([], [], **_LEVEL)} if levels else {}
    one_row = sum(6 + len(key) for key in keys) <= _LEGEND_LETTERS
    columns = len(keys) if one_row else max(1, _LEGEND_LETTERS // (6 + max(map(len, keys))))
    figure = Figure(figsize=(WIDTH, 0.4 + height + 0.2 * len(keys) / columns))
    figure.legend(keys.values(), keys, loc="outside upper center", ncols=columns, frameon=False)
    return figure


def _draw(axes: Axes, curves: list[Curve], comparison: Comparison) -> None:
    """The marks are open, so that a curve which another covers still shows."""
    for curve in curves:
        style = config_style(comparison, curve.config)
        for seed in curve.by_seed:
            axes.plot(*_broken(seed, seed.at, seed.mean), color=style["color"], **_SEED)
        axes.plot(*_broken(curve, curve.at, curve.mean), zorder=3, **_MEAN, **style)
        if curve.low and curve.high:
            band = _broken(curve, curve.at, curve.low, curve.high)
            axes.fill_between(*band, color=style["color"], alpha=0.14, linewidth=0)
    axes.grid(True)


def _broken(curve: Curve, *columns: list[float]) -> Any:
    """Matplotlib ends a line at NaN."""
    return np.insert(np.array(columns), np.array(curve.gaps, int), np.nan, axis=1)


def _shows_a_course(curves: Iterable[Curve]) -> bool:
    return any(len(one.at) > 1 for curve in curves for one in (curve, *curve.by_seed))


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
