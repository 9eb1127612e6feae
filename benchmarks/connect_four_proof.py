"""How near a network gets to a proof, on the boards that lead up to Connect Four.

python -m benchmarks.connect_four_proof                  (two to three hours)
python -m benchmarks.connect_four_proof 5x6+gravity
python -m benchmarks.connect_four_proof --saved          (trains no run; reports on the saved ones)

`pretrained:connect4` is trained on each smaller game, then mended. On its own it is only mended.
"""

import argparse
import warnings

import torch

import inarow
from benchmarks.common import pin_to_one_core, print_hardware, print_table
from benchmarks.runs import FOLDER, finished_run
from inarow.defaults import TOLERANCE
from inarow.errors import Notice
from inarow.evaluation.audit.auditor import Auditor
from inarow.evaluation.audit.failures import find_failures
from inarow.evaluation.audit.merging import safe_likeness
from inarow.game.arrays import LOSS, NO_MOVE
from inarow.storage.checkpoint import Checkpoint
from inarow.storage.run import Run

PARENT = "pretrained:connect4"
#: For each game, the minutes that mending may take.
GAMES = {"5x6+gravity": 50, "6x6+gravity": 30, "connect4": 20}
MOST_POSITIONS = {"5x6+gravity": 10_000_000, "6x6+gravity": 10_000_000, "connect4": 3_000_000}
TRAINING = {
    "init": PARENT,
    "steps": 1_000_000,
    "parallel_games": 256,
    "learner.learning_rate": 0.002,
    "learner.action_gap": 0.05,
    "opponents": {"self": 1, "exploiter": 1},
    "openings": {"share": 0.6, "plies": 16},
    "exploiter.every": 10_000,
    "exploiter.width": 600,
}
MENDING = {
    "parallel_games": 256,
    "learner.learning_rate": 5e-5,
    "learner.action_gap": 0.05,
    "learner.mending": 5000,
    "learner.mending_nodes": 20_000_000,
    "opponents": {"self": 1, "exploiter": 1},
    "exploiter.every": 2000,
    "exploiter.final_width": 5_000_000,
    "exploiter.tolerance": 2e-4,
    "exploiter.lines": 2000,
    "eval.every": 500,
    "eval.against": [],
    "eval.audit_when": "unbeaten",
    "eval.audit_positions": 100_000_000,
    "eval.count_failures": False,
    "eval.stop_when_proven": True,
}


def trained(game):
    return finished_run(f"climb-{game}", "connect4", {"game": game, **TRAINING})


def mended(game):
    init = PARENT if game == "connect4" else str(trained(game).last)
    changes = {"game": game, "init": init, **MENDING}
    return finished_run(f"climb-{game}-mended", "connect4", changes, 60 * GAMES[game])


def rows(name, run):
    """One for each seat that is not lost anyway."""
    game, player = inarow.load_game(name), inarow.load_player(run.last)
    auditor, likeness = Auditor(game), safe_likeness(game, player, TOLERANCE)
    minutes = f"{Checkpoint.read(run.last).seconds / 60:.0f}"
    for seat, value in auditor.values.items():
        if value == LOSS:
            continue
        audit = auditor.audit_seat(player, seat, budget=MOST_POSITIONS[name], mistakes=False)
        tree = f"{audit.positions:,}", "0", "all"
        if audit.verdict != "proven":
            limits = {"likeness": likeness, "budget": MOST_POSITIONS[name]}
            tree = describe(find_failures(game, player, seat, value, **limits))
        yield f"`{name}`", minutes, f"{seat}: {audit.value}", audit.verdict, *tree


def describe(found):
    more = "" if found.complete else f" in the first {found.plies} moves"
    safe = (found.lines[0] != NO_MOVE).sum() - 1 if found.failures else found.plies
    return f"{found.positions:,}{more}", f"{found.failures:,}", str(safe)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("games", nargs="*", default=[*GAMES], help=", ".join(GAMES))
    parser.add_argument("--saved", action="store_true", help="train nothing")
    arguments = parser.parse_args()
    if unknown := set(arguments.games) - set(GAMES):
        parser.error(f"{unknown.pop()} is not one of {', '.join(GAMES)}")
    pin_to_one_core()
    torch.set_num_threads(1)
    warnings.simplefilter("ignore", Notice)
    print_hardware("torch")
    runs = {
        game: Run(FOLDER / f"climb-{game}-mended") if arguments.saved else mended(game)
        for game in arguments.games
    }
    header = ["game", "mending, min", "seat", "verdict", "tree", "failures", "no line fails up to"]
    print_table(header, (row for game, run in runs.items() for row in rows(game, run)))


if __name__ == "__main__":
    main()
