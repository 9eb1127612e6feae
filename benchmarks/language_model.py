"""Audits the language model of `examples/language_model.py`.

python -m benchmarks.language_model      (about 5 minutes, and a download of 300 MB)
"""

import inarow
from benchmarks.common import pin_to_one_core, record
from inarow.evaluation.wording import interval, percent

CALLS = 600


def row(game):
    found = inarow.audit("text:examples.language_model:reply", game, max_calls=CALLS, sample=2000)
    report = found.accuracy_report
    accuracy = f"{percent(found.accuracy)} ({interval(report.interval)})"
    shares = report.baselines["random"].overall, report.illegal_rate
    verdicts = (seat.verdict for seat in found.seats.values())
    return (
        f"`{game}`",
        report.positions,
        accuracy,
        *map(percent, shares),
        *verdicts,
        found.calls.made,
    )


if __name__ == "__main__":
    pin_to_one_core()
    header = "game", "positions", "accuracy (95%)", "`random`'s", "illegal", "as x", "as o", "calls"
    record(
        "language-model", "language_model", header, map(row, ["3x3", "connect4"]), "transformers"
    )
