"""The report's figures, at the size and in the formats that a paper needs."""

import io
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, NullFormatter

from inarow.evaluation.ratings.curves import CLOCKS, METRICS, Curve
from inarow.evaluation.ratings.standings import Comparison, Standing

#: For each format, the metadata to drop so that the same numbers give the same file.
FORMATS = {"svg": "Date", "pdf": "CreationDate"}

_WIDTH = 7.5  # inches
# Okabe and Ito's palette, which readers with any kind of colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", ":", "-.")
_GREY = "#777777"
_LABELS = {
    "accuracy": "Accuracy",
    "failures": "End positions short\nof the game's value",
    "loss_rate_against_random": "Games lost\nto random",
    "step": "Steps (moves by both sides)",
    "seconds": "Training seconds",
}
_STYLE: Any = {
    "font.size": 8.5,
    "text.parse_math": False,  # names come from users
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "grid.color": "#e8e8e8",
    "grid.linewidth": 0.6,
    "figure.constrained_layout.use": True,
    "pdf.fonttype": 42,
    "svg.hashsalt": "inarow",
}


def draw_plots(comparison: Comparison) -> dict[str, dict[str, bytes]]:
    """Each figure's file in each format; none for a figure that has nothing to show."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables show such names in full
        return {
            "elo": _files(_elo_plot(comparison)),
            "round-robin": _files(_round_robin_plot(comparison)),
            "curves": _files(_curves_plot(comparison)) if comparison.curves else {},
        }


def _files(figure: Figure) -> dict[str, bytes]:
    files = {}
    for suffix, dated in FORMATS.items():
        figure.savefig(file := io.BytesIO(), format=suffix, metadata={dated: None})
        files[suffix] = file.getvalue()
        figure.set_layout_engine("none")  # laying out is slow, and once is enough
    return files


def _elo_plot(comparison: Comparison) -> Figure:
    players = _by_rating(comparison)
    figure = Figure(figsize=(_WIDTH, 0.6 + 0.18 * len(players)))
    axes = figure.subplots()
    for row, player in enumerate(players):
        colour = _line_style(comparison, player.config)["color"]
        axes.plot(player.elo_interval, [row, row], color=colour, linewidth=1.2)
        face = colour if player.audit.proven else "white"
        axes.plot(player.elo, row, "o", color=colour, markerfacecolor=face, markersize=5)
    axes.set_yticks(range(len(players)), [_short(player.name) for player in players])
    axes.set(xlabel="Elo (random = 0)", ylim=(len(players) - 0.4, -0.6))
    axes.tick_params(axis="y", length=0)
    axes.grid()
    return figure


def _round_robin_plot(comparison: Comparison) -> Figure:
    names = [player.name for player in _by_rating(comparison)]
    place = {name: index for index, name in enumerate(names)}
    as_x = np.full((len(names), len(names)), np.nan)
    for games in comparison.pairings:
        points = games.win + games.tie / 2
        as_x[place[games.x], place[games.o]] = points / len(comparison.openings)
    scores = (as_x + 1 - as_x.T) / 2

    figure = Figure(figsize=(_WIDTH, min(6, 1 + 0.3 * len(names))))
    axes, size = figure.subplots(), min(8.5, 300 / len(names), 5 + 50 / len(names))
    axes.pcolormesh(scores, cmap="RdBu", vmin=-0.1, vmax=1.1, edgecolor="white", linewidth=0.3)
    if len(names) <= 32:
        for row, column in np.argwhere(~np.isnan(scores)):
            score = scores[row, column]
            colour = "white" if abs(score - 0.5) > 0.33 else "black"
            style: Any = {"size": min(8.5, 140 / len(names)), "color": colour, "in_layout": False}
            axes.text(
                column + 0.5, row + 0.5, f"{100 * score:.0f}", ha="center", va="center", **style
            )
    centres, ranks = np.arange(len(names)) + 0.5, [str(rank + 1) for rank in range(len(names))]
    axes.set_yticks(centres, [f"{_short(n)} ({r})" for n, r in zip(names, ranks, strict=True)])
    axes.set_xticks(centres, ranks, rotation=90 * (len(names) > 32))
    axes.tick_params(length=0, labelsize=size, labeltop=True, labelbottom=False)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    return figure


def _curves_plot(comparison: Comparison) -> Figure:
    metrics = [name for name in METRICS if any(c.metric == name for c in comparison.curves)]
    configs = list(dict.fromkeys(curve.config for curve in comparison.curves))
    columns = max(1, min(5, 95 // (6 + max(len(_short(config)) for config in configs))))
    figure = Figure(figsize=(_WIDTH, 0.4 + 1.75 * len(metrics) + 0.2 * len(configs) / columns))
    grid = figure.subplots(len(metrics), len(CLOCKS), sharex="col", sharey="row", squeeze=False)
    for curve in comparison.curves:
        axes = grid[metrics.index(curve.metric), CLOCKS.index(curve.clock)]
        _draw_curve(axes, curve, _line_style(comparison, curve.config))
    for axes, metric in zip(grid[:, 0], metrics, strict=True):
        _scale_metric(axes, metric)
    for axes, clock in zip(grid[-1], CLOCKS, strict=True):
        _scale_clock(axes, clock)
    figure.align_ylabels()
    handles = [Line2D([], [], **_line_style(comparison, config)) for config in configs]
    labels = [f" {_short(config)}" for config in configs]  # a leading "_" would hide one
    figure.legend(handles, labels, loc="outside upper center", ncols=columns, frameon=False)
    return figure


def _draw_curve(axes: Axes, curve: Curve, style: dict[str, Any]) -> None:
    marker = "o" if len(curve.at) == 1 else ""
    axes.plot(curve.at, curve.mean, linewidth=1.3, marker=marker, **style)
    if curve.low and curve.high:
        axes.fill_between(curve.at, curve.low, curve.high, color=style["color"], alpha=0.18, lw=0)
    axes.grid(True)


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


def _scale_clock(axes: Axes, clock: str) -> None:
    axes.set_xlabel(_LABELS[clock])
    low, high = axes.dataLim.intervalx
    if high > 10 * low > 0:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=[1] if high > 200 * low else [1, 2, 5]))
        axes.xaxis.set_minor_formatter(NullFormatter())
    plain = FuncFormatter(lambda value, _: f"{value:g}")
    axes.xaxis.set_major_formatter(EngFormatter(sep="") if clock == "step" else plain)


def _line_style(comparison: Comparison, config: str | None) -> dict[str, Any]:
    if config is None:
        return {"color": _GREY}
    number = [group.config for group in comparison.groups].index(config)
    dash, colour = divmod(number, len(_COLOURS))
    return {"color": _COLOURS[colour], "linestyle": _DASHES[dash % len(_DASHES)]}


def _by_rating(comparison: Comparison) -> list[Standing]:
    return sorted(comparison.players, key=lambda player: -round(player.elo, 3))


def _short(name: str, width: int = 40) -> str:
    """`name` on one line, without its middle if it is long: paths differ at both ends."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= width else f"{name[: width // 2]}…{name[-width // 2 + 1 :]}"
