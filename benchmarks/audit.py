"""How fast the audit walks, how much of that time is the network's, and the memory that it takes.

    python -m benchmarks.audit [PLAYER ...] [--budget POSITIONS]

By default it audits the networks in the package, at most 2 million positions a seat, which takes
a minute or two. `--budget 1e8` runs the proofs to their end. The target is for 5x5: at least 70%
of the time in the network, and at most 4 GB.
"""

import argparse
import resource
import time
from collections.abc import Iterator

from benchmarks.common import pin_to_one_core, print_hardware, print_table
from inarow.agents.learners.base import GreedyPlayer
from inarow.evaluation.audit.auditor import Auditor
from inarow.game.arrays import SEATS, Masks, Observations, Scores
from inarow.loading import game_for, load_player, pretrained_names


class TimedPlayer(GreedyPlayer):
    seconds = 0.0

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        start = time.process_time()
        scores = super().scores(observations, masks)
        self.seconds += time.process_time() - start
        return scores


def measure(name: str, budget: int) -> Iterator[list[str]]:
    loaded = load_player(name)
    if not isinstance(loaded, GreedyPlayer):
        raise SystemExit(f"{name} is not a trained learner.")
    auditor = Auditor(game_for([name]))
    auditor.audit_seat(loaded, "x", budget=100)  # compiles, and solves the game
    for seat in SEATS:
        player, start = TimedPlayer(loaded.learner), time.process_time()
        found = auditor.audit_seat(player, seat, budget=budget, count=True)
        seconds = time.process_time() - start
        if found.positions:
            peak_kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            yield [
                *(name, seat, found.verdict, f"{found.positions:,}", f"{seconds:.2f}"),
                f"{found.positions / seconds:,.0f}",
                f"{player.seconds / seconds:.0%}",
                f"{peak_kilobytes / 1e6:.2f}",
            ]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("players", nargs="*", default=pretrained_names())
    parser.add_argument("--budget", type=float, default=2e6)
    arguments = parser.parse_args()
    pin_to_one_core()
    print_hardware("torch")
    header = ["player", "seat", "verdict", "positions", "seconds", "positions/s", "in the network"]
    rows = (row for name in arguments.players for row in measure(name, int(arguments.budget)))
    print_table([*header, "peak GB so far"], rows)


if __name__ == "__main__":
    main()
