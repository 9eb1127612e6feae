import numpy as np
import pytest
import torch

import inarow
from inarow.agents.learners.neural.learner import masked_log_softmax
from inarow.agents.networks.layers import planes_of
from inarow.agents.networks.patterns import bridge
from inarow.agents.networks.patterns.compiled import forward
from inarow.agents.networks.patterns.network import PatternNet
from inarow.game import batch
from inarow.game.tally import make_tally, set_position
from tests.learners.games import true_rules

CASES = pytest.mark.parametrize(
    ("text", "nearby"), [("gomoku", True), ("9x12+squares", True), ("5x5", False), ("3x3", True)]
)


def prepared(text, nearby):
    game, rng = inarow.load_game(text), np.random.default_rng(0)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        network = PatternNet(game.shape, 32, 3, nearby=nearby)
        for weight in network.parameters():
            weight.data += 0.1 * torch.randn_like(weight)
    network.use_rules(true_rules(game))
    positions, _ = batch.random_openings(game, np.arange(30) % game.cells, rng)
    observations, masks = batch.observe(game, positions)
    return game, network, positions, masks, network(planes_of(observations, masks))


@CASES
def test_the_forward_pass_equals_torchs(text, nearby):
    game, network, positions, masks, (scores, grid_scores) = prepared(text, nearby)
    net, tally, ours = bridge.compiled(network), make_tally(), np.empty(game.cells, np.float32)
    for index, position in enumerate(positions):
        set_position(game.rules, tally, position)
        assert forward(net, game.rules, tally, ours) == pytest.approx(
            grid_scores[index].item(), abs=1e-4
        )
        legal = masks[index] != 0
        assert ours[legal] == pytest.approx(scores[index].detach().numpy()[legal], abs=1e-4)


@CASES
def test_the_gradient_equals_torchs(text, nearby):
    _, network, positions, masks, (scores, grid_scores) = prepared(text, nearby)
    rng = np.random.default_rng(1)
    policies = masks * rng.random(masks.shape, np.float32) ** 9
    policies /= policies.sum(axis=1, keepdims=True)
    policies[3], values = 0, rng.uniform(-1, 1, len(masks)).astype(np.float32)
    cross_entropy = -(torch.tensor(policies) * masked_log_softmax(scores, torch.tensor(masks))).sum(
        1
    )
    errors = (grid_scores.tanh() - torch.tensor(values)).square()
    theirs = (cross_entropy + 0.7 * errors).mean()
    ours, *parts = bridge.policy_value_losses(network, (positions, policies, values), 0.7)
    expected = [part.mean().item() for part in (theirs, cross_entropy, errors)]
    assert [ours.item(), *parts] == pytest.approx(expected, rel=1e-4)
    weights = [*network.parameters()]
    gradients = (
        torch.autograd.grad(loss, weights, materialize_grads=True) for loss in (ours, theirs)
    )
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-5)


def test_distant_cells_share_one_score_and_the_empty_board_has_none():
    _, _, _, _, (scores, _) = prepared("gomoku", True)
    shared = [row.round(decimals=5).unique(return_counts=True)[1].max() for row in scores[:2]]
    assert shared[0] < 50 < 225 - 33 <= shared[1]


@pytest.mark.parametrize("text", ["9x9+gravity", "9x9+misere"])
def test_gravity_and_misere_are_left_to_torch(text):
    _, network, _, _, (scores, _) = prepared(text, True)
    assert scores.isfinite().all()
    assert not bridge.compiles(network)
