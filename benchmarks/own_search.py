"""examples/own_search.py against the built-in `gumbel` of `auto`, after equal steps on 9x9k5.

python -m benchmarks.own_search      (about 12 minutes on two cores)
"""

import contextlib
from pathlib import Path

import inarow
from benchmarks.common import record
from benchmarks.runs import FOLDER, labels
from inarow.storage.run import Run

SEEDS, STEPS, GAMES, SEARCHED_GAMES = 3, 30_000, 300, 50
OWN = {"learner": "py:own_search:Searcher"}


def row(own, built_in):
    runs = Run(own.path), Run(built_in.path)
    scores = []
    for prefix, games in ("", GAMES), ("search:16:", SEARCHED_GAMES):
        player, opponent = (f"{prefix}{run.last}" for run in runs)
        match, _ = inarow.evaluate(player, against=opponent, games=games, opening_moves=4, **OWN)
        low, high = match.overall.interval
        scores.append(f"{match.overall.score:.1%} ({low:.1%} to {high:.1%})")
    assert labels(runs[0].last) == labels(runs[1].last)
    seconds = (f"{run.metrics()[-1]['seconds']:.0f}" for run in runs)
    return own.config["seed"], *labels(runs[0].last), *scores, *seconds


def main():
    out = FOLDER.resolve() / "own-search"
    with contextlib.chdir(Path(__file__).parents[1] / "examples"):
        grid = ["game=9x9k5", f"steps={STEPS}", "threads=1"]
        swept = inarow.sweep(["own_search.yaml", "auto"], grid, seeds=SEEDS, out=out, report=False)
        scores = f"its score in {2 * GAMES} games", f"with `search:16`, in {2 * SEARCHED_GAMES}"
        header = "seed", "knowledge", "help", *scores, "its training, s", "that of `auto`"
        record(
            "own-search", "own_search", header, map(row, swept.trials[:SEEDS], swept.trials[SEEDS:])
        )


if __name__ == "__main__":
    main()
