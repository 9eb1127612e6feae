"""What the benchmarks that train for long share: resumable runs, and the look of their plots."""

from pathlib import Path

from inarow import resume, train
from inarow.storage.run import Run, is_run

FOLDER = Path("runs/benchmarks")


def finished_run(name, preset, overrides=()):
    """Train, or go on with what an earlier call left."""
    path = FOLDER / name
    resume(path) if is_run(path) else train(preset, overrides, out=path)
    return Run(path)


def style(axes, across, up):
    axes.set(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
