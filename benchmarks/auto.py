"""The preset `auto` on one core: time to a proof on each game, and what its parts buy.

python -m benchmarks.auto                          (everything: several hours)
python -m benchmarks.auto proofs --games 6x6 5x5 --seeds 0
python -m benchmarks.auto --saved                  (trains no run; reports on the saved ones)

Runs are kept in runs/benchmarks, so a second call goes on where the first was stopped.
"""

import argparse
import json
import math
import statistics
import warnings
from dataclasses import dataclass

import numpy as np
import torch

import inarow
from benchmarks.common import print_hardware, print_table
from benchmarks.runs import FOLDER, finished_run
from inarow.errors import Notice
from inarow.evaluation.audit.auditor import Auditor
from inarow.game.loading import dump_game
from inarow.storage.config_loading import load_config
from inarow.storage.run import Run, is_run
from inarow.training.trainer import Trainer

#: The cheapest come first.
GAMES = [
    *("3x3", "3x3+misere", "4x4", "4x4+squares", "6x5", "6x6", "5x5+squares"),
    *("4x5-scrambled", "4x5+gravity", "4x4+misere", "4x6+gravity", "5x5+gravity", "5x5"),
]
RECIPES = {
    "auto": [],
    "no-lookahead": ["learner.lookahead=0"],
    "mlp": ["learner.lookahead=0", "learner.network=mlp", "learner.hidden=[192,192,192]"],
}
SELF_PLAY = ["opponents={self: 1}", "eval.audit_when=affordable"]
EARLY = ["steps=10000", "eval.audit_positions=0", "eval.stop_when_proven=false"]
LARGE = ["steps=100000", "learner.decay_power=1", "learner.mending=0"]
#: A run that has no proof is stopped at its first evaluation after this.
MOST_SECONDS = {"no-lookahead": 120, "mlp": 120}
SPEED_TURNS = 8
PROOF_HEADER = ["game", "seeds", "training, s", "games", "evaluation, s", "last evaluation, s"]


@dataclass(frozen=True)
class Benchmark:
    games: list[str]
    seeds: list[int]
    saved_only: bool

    def run(self, recipe, game, seed, overrides=()):
        """A finished run, or None if it has not been made and is not to be."""
        name = f"{recipe}-{game}-seed{seed}"
        if self.saved_only:
            return Run(FOLDER / name) if is_run(FOLDER / name) else None
        changes = [f"game={game_text(game)}", f"seed={seed}", *RECIPES.get(recipe, overrides)]
        return finished_run(name, "auto", changes, MOST_SECONDS.get(recipe, math.inf))

    def runs(self, recipe, game):
        return {seed: run for seed in self.seeds if (run := self.run(recipe, game, seed))}

    def proofs(self, recipe="auto"):
        print(f"Recipe: {recipe}\n")
        print_table(
            PROOF_HEADER,
            (proof_row(game, runs) for game in self.games if (runs := self.runs(recipe, game))),
        )

    def no_lookahead(self):
        self.proofs("no-lookahead")

    def mlp(self):
        self.proofs("mlp")

    def warm_start(self):
        """6x6 from the weights of a 5x5 run."""
        if parent := self.run("auto", "5x5", self.seeds[0]):
            init = [f"init={parent.last}", "learner.mending=0"]
            runs = {seed: self.run("warm", "6x6", seed, init) for seed in self.seeds}
            if runs := {seed: run for seed, run in runs.items() if run}:
                print_table(PROOF_HEADER, [proof_row("6x6 from 5x5", runs)])

    def planning(self):
        """Accuracy of the solver on the rules found early on, and of the network with a search."""
        rows = (row for game in ("5x5", "6x6") for row in self._planning_rows(game))
        print_table(["game", "seed", "player", "games", "accuracy", "positions"], rows)

    def _planning_rows(self, game):
        auditor = Auditor(inarow.load_game(game), sample=1000)
        for seed in self.seeds:
            early = self.run("early", game, seed, EARLY)
            proven = self.run("auto", game, seed)
            for prefix, run in ("plan:", early), ("", proven), ("search:200:", proven):
                if run:
                    report = auditor.accuracy(inarow.load_player(f"{prefix}{run.last}"))
                    games, share = run.metrics()[-1]["games"], report.player.overall
                    yield (
                        game,
                        seed,
                        f"`{prefix}RUN`",
                        f"{games:,}",
                        f"{share:.1%}",
                        report.positions,
                    )

    def speed(self):
        """Moves a second in self-play on 5x5. It needs two idle cores."""
        small = ["learner.hidden=[16,16,16]", "learner.lookahead=0", "parallel_games=256"]
        cases = {"`auto`": [], "3 rounds of 16, no look-ahead": [*small, "learner.batch_size=1024"]}
        speeds = {name: moves_per_second(changes) for name, changes in cases.items()}
        print_table(
            ["network", "one thread, moves/s", "two threads", "speed-up"],
            (
                [name, f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f}x"]
                for name, (one, two) in speeds.items()
            ),
        )

    def large(self):
        """The bare network on 8x8k5, against plain tree search, from openings of two moves."""
        if run := self.run("short", "8x8k5", self.seeds[0], LARGE):
            last = run.metrics()[-1]
            print(f"8x8k5 after {last['step']:,} steps, {last['seconds']:.0f} s\n")
            matches = inarow.evaluate(run.last, against="mcts:1000", games=100, opening_moves=2)
            print_table(
                ["seat", "win", "tie", "loss", "distinct games"],
                (
                    [m.seat, *(f"{r:.0%}" for r in (m.win, m.tie, m.loss)), m.distinct_games]
                    for m in matches
                ),
            )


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
    histories = [run.metrics() for run in runs.values()]
    ends = [history[-1] for history in histories]
    earlier = [sum(row["time/evaluation_seconds"] for row in rows[:-1]) for rows in histories]
    return (
        f"`{game}`",
        ", ".join(map(str, runs)),
        " / ".join(
            f"{'' if end.get('audit/proven') else 'none in '}{seconds(end['seconds'])}"
            for end in ends
        ),
        " / ".join(f"{end['games']:,}" for end in ends),
        seconds(statistics.median(earlier)),
        seconds(statistics.median(end["time/evaluation_seconds"] for end in ends)),
    )


def seconds(amount):
    return f"{amount:.{1 if amount < 10 else 0}f}"


def moves_per_second(overrides):
    """With one thread and with two, which take turns."""
    trainer = Trainer(load_config("auto", ["game=5x5", *SELF_PLAY, *overrides]))
    while trainer.games < 1000:  # compiles, and finds the rules
        trainer.train_round()
    moves, spent = np.zeros(2), np.zeros(2)
    for threads in (2, 1) * SPEED_TURNS:
        torch.set_num_threads(threads)
        first, started = trainer.step, trainer.seconds
        while trainer.seconds < started + 1:
            trainer.train_round()
        moves[threads - 1] += trainer.step - first
        spent[threads - 1] += trainer.seconds - started
    return moves / spent


def main():
    parts = ["proofs", "warm_start", "planning", "speed", "no_lookahead", "mlp", "large"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--games", nargs="+", default=GAMES)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--saved", action="store_true", help="train nothing")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"{unknown.pop()} is not one of {', '.join(parts)}")
    torch.set_num_threads(1)
    warnings.simplefilter("ignore", Notice)
    print_hardware("torch")
    benchmark = Benchmark(arguments.games, arguments.seeds, arguments.saved)
    for part in arguments.parts:
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
