"""What the benchmarks that train for long share: resumable runs, and the look of their plots."""

from pathlib import Path

import inarow
from inarow.evaluation.wording import listed
from inarow.storage.run import Run, is_run

#: By version, so that no run of an earlier release is recorded as one of this.
FOLDER = Path("runs/benchmarks", inarow.__version__)
IMAGES = Path(__file__).parents[1] / "docs/images"


def finished_run(name, preset, overrides=()):
    """Train, or go on with what an earlier call left."""
    path = FOLDER / name
    if is_run(path):
        inarow.resume(path)
    else:
        inarow.train(preset, overrides, out=path)
    return Run(path)


def labels(player):
    """The cells for `knowledge` and `help`."""
    told = inarow.info(player)
    return [listed(told[kind]) for kind in ("knowledge", "help")]


def minutes(run):
    """The cells for the minutes in all, and of that training."""
    end = run.metrics()[-1]
    return [f"{end[clock] / 60:.0f}" for clock in ("time/total_seconds", "seconds")]


def by_seed(runs, metric, written="{:,}".format):
    return " / ".join(written(run.metrics()[-1][metric]) for run in runs)


def accuracies(runs, judge, prefix=""):
    """As `inarow audit` measures it. A short run leaves it out, so it is not in the times."""
    players = (inarow.load_player(f"{prefix}{run.last}") for run in runs)
    return " / ".join(f"{100 * judge.accuracy(player).player.overall:.1f}" for player in players)


def style(axes, across, up):
    axes.set(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
