"""The same sweep with one worker and with two. It needs two idle cores for about 2.5 minutes.

The time is that of the whole call, with starting the workers but without the report.
"""

import os
import tempfile
import time

import inarow
from benchmarks.common import record

CONFIG, SEEDS, STEPS = "3x3", 4, 1_500_000


def timed_sweep(workers: int, seeds: int, steps: int) -> tuple[float, float]:
    """Seconds on the clock, and of the workers' processor time."""
    with tempfile.TemporaryDirectory() as out:
        before, start = os.times(), time.perf_counter()
        grid = [f"steps={steps}", "eval.every=100000", "eval.early=false"]
        result = inarow.sweep(CONFIG, grid, seeds=seeds, out=out, workers=workers, report=False)
        seconds, after = time.perf_counter() - start, os.times()
    if result.failed:
        raise RuntimeError(result.failed[0].error)
    used = (times.children_user + times.children_system for times in (after, before))
    return seconds, next(used) - next(used)


def main() -> None:
    timed_sweep(1, seeds=1, steps=10_000)  # fills the compile cache
    timings = {workers: timed_sweep(workers, SEEDS, STEPS) for workers in (1, 2)}
    record(
        "sweeps",
        "sweeps",
        ["workers", "seconds", "processor seconds", "speed-up"],
        (
            [workers, f"{seconds:.1f}", f"{used:.1f}", f"{timings[1][0] / seconds:.2f}x"]
            for workers, (seconds, used) in timings.items()
        ),
    )


if __name__ == "__main__":
    main()
