"""The preset `prove` on one core: its time to a proof, and the course of its passes.

python -m benchmarks.prove            (about two hours)

Runs are kept under runs/benchmarks, so a second call goes on where the first was stopped.
"""

import warnings

from benchmarks.auto import claim_of, short
from benchmarks.common import pin_to_one_core, record
from benchmarks.runs import finished_run, minutes
from inarow.errors import Notice

#: With the seeds of each.
GAMES = {"5x6+gravity": [0], "6x6+gravity": [0], "connect4": [0]}


def row(game, seed):
    run = finished_run(f"prove-{game}-seed{seed}", "prove", [f"game={game}", f"seed={seed}"])
    end, passes = run.metrics()[-1], [row for row in run.metrics() if "tree/mistakes" in row]
    return (
        f"`{game}`",
        seed,
        claim_of(run) if end.get("audit/proven") else "not proven",
        *minutes(run),
        short(passes[-1]["tree/positions"]),
        ", ".join(str(row["tree/mistakes"]) for row in passes),
    )


if __name__ == "__main__":
    pin_to_one_core()
    warnings.simplefilter("ignore", Notice)
    header = "game", "seed", "proven", "in all, min", "of that training", "tree", "mistakes by pass"
    record("prove", "prove", header, (row(game, seed) for game in GAMES for seed in GAMES[game]))
