"""What follows from a run's evaluations: its best one, and when it was proven."""

from statistics import fmean
from typing import Any, TypeAlias

from inarow.evaluation.ratings.curves import COUNTERS, is_bound, proof_rows
from inarow.game.arrays import SEATS

#: One line of `metrics.jsonl`.
Row: TypeAlias = dict[str, Any]


def proof_times(history: list[Row]) -> Row:
    """When the run was first proven, and from when it has stayed so."""
    times: Row = {}
    for moment, row in zip(("first", "since"), proof_rows(history), strict=True):
        if row:
            times |= {f"proof/{moment}/{counter}": row[counter] for counter in COUNTERS}
            times[f"proof/{moment}/at_most"] = int(is_bound(history, row))
    return times


def merit(row: Row) -> tuple[float, ...]:
    """Most seats proven, then the best accuracy, the best match results, and the latest.

    The ways to fail are no guide: there are more of them as a weak player learns to last longer.
    """
    return (
        sum(row.get(f"audit/{seat}/proven", 0) for seat in SEATS),
        row.get("accuracy/overall", 0),
        mean_rate(row, "win") - mean_rate(row, "loss"),
        row["step"],
    )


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
