"""Reads one evaluation of a run."""

from statistics import fmean
from typing import Any, TypeAlias

#: One line of `metrics.jsonl`.
Row: TypeAlias = dict[str, Any]
#: A checkpoint's rating against the earlier ones of its run.
ELO = "eval/elo"


def mean_rate(row: Row, result: str, opponent: str = "") -> float:
    """Over both seats, and over all opponents unless one is named."""
    start, end = f"eval/{opponent}{'/' * bool(opponent)}", f"/{result}_rate"
    rates = [rate for key, rate in row.items() if key.startswith(start) and key.endswith(end)]
    return fmean(rates or [0])


def matches_in(row: Row) -> list[tuple[str, str]]:
    """The opponent and the seat of each match."""
    played = (key for key in row if key.startswith("eval/") and key.endswith("/win_rate"))
    parts = (key.removeprefix("eval/").rsplit("/", 2) for key in played)
    return [(opponent, seat) for opponent, seat, _ in parts]
