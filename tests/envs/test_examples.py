"""Runs the examples that train another library's agent."""

import runpy
import sys

from tests.examples import inarow as inarow
from tests.examples import verdicts


def test_maskable_ppo_learns_and_is_evaluated_and_audited(inarow, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["maskable_ppo.py", "8000"])
    runpy.run_path("maskable_ppo.py", run_name="__main__")
    as_x, as_o = inarow("eval py:maskable_ppo:Trained --against random --games 1000")
    assert as_x["win"] > 0.7  # random play wins 58%
    assert as_o["win"] > 0.4  # and 29%
    assert "refuted" in verdicts(inarow("audit py:maskable_ppo:Trained"))
