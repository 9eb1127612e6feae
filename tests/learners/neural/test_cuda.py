"""Each neural learner and each kind of network on a real GPU. Without one, these are skipped."""

import signal
from pathlib import Path

import pytest
import torch

import inarow
from inarow.agents.learners.neural.learner import NeuralLearner
from tests.training.tiny import tiny, weights

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU"),
]

OWN = "py:own_network:Net"  # it has BatchNorm and dropout
PATTERNS = {"network": "patterns", "hidden": [32, 32]}
CASES = {
    "dqn-mlp": ("3x3", {"name": "dqn", "optimiser": "muon", "average_over": 5}),
    "dqn-own": ("3x3", {"name": "dqn", "network": OWN, "average_over": 5}),
    "ppo-conv": ("3x3", {"name": "ppo", "network": "conv", "hidden": [32, 32]}),
    "alphazero-mlp": ("3x3", {"name": "alphazero", "simulations": 4}),
    "gumbel-conv": ("3x3", {"name": "gumbel", "network": "conv", "hidden": [32], "simulations": 4}),
    "gumbel-nearby": ("3x3", {"name": "gumbel", "nearby": True, "simulations": 4, **PATTERNS}),
    "planner-columns": ("3x4k3+gravity", {"name": "planner", "column_hidden": [16], **PATTERNS}),
    "prover-misere": ("3x3+misere", {"name": "prover", "memory_mb": 1, **PATTERNS}),
    "prover-columns": ("3x4k3+gravity", {"name": "prover", "column_hidden": [16], **PATTERNS}),
}


@pytest.fixture(params=CASES)
def config(request, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "examples")
    game, learner = CASES[request.param]
    evaluation = {"every": 700, "games": 10, "against": ["random"], "audit_when": "always"}
    changes = {"game": game, "symmetry": True, "eval": evaluation}
    return tiny() | changes | {"learner": learner | {"device": "cuda"}}


@pytest.fixture
def devices(monkeypatch):
    """Those on which gradient steps were taken."""
    seen, descend = set(), NeuralLearner.descend

    def noting(learner, loss, progress):
        seen.add(loss.device.type)
        return descend(learner, loss, progress)

    monkeypatch.setattr(NeuralLearner, "descend", noting)
    return seen


def stop_after(devices):
    """Ctrl-C, once a round has trained the network."""
    return lambda *_: devices and signal.raise_signal(signal.SIGINT)


def test_a_run_resumes_to_the_same_weights(config, devices, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        inarow.train(config, out=tmp_path / "broken", progress=stop_after(devices))
    resumed = inarow.resume(tmp_path / "broken")
    whole = inarow.train(config, out=tmp_path / "whole")
    assert devices == {"cuda"}
    assert weights(resumed.path) == weights(whole.path)


def test_its_checkpoint_gets_the_verdict_and_accuracy_that_training_logged(config, tmp_path):
    run = inarow.train(config, out=tmp_path)
    audit = inarow.audit(run)
    assert audit.proven == run.best["audit/proven"]
    assert audit.accuracy == run.best["accuracy/overall"]


@pytest.mark.parametrize(("first", "then"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_run_goes_on_on_the_other_device(config, devices, first, then, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        inarow.train(config, {"learner.device": first}, out=tmp_path, progress=stop_after(devices))
    assert devices == {first}
    devices.clear()
    inarow.resume(tmp_path, {"learner.device": then})
    assert devices == {then}
