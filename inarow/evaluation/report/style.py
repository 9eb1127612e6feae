"""What the report's figures share."""

from typing import Any

from inarow.evaluation.ratings.standings import Comparison

WIDTH = 7.5  # inches
# Okabe and Ito's palette, which readers with any kind of colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^Dv<>Pp"
GREY = "#777777"


def config_style(comparison: Comparison, config: str | None) -> dict[str, Any]:
    """A colour and a marker. No two of the first 63 configs have both alike."""
    if config is None:
        return {"color": GREY, "marker": "o"}
    number = [group.config for group in comparison.groups].index(config)
    return {"color": _COLOURS[number % len(_COLOURS)], "marker": _MARKERS[number % len(_MARKERS)]}


def short(name: str, width: int = 40) -> str:
    """`name` on one line, without its middle if it is long: paths differ at both ends."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= width else f"{name[: width // 2]}…{name[-width // 2 + 1 :]}"
