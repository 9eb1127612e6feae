"""The presets `dqn`, `ppo` and `alphazero` beside `auto`, after five minutes of one core each.

python -m benchmarks.baselines      (about 70 minutes on two cores; it goes on where it stopped)
"""

import multiprocessing
import warnings
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import inarow
from benchmarks.common import record
from benchmarks.connect_four import GAME
from benchmarks.connect_four_network import POSITIONS
from benchmarks.runs import accuracies, by_seed, finished_run, labels
from inarow.evaluation.judges.choice import judge_of
from inarow.threads import usable_cores

GAMES, PRESETS, SEEDS = ("connect4", "9x9k5"), ("dqn", "ppo", "alphazero", "auto"), range(3)
#: Its steps take about five minutes, as the other presets' own do.
AUTO = {"connect4": ["steps=195000"], "9x9k5": ["steps=510000", "learner.min_marks=1"]}
UNMEASURED = ["eval.audit_positions=0", "eval.stop_when_proven=false", "eval.early=false"]
PAIRS, SEARCHED_PAIRS, SEARCH = 200, 100, "search:32"
#: For the others, a search would be knowledge that they trained without.
SEARCHERS = "alphazero", "auto"


def trained(game, preset, seed):
    warnings.simplefilter("ignore", inarow.Notice)
    overrides = [f"game={game}", f"seed={seed}", "threads=1", "eval.every=1e9", *UNMEASURED]
    if preset == "auto":
        overrides += AUTO[game]
    return finished_run(f"baselines/{game}-{preset}-{seed}", preset, overrides)


def scores(runs, against, pairs=PAIRS, prefix=""):
    options = {"against": against, "games": pairs, "opening_moves": 4}
    matches = (inarow.evaluate(f"{prefix}{run.last}", **options)[0] for run in runs)
    return " / ".join(f"{100 * match.overall.score:.1f}" for match in matches)


def row(game, preset, runs):
    searches = preset in SEARCHERS
    return (
        f"`{game}`",
        f"`{preset}`",
        *labels(runs[0].last),
        f"{runs[0].metrics()[-1]['step'] / 1e6:.2f}M",
        by_seed(runs, "seconds", "{:.0f}".format),
        scores(runs, "minimax:easy"),
        scores(runs, "minimax:medium"),
        scores(runs, "minimax:medium", SEARCHED_PAIRS, f"{SEARCH}:") if searches else "",
        accuracies(runs, judge_of(GAME, positions=POSITIONS)) if game == "connect4" else "",
    )


def main():
    trials = [*product(GAMES, PRESETS, SEEDS)]
    with ProcessPoolExecutor(usable_cores(), multiprocessing.get_context("spawn")) as workers:
        runs = dict(zip(trials, workers.map(trained, *zip(*trials, strict=True)), strict=True))
    header = ["game", "preset", "knowledge", "help", "steps", "training, s"]
    header += ["against `minimax:easy`, %", "`minimax:medium`", f"the same with `{SEARCH}`"]
    rows = (
        row(game, preset, [runs[game, preset, seed] for seed in SEEDS])
        for game, preset in product(GAMES, PRESETS)
    )
    record("baselines", "baselines", [*header, "accuracy, %"], rows)


if __name__ == "__main__":
    main()
