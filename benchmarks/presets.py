"""The presets of the larger pretrained networks, run in full on one core. The runs resume.

python -m benchmarks.presets dqn           (about two hours)
python -m benchmarks.presets connect4      (about two hours)
"""

import argparse
import warnings

import inarow
from benchmarks.auto import claim_of
from benchmarks.common import pin_to_one_core, record
from benchmarks.connect_four_network import GAMES_AGAINST_PERFECT, POSITIONS
from benchmarks.runs import finished_run, labels, minutes
from inarow.errors import Notice
from inarow.evaluation.judges.choice import judge_of

DQN_PRESETS = ["4x4", "5x5", "6x6"]


def dqn():
    header = "preset", "knowledge", "help", "audit", "accuracy", "in all, min", "of that training"
    record("presets-dqn", "presets dqn", header, map(dqn_row, DQN_PRESETS))


def dqn_row(preset):
    run = finished_run(f"preset-{preset}", preset)
    end = run.metrics()[-1]
    unproven = "refuted" if end["audit/refuted"] else "unknown"
    verdict = claim_of(run) if end["audit/proven"] else unproven
    accuracy = f"{end['accuracy/overall']:.1%}"
    return f"`{preset}`", *labels(run.last), verdict, accuracy, *minutes(run)


def connect4():
    run = finished_run("preset-connect4", "connect4")
    judge = judge_of(inarow.load_game("connect4"), positions=POSITIONS)
    accuracy = judge.accuracy(inarow.load_player(run.last)).player.overall
    as_x, _ = inarow.evaluate(run.last, against="perfect", games=GAMES_AGAINST_PERFECT)
    row = "`connect4`", *labels(run.last), f"{as_x.win:.1%}", f"{accuracy:.1%}", *minutes(run)
    header = "preset", "knowledge", "help", "wins as x against `perfect`", "accuracy"
    record(
        "presets-connect4", "presets connect4", (*header, "in all, min", "of that training"), [row]
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (dqn, connect4)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    pin_to_one_core()
    warnings.simplefilter("ignore", Notice)
    parts[parser.parse_args().part]()
