"""How fast the audit walks, how much of that time is the network's, and what merging saves.

    python -m benchmarks.audit [PLAYER ...] [--budget POSITIONS]

By default it takes at most 2 million positions a seat, and about a minute. The target is for 5x5:
at least 70% of the time in the network, and for the whole proof at most 4 GB.
"""

import argparse
import time
from collections.abc import Iterator

import torch

from benchmarks.auto import SEEDS, run
from benchmarks.common import pin_to_one_core, record
from inarow.agents.learners.base import GreedyPlayer
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.judges.judge import Judge
from inarow.game.arrays import Masks, Observations, Scores
from inarow.loading.players import load_player
from inarow.loading.source import checkpoint_of

PLAYERS, BUDGET = ["pretrained:4x4", "pretrained:5x5"], 2e6


class TimedPlayer(GreedyPlayer):
    seconds = 0.0

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        start = time.process_time()
        scores = super().scores(observations, masks)
        self.seconds += time.process_time() - start
        return scores


class UnmergedPlayer(TimedPlayer):
    equivalence = None


def measure(name: str, player: TimedPlayer, judge: Judge, budget: int) -> list[str]:
    judge.audit_seat(player, "o", budget=100)  # compiles, and solves the game
    player.seconds, start = 0.0, time.process_time()
    found = judge.audit_seat(player, "o", budget=budget)
    seconds = time.process_time() - start
    speed = f"{seconds:.2f}", f"{found.positions / seconds:,.0f}", f"{player.seconds / seconds:.0%}"
    return [name, found.verdict, f"{found.positions:,}", *speed]


def rows(players: list[str], budget: int) -> Iterator[list[str]]:
    cases = [(f"`{text}`", text, TimedPlayer) for text in players or PLAYERS]
    if not players:
        auto = run("4x4", SEEDS[0]).last
        cases += ("`auto` on 4x4", auto, TimedPlayer), ("the same, unmerged", auto, UnmergedPlayer)
    for name, text, kind in cases:
        if not isinstance(loaded := load_player(text), GreedyPlayer):
            raise SystemExit(f"{text} is not a trained learner.")
        yield measure(name, kind(loaded.learner), judge_of(checkpoint_of(text).game), budget)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("players", nargs="*")
    parser.add_argument("--budget", type=float, default=BUDGET)
    arguments = parser.parse_args()
    pin_to_one_core()
    torch.set_num_threads(1)
    header = "player, as o", "verdict", "positions", "seconds", "positions/s", "in the network"
    name = None if arguments.players or arguments.budget != BUDGET else "audit"
    record(name, "audit", header, rows(arguments.players, int(arguments.budget)))


if __name__ == "__main__":
    main()
