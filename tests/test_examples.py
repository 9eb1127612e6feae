"""Runs each example as docs/extending.md says to."""

import sys
from pathlib import Path

from tests.examples import inarow as inarow
from tests.examples import verdicts


def test_an_own_learner_is_trained_resumed_and_proven(inarow, cli):
    inarow("train own_learner.yaml steps=20000 --out runs/own")
    assert inarow("train --resume runs/own steps=1e6")["last"]["step"] >= 1e6
    del sys.modules["own_learner"]
    refused = cli("audit", "runs/own")
    assert "--learner py:own_learner:SmallTable" in refused.err
    assert "own_learner" not in sys.modules
    audit = inarow("audit runs/own --learner py:own_learner:SmallTable")
    assert verdicts(audit) == ("proven", "proven")


def test_an_own_game_is_solved_and_learned(inarow):
    assert inarow("solve torus.yaml")["value"] == "win"
    inarow("train 3x3-qlearning game=torus.yaml --out runs/torus")
    Path("torus.yaml").unlink()  # the checkpoint carries its game
    assert verdicts(inarow("audit runs/torus")) == ("proven", "vacuous")
