"""The preset `auto` on one core: time to a proof on each game, and accuracy.

python -m benchmarks.auto                          (everything: about 20 minutes)
python -m benchmarks.auto proofs --games 6x6 5x5 --seeds 0

Runs are kept under runs/benchmarks, so a second call goes on where the first was stopped.
"""

import argparse
import json
import tempfile
import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np

import inarow
from benchmarks.common import pin_to_one_core, record
from benchmarks.runs import accuracies, by_seed, finished_run
from inarow.errors import Notice
from inarow.evaluation.judges.choice import judge_of
from inarow.game.text.loading import dump_game

GAMES = [
    *("3x3", "3x3+misere", "4x4", "4x4+squares", "4x4+misere", "4x5-scrambled", "5x5"),
    *("5x5+squares", "6x5", "6x6", "4x5+gravity", "4x6+gravity", "5x5+gravity"),
]
HEADLINE_GAMES = ["3x3", "4x4", "5x5", "6x6", "4x6+gravity"]
ABLATED_GAMES = ["6x6", "4x5+gravity"]
SEEDS = [3, 4, 5]
EARLY = ["steps=10000", "eval.audit_positions=0", "eval.stop_when_proven=false"]
LARGE = ["steps=100000"]
PROOF_HEADER = ["game", "proven", "in all, s", "of that training, s", "tree", "accuracy, %"]

judge_for = cache(judge_of)


@dataclass(frozen=True)
class Benchmark:
    games: list[str] | None
    seeds: list[int]

    def record(self, name, part, header, rows):
        is_default = not self.games and self.seeds == SEEDS
        record(f"auto-{name}" if is_default else None, f"auto {part}", header, rows)

    def runs(self, game, recipe="auto", overrides=()):
        return [run(game, seed, recipe, overrides) for seed in self.seeds]

    def proofs(self):
        rows = (proof_row(game, self.runs(game)) for game in self.games or GAMES)
        self.record("proofs", "proofs", PROOF_HEADER, rows)
        if not self.games:
            rows = (proof_row(game, self.runs(game))[:3] for game in HEADLINE_GAMES)
            self.record("headline", "proofs", ["game", "proven", "seconds to the proof"], rows)

    def samples(self):
        """What the solved positions of random games cost, and what they buy."""
        runs = {g: self.runs(g, "no-samples", ["learner.samples=0"]) for g in ABLATED_GAMES}
        self.record("samples", "samples", PROOF_HEADER, (proof_row(*one) for one in runs.items()))

    def warm_start(self):
        """6x6 from the weights of a 5x5 run."""
        init = [f"init={run('5x5', self.seeds[0]).last}"]
        row = proof_row("6x6", self.runs("6x6", "warm", init))
        self.record("warm-start", "warm_start", PROOF_HEADER, [row])

    def planning(self):
        """Accuracy of the solver on the rules found early on, and of the network with a search."""
        rows = (row for game in ("5x5", "6x6") for row in self._planning_rows(game))
        self.record("planning", "planning", ["game", "player", "games", "accuracy, %"], rows)

    def _planning_rows(self, game):
        judge = judge_of(inarow.load_game(game), sample=1000)
        early, proven = self.runs(game, "early", EARLY), self.runs(game)
        for prefix, runs in ("plan:", early), ("", proven), ("search:200:", proven):
            yield (
                f"`{game}`",
                f"`{prefix}RUN`",
                by_seed(runs, "games"),
                accuracies(runs, judge, prefix),
            )

    def large(self):
        """The bare network on 8x8k5, against plain tree search, from openings of two moves."""
        trained = run("8x8k5", self.seeds[0], "short", LARGE)
        took = seconds(trained.metrics()[-1]["seconds"])
        matches = inarow.evaluate(trained.last, against="mcts:1000", games=100, opening_moves=2)
        rows = (
            [took, m.seat, *(f"{r:.0%}" for r in (m.win, m.tie, m.loss)), m.distinct_games]
            for m in matches
        )
        header = ["training, s", "seat", "win", "tie", "loss", "distinct games"]
        self.record("large", "large", header, rows)


def run(game, seed, recipe="auto", overrides=()):
    changes = [f"game={game_text(game)}", f"seed={seed}", *overrides]
    return finished_run(f"{recipe}-{game}-seed{seed}", "auto", changes)


def game_text(name):
    """`4x5-scrambled` is 4x5 with its cells shuffled, so that no pattern is a line."""
    text, _, scrambled = name.partition("-")
    if not scrambled:
        return text
    game = inarow.load_game(text)
    cells = np.random.default_rng(0).permutation(game.cells)
    shuffled = inarow.Game(*game.shape, [cells[list(pattern)] for pattern in game.patterns])
    return json.dumps(dump_game(shuffled))


def proof_row(game, runs):
    times = total_seconds(runs), by_seed(runs, "seconds", seconds)
    judge = judge_for(inarow.load_game(runs[0].config["game"]))
    tree = by_seed(runs, "tree/positions", short)
    return f"`{game}`", claim_of(runs[0]), *times, tree, accuracies(runs, judge)


def claim_of(run):
    """A run audits only the seats that are not lost anyway."""
    seats = [seat for seat in "xo" if f"audit/{seat}/proven" in run.metrics()[-1]]
    return "never loses" if len(seats) == 2 else f"always wins as {seats[0]}"


def total_seconds(runs):
    """To the end of the evaluation that holds the proof."""
    ends = (run.metrics()[-1] for run in runs)
    return " / ".join(
        seconds(end["time/total_seconds"]) if end.get("audit/proven") else "none" for end in ends
    )


def short(count):
    return f"{count / 1e6:.1f}M" if count >= 1e6 else f"{count / 1e3:.{int(count < 1e4)}f}k"


def seconds(amount):
    return f"{amount:.{1 if amount < 10 else 0}f}"


def main():
    parts = ["proofs", "samples", "warm_start", "planning", "large"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--games", nargs="+")
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"{unknown.pop()} is not one of {', '.join(parts)}")
    pin_to_one_core()
    warnings.simplefilter("ignore", Notice)
    with tempfile.TemporaryDirectory() as folder:  # compiles what evaluation needs
        inarow.train("auto", ["game=3x4k3+gravity"], out=folder)
    benchmark = Benchmark(arguments.games, arguments.seeds)
    for part in arguments.parts:
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
