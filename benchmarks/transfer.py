"""Networks on boards that they were not trained on, with no further training.

python -m benchmarks.transfer      (about 5 minutes)
"""

import warnings

import inarow
from benchmarks import auto
from benchmarks.common import pin_to_one_core, record
from benchmarks.runs import finished_run, labels
from inarow.evaluation.judges.choice import judge_of

BOARDS = "4x4", "4x5", "5x5", "6x6"
CONV = [
    "game=4x4",
    "learner.network=conv",
    "learner.hidden=[32,32,32,32]",
    "steps=300000",
    "eval.against=[]",
    "eval.every=300000",
]


def rows():
    judges = [judge_of(inarow.load_game(board)) for board in BOARDS]
    runs = [("auto", auto.run(board, auto.SEEDS[0])) for board in ("4x4", "5x5", "6x6")]
    runs += [("dqn", finished_run("transfer-conv", "3x3-dqn", CONV))]
    for recipe, run in runs:
        told = inarow.info(run.best)
        reports = [one.accuracy(inarow.load_player(run.best, one.game)) for one in judges]
        names = (
            f"`{name}`" for name in (recipe, told["config"]["learner"]["network"], told["game"])
        )
        yield *names, *(f"{one.player.overall:.1%}" for one in reports), *labels(run.best)
    for name in reports[0].baselines:
        shares = (f"{report.baselines[name].overall:.1%}" for report in reports)
        yield f"`{name}`", "", "", *shares, "", ""
    yield "positions", "", "", *(f"{one.positions:,}" for one in reports), "", ""
    yield "left out as unsolved", "", "", *(f"{one.unsolved:,}" for one in reports), "", ""


if __name__ == "__main__":
    pin_to_one_core()
    warnings.simplefilter("ignore", inarow.Notice)
    header = "player", "network", "trained on", *(f"on {b}" for b in BOARDS), "knowledge", "help"
    record("transfer", "transfer", header, rows())
