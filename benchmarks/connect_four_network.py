"""How well a network plays Connect Four.

python -m benchmarks.connect_four_network accuracy perfect  [--player RUN]
python -m benchmarks.connect_four_network pons --pons FOLDER  (as for benchmarks.connect_four)
"""

import argparse
import warnings
from pathlib import Path

import torch

import inarow
from benchmarks.common import pin_to_one_core, record
from benchmarks.connect_four import GAME, SETS
from inarow.errors import Notice
from inarow.evaluation.judges.choice import judge_of

POSITIONS = Path(__file__).parents[1] / "tests/data/connect-four.jsonl"
GAMES_AGAINST_PERFECT = 400
SHIPPED = "pretrained:connect4"
#: Not measured here: the errors that its Connect Four tutorial plots, in the order of `SETS`.
ALPHAZERO_JL = dict(
    zip(SETS, ["0.0%", "0.0%", "about 2.8%", "0.0%", "about 2%", "about 7.5%"], strict=True)
)


def keep(arguments, part, header, rows):
    name = f"connect4-network-{part}" if arguments.player == SHIPPED else None
    record(name, f"connect_four_network {part}" + " --pons FOLDER" * (part == "pons"), header, rows)


def accuracy(arguments):
    judge = judge_of(GAME, positions=POSITIONS)
    names = [*with_and_without_search(arguments.player), f"{SHIPPED}-proven", "minimax:hard"]
    reports = {name: judge.accuracy(inarow.load_player(name, GAME)) for name in names}
    keep(
        arguments,
        "accuracy",
        ["player", "value-keeping moves", "95% interval", "opening / middle / end"],
        (
            [
                f"`{name}`",
                f"{report.player.overall:.1%}",
                " to ".join(f"{end:.1%}" for end in report.interval),
                " / ".join(f"{100 * share:.1f}" for share in report.player.stages.values()),
            ]
            for name, report in reports.items()
        ),
    )


def pons(arguments):
    """Errors are shares of all lines, also of those in which no move is a mistake."""
    players = [inarow.load_player(name) for name in with_and_without_search(arguments.player)]

    def row(name):
        judge = judge_of(GAME, positions=arguments.pons / name)
        reports = [judge.accuracy(player) for player in players]
        assert not reports[0].unsolved
        errors = ((r.player.thrown_wins + r.player.thrown_ties) / r.solved for r in reports)
        return name, reports[0].positions, *(f"{share:.1%}" for share in errors), ALPHAZERO_JL[name]

    header = (
        "set",
        "lines that allow an error",
        "no search",
        "200 simulations",
        "AlphaZero.jl, 600 simulations",
    )
    keep(arguments, "pons", header, map(row, SETS))


def perfect(arguments):
    as_x, _ = inarow.evaluate(arguments.player, against="perfect", games=GAMES_AGAINST_PERFECT)
    shares = (f"{share:.1%}" for share in (as_x.win, as_x.tie, as_x.loss))
    header = "as x against `perfect`: games", "distinct", "win", "tie", "loss"
    keep(arguments, "perfect", header, [[GAMES_AGAINST_PERFECT, as_x.distinct_games, *shares]])


def with_and_without_search(player):
    return player, f"search:200:{player}"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, pons, perfect)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--player", default=SHIPPED)
    parser.add_argument("--pons", type=Path, help="the folder of Pascal Pons's test sets")
    arguments = parser.parse_args()
    if "pons" in arguments.parts and not arguments.pons:
        parser.error("the part `pons` needs --pons FOLDER")
    pin_to_one_core()
    torch.set_num_threads(1)
    warnings.simplefilter("ignore", Notice)
    for name in arguments.parts:
        parts[name](arguments)
