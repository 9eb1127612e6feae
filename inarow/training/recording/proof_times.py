"""When a run was proven, from its evaluations."""

from inarow.evaluation.metrics import Row
from inarow.evaluation.ratings.curves import COUNTERS, is_bound, proof_rows


def proof_times(history: list[Row]) -> Row:
    """When the run was first proven, and from when it has stayed so."""
    times: Row = {}
    for moment, row in zip(("first", "since"), proof_rows(history), strict=True):
        if row:
            times |= {f"proof/{moment}/{counter}": row[counter] for counter in COUNTERS}
            times[f"proof/{moment}/at_most"] = int(is_bound(history, row))
    return times
