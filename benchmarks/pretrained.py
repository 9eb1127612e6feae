"""Audits the proven networks in the package.

python -m benchmarks.pretrained      (about 15 minutes)
"""

import resource
import time

import numpy as np

import inarow
from benchmarks.common import pin_to_one_core, record
from benchmarks.runs import labels
from inarow.game import batch
from inarow.game.arrays import ONGOING, WIN

#: By growing memory.
PLAYERS = [f"pretrained:{name}" for name in ("3x3", "4x4", "6x6", "5x5", "connect4-proven")]
GAMES_PER_OPENING = 50


def wins_after_edge_openings(player):
    """On 6x6: the games that `player` wins as o against `perfect`, and the games played."""
    game, rng = inarow.load_game("6x6"), np.random.default_rng(0)
    edge = [cell for cell in range(game.cells) if {0, 5} & {*divmod(cell, 6)}]
    openings = np.repeat(edge, GAMES_PER_OPENING)
    positions = batch.empty_positions(len(openings))
    batch.play(game, positions, openings)
    movers, wins = [inarow.load_player(player), inarow.load_player("perfect", game)], 0
    for turn in range(game.cells):
        actions = movers[turn % 2].act(*batch.observe(game, positions), rng)
        results = batch.play(game, positions, actions)
        wins += np.sum(results == WIN) * (turn % 2 == 0)
        positions = positions[results == ONGOING]
    return wins, len(openings)


def training_row(player):
    told = inarow.info(player)
    steps, minutes = f"{told['step'] / 1e6:.1f}M", f"{told['seconds'] / 60:.1f}"
    return f"`{player}`", told["learner"], *labels(player), told["version"], steps, minutes


def audit_row(player):
    started = time.process_time()
    audit = inarow.audit(player)
    seconds, peak = (
        time.process_time() - started,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
    )
    seats = audit.seats.values()
    verdicts = (
        "lost anyway" if seat.verdict == "vacuous" else f"{seat.verdict} {seat.value}"
        for seat in seats
    )
    stages = " / ".join(
        f"{100 * share:.1f}" for share in audit.accuracy_report.player.stages.values()
    )
    cost = f"{sum(seat.positions for seat in seats):,}", f"{seconds:.0f}", f"{peak / 1e6:.1f}"
    return f"`{player}`", *verdicts, f"{audit.accuracy:.1%}", stages, *cost


def main():
    pin_to_one_core()
    header = "player", "learner", "knowledge", "help", "trained by version", "steps", "minutes"
    rows = map(training_row, sorted([*PLAYERS, "pretrained:connect4"]))
    record("pretrained-training", "pretrained", header, rows)
    inarow.audit(PLAYERS[0])  # compiles
    header = "player", "as x", "as o", "accuracy", "opening / middle / end", "positions", "s", "GB"
    record("pretrained-audits", "pretrained", header, sorted(map(audit_row, PLAYERS)))
    wins, games = wins_after_edge_openings("pretrained:6x6")
    header = "`pretrained:6x6` as o against `perfect`", "games", "wins"
    record(
        "pretrained-edge",
        "pretrained",
        header,
        [["x opens on the edge", f"{games:,}", f"{wins:,}"]],
    )


if __name__ == "__main__":
    main()
