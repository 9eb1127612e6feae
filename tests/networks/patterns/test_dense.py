import numpy as np
import pytest
import torch

import inarow
from inarow.agents.learners.neural import learner as neural
from inarow.agents.networks.layers import planes_of
from inarow.agents.networks.patterns.network import PatternNet
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.game import batch
from inarow.game.text.notation import parse_position
from tests.learners.games import true_rules

UNEVEN = inarow.Game(3, 4, [range(10), [10, 11], [0, 5, 11]])
GAMES = ["3x3", "4x4+misere", "7x10k5+squares", "9x9k5+misere", "connect4", "8x3+gravity", UNEVEN]


def prepared(text, nearby, rules=None, min_marks=1):
    game = inarow.load_game(text)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        network = PatternNet(game.shape, 32, 3, [8], nearby, min_marks)
        for weight in network.parameters():
            weight.data += 0.1 * torch.randn_like(weight)
    network.use_rules(rules or true_rules(game))
    plies = np.r_[:6, 6:60:5] % game.cells
    positions, _ = batch.random_openings(game, plies, np.random.default_rng(0))
    return network.double(), planes_of(*batch.observe(game, positions)).double()


def outputs_and_gradients(network, planes):
    outputs = network(planes)
    loss = outputs[0].sin().sum() + outputs[1].sum()
    return *outputs, *torch.autograd.grad(loss, [*network.parameters()], materialize_grads=True)


@pytest.mark.parametrize(("nearby", "min_marks"), [(False, 1), (True, 1), (True, 4)])
@pytest.mark.parametrize(
    ("text", "rules"), [*((g, None) for g in GAMES), ("3x3", FoundRules(3, 3))]
)
def test_the_dense_form_equals_the_quick_one(text, rules, nearby, min_marks):
    network, planes = prepared(text, nearby, rules, min_marks)
    dense = network.portable()
    assert (network.dense, dense.state_dict().keys()) == (None, network.state_dict().keys())
    for some in planes, planes[5:6]:
        torch.testing.assert_close(*(outputs_and_gradients(one, some) for one in (dense, network)))


@pytest.mark.parametrize("text", ["5x5", "connect4"])
def test_all_of_it_moves_to_another_device_and_rules_follow(text):
    network, planes = prepared(text, nearby=True)
    moved = network.portable().to("meta")
    moved.use_rules(network.rules)
    assert [one.device.type for one in moved(planes.to("meta"))] == ["meta"] * 2


def test_input_gradients_are_slopes():
    module, planes = inarow.load_network("pretrained:gomoku", "5x5k5")
    board = parse_position(inarow.load_game("5x5k5"), "b2c3a1d2b4")
    given, direction = planes(*board.observe()).double(), np.random.default_rng(0).random((5, 5, 3))

    def score(shift):
        return module.double()(given + shift * torch.tensor(direction))[0][0, 7]

    def slope(shift):
        return torch.autograd.functional.jacobian(score, torch.tensor(shift).double()).item()

    assert abs(slope(0)) > 1e-3
    near = 2**-10  # at the board itself cells tie for a maximum, which has no one slope there
    assert slope(near) == pytest.approx((score(near + 1e-8) - score(near)).item() / 1e-8, rel=1e-4)


@pytest.mark.parametrize("learner", ["planner", "gumbel"])
@pytest.mark.slow
def test_the_form_for_a_gpu_trains_resumes_and_plays_in_the_quick_form(
    learner, monkeypatch, tmp_path
):
    in_training, forward = set(), PatternNet.forward

    def noting(network, planes):
        if torch.is_grad_enabled():
            in_training.add(bool(network.dense))
        return forward(network, planes)

    monkeypatch.setattr(neural, "choose_device", lambda _: neural.CPU)
    monkeypatch.setattr(PatternNet, "forward", noting)
    section = {"name": learner, "network": "patterns", "hidden": [32, 32], "device": "cuda"}
    config = {"steps": 200, "parallel_games": 8, "learner": section, "eval": {"against": []}}
    config["eval"] |= {"accuracy_positions": 200, "audit_positions": 1, "early": False}
    inarow.train(config, out=tmp_path / "run")
    run = inarow.resume(tmp_path / "run", ["steps=300"])
    assert in_training == {True}
    assert inarow.audit(run, sample=200, budget=1).accuracy == run.best["accuracy/overall"]
