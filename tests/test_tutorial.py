"""Runs the commands of docs/tutorial.md, with shorter runs and fewer games."""

import re
from functools import partial
from pathlib import Path

import pytest

from inarow import compare
from tests.examples import ROOT
from tests.examples import inarow as inarow

pytestmark = pytest.mark.slow


def test_the_tutorial_leads_to_a_figure_and_a_sequential_test(inarow, monkeypatch):
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    commands = re.findall(r"^inarow (.*)", page.replace("\\\n", ""), re.M)
    train, rules, sweep, sprt, info = commands
    brief = "steps=600 eval.every=200 parallel_games=4 eval.games=1 eval.accuracy_positions=20"
    inarow(re.sub(r"steps=\d+", brief, train))
    assert inarow(rules)["patterns"]
    monkeypatch.setattr("inarow.sweeps.sweep.compare", partial(compare, openings=2))
    monkeypatch.setattr("inarow.evaluation.judges.threats._MOST_POSITIONS", 20)
    sweep = re.sub(r"steps=\d+\s+eval.every=\d+", brief, sweep)
    trials = inarow(sweep.replace("--seeds 3", "--workers 1"))["trials"]
    assert [trial["error"] for trial in trials] == [None] * 4
    for name in re.findall(r"`(\w+\.(?:svg|csv))`", page):
        assert Path("runs/tutorial/report", name).stat().st_size > 1000
    assert "alphazero" in Path("runs/tutorial/report/configs.tex").read_text(encoding="utf-8")
    as_x, _ = inarow(f"{sprt} --games 4")
    assert as_x["overall"]["sprt"] == "undecided"  # four pairs are too few
    labels = inarow(info)
    assert (labels["knowledge"], labels["help"]) == (["rule-family", "planning"], [])
