"""Runs each example as docs/extending.md says to."""

import re
import sys
from pathlib import Path

import pytest

from inarow import train
from inarow.game.text.notation import parse_game, parse_position
from inarow.interrupts import Interrupted
from tests.examples import inarow as inarow
from tests.examples import verdicts
from tests.training.tiny import weights

pytestmark = pytest.mark.slow


@pytest.mark.usefixtures("brief_determinism_test")
def test_an_own_learner_is_trained_resumed_and_proven(inarow, cli):
    inarow("train own_learner.yaml steps=20000 --out runs/own")
    assert inarow("train --resume runs/own steps=1e6")["last"]["step"] >= 1e6
    del sys.modules["own_learner"]
    refused = cli("audit", "runs/own")
    assert "--learner py:own_learner:SmallTable" in refused.err
    assert "own_learner" not in sys.modules
    audit = inarow("audit runs/own --learner py:own_learner:SmallTable")
    assert verdicts(audit) == ("proven", "proven")


def test_an_own_search_learner_uses_only_public_names_and_resumes_exactly(inarow):
    source = Path("own_search.py").read_text()
    assert set(re.findall(r"\binarow\.(\w+)", source)) <= set(sys.modules["inarow"].__all__)
    assert "from inarow" not in source

    def stop_early(step, *_):
        if step > 500:
            raise Interrupted(2)

    brief = ["game=5x5", "steps=1200", "eval.audit_positions=0", "eval.games=2", "symmetry=true"]
    whole = inarow(f"train own_search.yaml {' '.join(brief)} threads=1 --out whole")
    assert set(whole["knowledge"]) == {"rule-family", "planning", "symmetry"}
    with pytest.raises(KeyboardInterrupt):
        train("own_search.yaml", [*brief, "threads=2"], out="halves", progress=stop_early)
    inarow("train --resume halves")
    assert weights(Path("halves")) == weights(Path("whole"))
    own = "--learner py:own_search:Searcher --games 10"
    matches = inarow(f"eval search:20:whole/checkpoints/last.safetensors --against random {own}")
    assert matches[0]["overall"]["score"] > 0.8


def test_an_own_game_is_solved_and_learned(inarow):
    assert inarow("solve torus.yaml")["value"] == "win"
    inarow("train 3x3-qlearning game=torus.yaml --out runs/torus")
    Path("torus.yaml").unlink()  # the checkpoint carries its game
    assert verdicts(inarow("audit runs/torus")) == ("proven", "vacuous")


def test_a_connectx_agent_sees_the_board_that_kaggle_shows(inarow, monkeypatch):
    line = "audit py:kaggle_connectx:act --game 4x5+gravity --actions columns --max-calls 500"
    audit = inarow(f"{line} --sample 100")
    assert (verdicts(audit), audit["accuracy_report"]["illegal_rate"]) == (("refuted",) * 2, 0)
    seen, example = [], sys.modules["kaggle_connectx"]
    monkeypatch.setattr(example, "agent", lambda observation, _: seen.append(observation))
    example.act(*parse_position(parse_game("2x4+gravity"), "112").observe())
    assert seen == [
        {"board": [2, 0, 0, 0, 1, 1, 0, 0], "mark": 2, "step": 3, "remainingOverageTime": 60}
    ]
    for agent, move in [
        (lambda observation: observation["board"].index(0), 1),
        (lambda observation, configuration: configuration.actTimeout, 2),
        (lambda observation, configuration: configuration["columns"] - observation.mark, 2),
    ]:
        monkeypatch.setattr(example, "agent", agent)
        assert example.act(*parse_position(parse_game("2x4+gravity"), "112").observe()) == [move]


def test_an_open_spiel_bot_gets_a_bound_and_a_lost_game(inarow):
    audit = inarow("audit py:open_spiel_bot:Bot")
    assert audit["accuracy"] > 0.7
    assert audit["accuracy_report"]["illegal_rate"] == 0
    assert audit["o"]["result"] == "loss"
    assert audit["o"]["exploitability_at_least"]["interval"][0] > 0
