"""The 4x4 preset with other opponents: which of them remove the last failing lines?

python -m benchmarks.opponents      (about 20 minutes; resumable)
"""

import math
import statistics
import warnings

from matplotlib.figure import Figure

from benchmarks.common import record
from benchmarks.runs import IMAGES, finished_run, labels, style
from inarow.errors import Notice

SEEDS = range(3)
MIXES = {
    "self-play alone": ["opponents={self: 1}"],
    "minimax alone": ["opponents={perfect: 1}"],
    "mixed": ["opponents={self: 1, perfect: 1}"],
    "with the exploiter": [],
}


def train_mix(mix):
    name = mix.replace(" ", "-")
    return [
        finished_run(f"4x4/{name}-{seed}", "4x4", [*MIXES[mix], f"seed={seed}", "eval.early=false"])
        for seed in SEEDS
    ]


def failures(metrics):
    """End positions short of the game's value, in both seats; NaN if they were not counted."""
    return sum(metrics.get(f"audit/{seat}/failures", math.nan) for seat in "xo")


def row(mix, runs):
    ends = [run.metrics()[-1] for run in runs]
    return (
        mix,
        *labels(runs[0].last),
        f"{sum(end['audit/proven'] for end in ends)} of {len(ends)}",
        " / ".join(f"{failures(end):,}" for end in ends),
        " / ".join(f"{end['accuracy/overall']:.1%}" for end in ends),
        f"{statistics.median(end['seconds'] for end in ends):.0f}",
    )


def draw(runs_by_mix):
    figure = Figure(figsize=(10, 2.8), layout="constrained")
    panels = figure.subplots(1, len(MIXES), sharey=True)
    for axes, (mix, runs) in zip(panels, runs_by_mix.items(), strict=True):
        for seed, run in zip(SEEDS, runs, strict=True):
            history = run.metrics()[1:]
            millions = [each["step"] / 1e6 for each in history]
            axes.plot(millions, [*map(failures, history)], ".-", label=f"seed {seed}")
        axes.set_yscale("symlog", linthresh=1, linscale=0.5)
        style(axes, "million steps", "ways to fail")
        axes.set_title(mix, size=11)
        axes.label_outer()
    panels[0].set_ylim(bottom=-0.2)
    panels[0].legend(frameon=False)
    figure.savefig(IMAGES / "opponents.png", dpi=100)


def main():
    warnings.simplefilter("ignore", Notice)
    runs_by_mix = {mix: train_mix(mix) for mix in MIXES}
    record(
        "opponents",
        "opponents",
        [
            "opponents",
            "knowledge",
            "help",
            "proven at the end",
            "ways to fail, by seed",
            "accuracy",
            "training, s",
        ],
        (row(mix, runs) for mix, runs in runs_by_mix.items()),
    )
    draw(runs_by_mix)


if __name__ == "__main__":
    main()
