import shutil

import gymnasium as gym
import pytest

import inarow
from inarow.training.result import standing
from tests.examples import ROOT
from tests.training.tiny import tiny, weights


def test_a_result_plays_anywhere_and_permits_its_own_network(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    config = tiny("dqn", steps=100, opponents={"self": 1})
    result = inarow.train(config, {"learner.network": "py:own_network:Net"}, out=tmp_path / "run")
    assert inarow.audit(result).o.verdict == "refuted"
    assert inarow.evaluate(result, against=result, games=1)[0].games == 1
    assert inarow.compare([result], openings=2).players[0].training.step == result.last["step"]
    assert "BatchNorm" in str(inarow.load_network(result)[0])
    env = gym.make("inarow/Board-v1", opponent={result: 1}, seat="o")
    assert env.reset(seed=0)[0]["observation"].sum() == 1
    with pytest.raises(inarow.InputError, match="--learner py:own_network:Net"):
        inarow.load_player(result.checkpoint)


def test_a_run_without_its_checkpoints_resumes_and_one_without_its_config_says_so(tmp_path):
    before = weights(inarow.train(tiny(), out=tmp_path).path)
    shutil.rmtree(tmp_path / "checkpoints")
    with pytest.warns(inarow.Notice):
        inarow.resume(tmp_path)
    assert weights(tmp_path) == before
    (tmp_path / "config.yaml").unlink()
    with pytest.raises(inarow.InputError, match=r"config\.yaml is missing"):
        inarow.resume(tmp_path)


def test_a_seat_that_is_lost_anyway_is_said_to_be():
    assert standing({"audit/proven": 1, "audit/o/proven": 1}) == "x is lost anyway, o proven"
