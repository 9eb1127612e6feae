"""Runs each example as docs/extending.md says to."""

import json
import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLES = sorted(path for path in (ROOT / "examples").iterdir() if path.is_file())


@pytest.fixture
def inarow(cli, tmp_path, monkeypatch):
    """Runs a command line in a copy of examples/, and returns its JSON."""
    for example in EXAMPLES:
        shutil.copy(example, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(line):
        outcome = cli(*line.split(), "--json")
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    yield run
    for example in EXAMPLES:
        sys.modules.pop(example.stem, None)


def verdicts(audit):
    return audit["x"]["verdict"], audit["o"]["verdict"]


def test_maskable_ppo_learns_and_is_evaluated_and_audited(inarow, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["maskable_ppo.py", "8000"])
    runpy.run_path("maskable_ppo.py", run_name="__main__")
    as_x, as_o = inarow("eval py:maskable_ppo:Trained --against random --games 1000")
    assert as_x["win"] > 0.7  # random play wins 58%
    assert as_o["win"] > 0.4  # and 29%
    assert "refuted" in verdicts(inarow("audit py:maskable_ppo:Trained"))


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


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_the_docs_show_each_example_as_it_is(example):
    code = re.sub(r'\A""".*?"""\s+', "", example.read_text(), flags=re.DOTALL)
    assert code in (ROOT / "docs" / "extending.md").read_text()
