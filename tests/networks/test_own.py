import numpy as np
import pytest
import torch
from torch import nn

from inarow import InputError
from tests.examples import inarow as inarow
from tests.examples import verdicts
from tests.learners.games import pattern_learner, random_games

HERE = "py:tests.networks.test_own"


def noisy(shape, outputs):
    inputs = shape[0] * shape[1] * 3
    layers = nn.Linear(inputs, 16), nn.BatchNorm1d(16), nn.Dropout(0.5), nn.Linear(16, outputs)
    return nn.Sequential(nn.Flatten(), *layers)


def too_few_outputs(shape, outputs):
    return noisy(shape, outputs - 1)


def for_another_board(shape, outputs):
    return noisy((5, 5), outputs)


def no_module(shape, outputs):
    return "net"


@pytest.mark.parametrize("name", ["dqn", "ppo", "alphazero"])
def test_batch_norm_and_dropout_act_in_training_only_and_resume_exactly(name):
    settings = {"network": f"{HERE}:noisy", "average_over": 4, "optimiser": "muon"}
    first, resumed = (pattern_learner("3x3", name, **settings) for _ in range(2))
    episodes, global_state = random_games("3x3", 100), torch.get_rng_state()
    first.learn(episodes, 0, np.random.default_rng(0))
    assert torch.equal(global_state, torch.get_rng_state())
    resumed.load_weights(first.weights())
    resumed.load_training_state(first.training_state())
    for learner in first, resumed:
        torch.rand(1)  # what the process draws in between must not matter
        learner.learn(episodes, 0, np.random.default_rng(1))
    assert all(map(np.array_equal, first.weights().values(), resumed.weights().values()))

    averaged, current = first.average.body[2], first.network.body[2]
    assert 0 < averaged.running_mean.norm() < current.running_mean.norm()
    assert averaged.num_batches_tracked == current.num_batches_tracked > 0
    scores = first.scores(episodes.observations, episodes.masks)
    alone = first.scores(episodes.observations[3:4], episodes.masks[3:4])
    assert np.abs(alone - scores[3]).max() < 1e-5
    planes = first.planes(episodes.observations, episodes.masks)
    outputs = (first.training_outputs(planes, np.random.default_rng(seed))[0] for seed in (0, 1))
    assert not torch.allclose(*outputs)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("too_few_outputs", r"to \(n, 10\), but for n = 2 it gave \(2, 9\)"),
        ("for_another_board", r"planes \(n, 3, 3, 3\) .* but it failed"),
        ("no_module", "must be a torch.nn.Module"),
        ("HERE", r"as Net\(shape, outputs\)"),
        ("missing", "has no 'missing'"),
    ],
)
def test_a_network_that_does_not_fit_is_refused_with_the_cause(name, cause):
    with pytest.raises(InputError, match=cause):
        pattern_learner("3x3", network=f"{HERE}:{name}")


def test_the_example_is_proven_and_its_code_is_imported_only_when_permitted(inarow, cli):
    inarow("train own_network.yaml --out runs/own")
    assert "--learner py:own_network:Net" in cli("audit", "runs/own").err
    assert verdicts(inarow("audit runs/own --learner py:own_network:Net")) == ("proven", "proven")
