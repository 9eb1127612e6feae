"""What a run measures, and when."""

import itertools

import numpy as np
import pytest

import inarow
from inarow.agents.learners.neural.learner import NeuralLearner
from inarow.storage.run import Run
from tests.training.tiny import tiny, weights


def audited(learner="qlearning", **changes):
    return tiny(learner, **{"opponents": {"self": 1}, "eval": {"games": 10}, **changes})


def steps_with(metric, path):
    return [row["step"] for row in Run(path).metrics() if metric in row]


def test_a_game_too_large_to_solve_trains_at_once_and_says_what_it_leaves_out(tmp_path):
    config = audited(game="8x8k5", steps=1, eval={"against": ["perfect", "random"], "games": 10})
    with pytest.warns(inarow.Notice) as notices:
        result = inarow.train(config, out=tmp_path)
    told = " ".join(str(notice.message) for notice in notices)
    assert all(
        f"leaves out {what}" in told for what in ("the audit", "accuracy", "matches against")
    )
    assert not [key for key in result.last if key.startswith(("accuracy", "exact", "eval/perfect"))]
    assert "too large for this run to solve" in result.advice[0]
    assert "Against random it wins" in result.advice[0]
    assert result.advice[1].endswith("inarow train auto game=8x8k5")


@pytest.mark.slow
def test_a_costly_audit_waits_until_training_has_paid_for_it_but_the_end_is_audited(tmp_path):
    config = audited(game="4x4", steps=30_000, parallel_games=256)
    often = {"eval": {"every": 10_000, "accuracy_positions": 100, "audit_positions": 20_000}}
    often["eval.early"] = False
    with pytest.warns(inarow.Notice, match="some audits"):
        result = inarow.train(config, often, out=tmp_path / "a")
    every_step = steps_with("accuracy/overall", result.path)
    assert steps_with("audit/proven", result.path) == [0, every_step[-1]]
    assert result.advice[0].startswith("This player is weak")

    always = inarow.train(config, often | {"eval.audit_when": "always"}, out=tmp_path / "b")
    assert steps_with("audit/proven", always.path) == every_step
    assert len(every_step) == 4
    assert weights(always.path) == weights(result.path)


def test_each_review_is_logged_and_the_audit_can_wait_for_a_flawless_one(tmp_path, monkeypatch):
    calls = itertools.count()
    reviews = {
        3: inarow.Review({"own/slips": 2}),
        5: inarow.Review({"own/slips": 0}, flawless=True),
    }
    monkeypatch.setattr("inarow.training.loop._warm_up", lambda config: None)
    monkeypatch.setattr(inarow.Learner, "review", lambda *_: reviews.get(next(calls)))
    result = inarow.train(audited(), ["eval.audit_when=unbeaten"], out=tmp_path)
    _, flawless = steps_with("own/slips", tmp_path)
    assert steps_with("audit/proven", tmp_path) == [flawless, result.last["step"]]


def test_a_run_and_an_audit_give_one_accuracy(tmp_path):
    result = inarow.train(audited(game="4x4", steps=1), ["eval.audit_positions=100"], out=tmp_path)
    assert result.best["accuracy/overall"] == inarow.audit(result, budget=100).accuracy
    assert f"({100 * result.best['accuracy/low']:.1f}–" in repr(result)


def test_the_best_of_a_weak_run_is_not_its_untrained_start(tmp_path):
    config = audited(game="4x5+gravity", steps=60_000, parallel_games=1024)
    inarow.train(config, {"eval": {"every": 10**9, "early": False, "games": 200}}, out=tmp_path)
    first, last = Run(tmp_path).metrics()
    assert first["audit/x/failures"] < last["audit/x/failures"]
    assert weights(tmp_path, "best") == weights(tmp_path, "last")


def test_random_openings_make_the_games_distinct(tmp_path):
    rival = {"eval.against": "pretrained:3x3", "steps": 1}
    plain = inarow.train(tiny(), rival, out=tmp_path / "a")
    opened = inarow.train(tiny(), rival | {"eval.opening_moves": 1}, out=tmp_path / "b")
    assert [result.table().rows[0][-1] for result in (plain, opened)] == ["10", "9"]


def test_a_network_is_measured_on_the_cpu_as_its_checkpoint_plays(tmp_path, monkeypatch):
    scores, devices = NeuralLearner.scores, set()

    def noting_the_device(learner, observations, masks):
        devices.add(learner.settings.device)
        return scores(learner, observations, masks)

    monkeypatch.setattr(NeuralLearner, "scores", noting_the_device)
    inarow.train(tiny("ppo", steps=1, opponents={"self": 1}), ["learner.device=auto"], out=tmp_path)
    assert devices == {"cpu"}


def test_evaluations_are_dense_at_first_and_change_nothing_that_is_learned(tmp_path, cli):
    settings = ["3x3-qlearning", "steps=40000", "parallel_games=32", "eval.every=20000"]
    settings += ["eval.audit_positions=0", "eval.stop_when_proven=false", "eval.games=10"]
    log = cli("train", *settings, "--out", tmp_path / "dense").err
    cli("train", *settings, "eval.early=false", "--out", tmp_path / "sparse")
    dense, sparse = (steps_with("step", tmp_path / name) for name in ("dense", "sparse"))
    assert (len(sparse), dense[-2:]) == (3, sparse[-2:])
    assert dense[1] < 300
    assert np.diff(np.log2(dense[-8:-1])) == pytest.approx([0.5] * 6, abs=0.1)
    assert len(Run(tmp_path / "dense").checkpoints()) == len(dense) == log.count(" and ties ")
    assert weights(tmp_path / "dense") == weights(tmp_path / "sparse")
