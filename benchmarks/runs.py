"""What the benchmarks that train for long share: resumable runs, and the look of their plots."""

import math
import signal
import time
from contextlib import suppress
from pathlib import Path

import inarow
from inarow.evaluation.wording import listed
from inarow.storage.run import Run, is_run

#: By version, so that no run of an earlier release is recorded as one of this.
FOLDER = Path("runs/benchmarks", inarow.__version__)
IMAGES = Path(__file__).parents[1] / "docs/images"


def finished_run(name, preset, overrides=(), seconds=math.inf):
    """Train, or go on with what an earlier call left.

    It is given up with the first round that ends after `seconds`, and at once after twice that.
    """
    path, started = FOLDER / name, time.perf_counter()
    given_up = path / "given-up"

    def give_up(*_):
        given_up.touch()
        raise TimeoutError

    def check_time(_step, _steps, last_evaluation):
        if time.perf_counter() - started > seconds and not last_evaluation.get("audit/proven"):
            give_up()

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(2 * seconds if math.isfinite(seconds) else 0)
    with suppress(TimeoutError):
        if not is_run(path):
            inarow.train(preset, overrides, out=path, progress=check_time)
        elif not given_up.exists():
            inarow.resume(path, progress=check_time)
    signal.alarm(0)
    return Run(path)


def labels(player):
    """The cells for `knowledge` and `help`."""
    told = inarow.info(player)
    return [listed(told[kind]) for kind in ("knowledge", "help")]


def minutes(run):
    """The cells for the minutes in all, and of that training."""
    end = run.metrics()[-1]
    return [f"{end[clock] / 60:.0f}" for clock in ("time/total_seconds", "seconds")]


def style(axes, across, up):
    axes.set(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
