"""Runs the commands of docs/tutorial.md, with fewer steps."""

import re
from pathlib import Path

import pytest

from tests.examples import ROOT, verdicts
from tests.examples import inarow as inarow

pytestmark = pytest.mark.slow


def test_the_tutorial_leads_to_a_figure_and_a_verdict(inarow):
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    train, sweep, weak, swept, info = re.findall(
        r"^inarow ((?:train|sweep|audit|info) .*)", page, re.M
    )
    inarow(re.sub(r"steps=\d+", "steps=1000", train))
    trials = inarow(f"{sweep} steps=3000 eval.every=1500 --workers 1")["trials"]
    assert [trial["error"] for trial in trials] == [None] * 6
    for name in re.findall(r"`(\w+\.(?:svg|csv))`", page):
        assert Path("runs/tutorial/report", name).stat().st_size > 1000
    assert "refuted" in verdicts(inarow(weak))
    assert inarow(swept)["x"]["value"] == "tie"
    labels = inarow(info)
    assert (labels["knowledge"], labels["help"]) == ([], ["exploiter", "game-value", "minimax"])
