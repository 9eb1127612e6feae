"""The report's figures, at the size and in the formats that a paper needs."""

import io
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from inarow.evaluation.ratings.standings import Comparison, Group, Standing
from inarow.evaluation.report.curve_plots import curves_plot, matches_plot
from inarow.evaluation.report.style import WIDTH, config_style, short

#: For each format, the metadata to drop so that the same numbers give the same file.
_FORMATS = {"svg": "Date", "pdf": "CreationDate"}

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
            "elo-by-config": _files(_config_elo_plot(comparison)) if comparison.groups else {},
            "curves": _files(curves_plot(comparison)),
            "matches": _files(matches_plot(comparison)),
        }


def _files(figure: Figure | None) -> dict[str, bytes]:
    if not figure:
        return {}
    files = {}
    for suffix, dated in _FORMATS.items():
        figure.savefig(file := io.BytesIO(), format=suffix, metadata={dated: None})
        files[suffix] = file.getvalue()
        figure.set_layout_engine("none")  # laying out is slow, and once is enough
    return files


def _elo_plot(comparison: Comparison) -> Figure:
    players = _by_rating(comparison)
    figure, axes = _rating_rows([player.name for player in players])
    for row, player in enumerate(players):
        colour = config_style(comparison, player.config)["color"]
        if player.elo_interval:
            axes.plot(player.elo_interval, [row, row], color=colour, linewidth=1.2)
        face = colour if player.audit.proven else "white"
        axes.plot(player.elo, row, "o", color=colour, markerfacecolor=face, markersize=5)
    return figure


def _config_elo_plot(comparison: Comparison) -> Figure:
    """Each config over its seeds, among the players that are not runs."""
    others = [player for player in comparison.players if player.config is None]
    rated: list[Group | Standing] = [*comparison.groups, *others]
    rated.sort(key=lambda one: -round(one.elo, 3))
    figure, axes = _rating_rows(
        [one.config if isinstance(one, Group) else one.name for one in rated]
    )
    for row, one in enumerate(rated):
        style = config_style(comparison, one.config)
        axes.plot(one.elo, row, markersize=6, markerfacecolor="white", zorder=3, **style)
        if isinstance(one, Group):
            axes.plot(one.elo_by_seed, [row] * one.seeds, "|", ms=8, zorder=4, color=style["color"])
            if one.elo_interval:
                axes.plot(one.elo_interval, [row, row], color=style["color"], linewidth=1.2)
    return figure


def _rating_rows(names: list[str]) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(WIDTH, 0.6 + 0.18 * len(names)))
    axes = figure.subplots()
    axes.set_yticks(range(len(names)), list(map(short, names)))
    axes.set(xlabel="Elo (random = 0)", ylim=(len(names) - 0.4, -0.6))
    axes.tick_params(axis="y", length=0)
    axes.grid()
    return figure, axes


def _round_robin_plot(comparison: Comparison) -> Figure:
    names = [player.name for player in _by_rating(comparison)]
    place = {name: index for index, name in enumerate(names)}
    as_x = np.full((len(names), len(names)), np.nan)
    for games in comparison.pairings:
        points = games.win + games.tie / 2
        as_x[place[games.x], place[games.o]] = points / len(comparison.openings)
    scores = (as_x + 1 - as_x.T) / 2

    figure = Figure(figsize=(WIDTH, min(6, 1 + 0.3 * len(names))))
    axes, size = figure.subplots(), min(8.5, 300 / len(names), 5 + 50 / len(names))
    colours = ListedColormap(matplotlib.colormaps["RdBu"](np.linspace(0.08, 0.92, 255)))
    mesh = axes.pcolormesh(scores, cmap=colours, vmin=0, vmax=1, edgecolor="white", linewidth=0.3)
    key = figure.colorbar(
        mesh, format=PercentFormatter(1), aspect=30, pad=0.02, label="Row's points"
    )
    key.outline.set_visible(False)
    if len(names) <= 32:
        for row, column in np.argwhere(~np.isnan(scores)):
            score = scores[row, column]
            colour = "white" if abs(score - 0.5) > 0.33 else "black"
            style: Any = {"size": min(8.5, 140 / len(names)), "color": colour, "in_layout": False}
            axes.text(
                column + 0.5, row + 0.5, f"{100 * score:.0f}", ha="center", va="center", **style
            )
    centres, ranks = np.arange(len(names)) + 0.5, [str(rank + 1) for rank in range(len(names))]
    axes.set_yticks(centres, [f"{short(n)} ({r})" for n, r in zip(names, ranks, strict=True)])
    axes.set_xticks(centres, ranks, rotation=90 * (len(names) > 32))
    axes.tick_params(length=0, labelsize=size, labeltop=True, labelbottom=False)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    return figure


def _by_rating(comparison: Comparison) -> list[Standing]:
    return sorted(comparison.players, key=lambda player: -round(player.elo, 3))
