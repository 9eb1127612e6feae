"""Runs the examples that train another library's agent."""

import runpy
import sys
from pathlib import Path
from unittest import mock

import pytest
from pettingzoo.classic.connect_four import connect_four
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from inarow.envs import single
from tests.examples import inarow as inarow
from tests.examples import verdicts

pytestmark = pytest.mark.slow


@pytest.fixture
def python(inarow, monkeypatch):
    def run(script, steps):
        monkeypatch.setattr(sys, "argv", [script, str(steps)])
        monkeypatch.syspath_prepend(Path.cwd())
        runpy.run_path(script, run_name="__main__")

    return run


def test_maskable_ppo_learns_and_is_evaluated_and_audited(python, inarow):
    python("maskable_ppo.py", 8000)
    as_x, as_o = inarow("eval py:maskable_ppo:Trained --against random --games 1000")
    assert as_x["win"] > 0.7  # random play wins 58%
    assert as_o["win"] > 0.4  # and 29%
    assert "refuted" in verdicts(inarow("audit py:maskable_ppo:Trained"))


def test_maskable_ppo_plays_its_snapshots_and_logs_rates_and_verdicts(python, inarow):
    with mock.patch.object(single, "ask", wraps=single.ask) as ask:
        python("maskable_ppo_self_play.py", 4096)
    asked = [getattr(call.args[0], "_own", call.args[0]) for call in ask.call_args_list]
    assert {type(opponent).__name__ for opponent in asked} == {"Snapshot", "MinimaxPlayer"}
    log = EventAccumulator("runs/maskable_ppo/MaskablePPO_1").Reload()
    before, after = log.Scalars("audit/accuracy")
    assert (before.step, after.step) == (2048, 4096)
    assert before.value < after.value < 1
    assert [event.value for event in log.Scalars("audit/proven")] == [0, 0]
    assert [event.value for event in log.Scalars("minimax:hard/win_as_x")] == [0, 0]
    assert log.Scalars("random/win_as_x")[-1].value > 0.5 > log.Scalars("random/tie_as_o")[-1].value
    [text] = log.Tensors("audit/verdict/text_summary")[-1].tensor_proto.string_val
    assert text == b"x refuted, o refuted"
    assert verdicts(inarow("audit py:maskable_ppo:Trained")) == ("refuted", "refuted")


def test_an_agent_from_pettingzoo_gets_its_accuracy_and_a_game_that_beats_it(python, inarow):
    python("maskable_ppo_connect_four.py", 2048)
    player = "py:maskable_ppo_connect_four:Trained"
    audit = inarow(f"audit {player} --game connect4 --sample 30 --max-nodes 20000")
    assert 0 < audit["accuracy"] < 1
    trained, env = sys.modules["maskable_ppo_connect_four"].Trained(), connect_four.env()
    env.reset()
    for ply, cell in enumerate(audit["x"]["line"]):
        grid, mask = (env.last()[0][key][None] for key in ("observation", "action_mask"))
        assert ply % 2 or trained.act(grid, mask) == cell % 7
        env.step(cell % 7)
    assert env.rewards == {"player_0": -1, "player_1": 1}
