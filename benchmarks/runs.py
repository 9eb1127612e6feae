"""What the benchmarks that train for long share: resumable runs, and the look of their plots."""

import math
from contextlib import suppress
from pathlib import Path

from inarow import resume, train
from inarow.storage.run import Run, is_run

FOLDER = Path("runs/benchmarks")


def finished_run(name, preset, overrides=(), seconds=math.inf):
    """Train, or go on with what an earlier call left, until an evaluation after so many seconds."""

    def check_time(_step, _steps, last_evaluation):
        if last_evaluation["seconds"] >= seconds:
            raise TimeoutError

    path = FOLDER / name
    with suppress(TimeoutError):
        if is_run(path):
            resume(path, progress=check_time)
        else:
            train(preset, overrides, out=path, progress=check_time)
    return Run(path)


def style(axes, across, up):
    axes.set(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
