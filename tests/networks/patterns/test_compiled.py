import numpy as np
import pytest
import torch

import inarow
from inarow.agents.learners.neural.learner import masked_log_softmax
from inarow.agents.networks.layers import planes_of
from inarow.agents.networks.patterns import bridge
from inarow.agents.networks.patterns.compiled import cached_forward, forward
from inarow.agents.networks.patterns.graph import graph_of
from inarow.agents.networks.patterns.network import PatternNet
from inarow.game import batch
from inarow.game.board import Board
from inarow.game.tally import make_tally, play, set_position
from tests.learners.games import true_rules

CASES = pytest.mark.parametrize(
    ("text", "min_marks"),
    [("gomoku", 1), ("gomoku", 3), ("9x12+squares", 2), ("5x5", 1), ("3x3", 4)],
)


def prepared(text, min_marks=1):
    game, rng = inarow.load_game(text), np.random.default_rng(0)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        network = PatternNet(game.shape, 32, 3, nearby=True, min_marks=min_marks)
        for weight in network.parameters():
            weight.data += 0.1 * torch.randn_like(weight)
    network.use_rules(true_rules(game))
    positions, _ = batch.random_openings(game, np.arange(30) % game.cells, rng)
    observations, masks = batch.observe(game, positions)
    return game, network, positions, masks, network(planes_of(observations, masks))


@CASES
def test_the_forward_pass_equals_torchs(text, min_marks):
    game, network, positions, masks, (scores, grid_scores) = prepared(text, min_marks)
    net, tally, ours = bridge.compiled(network).net, make_tally(), np.empty(game.cells, np.float32)
    for index, position in enumerate(positions):
        set_position(game.compiled, tally, position)
        assert forward(net, game.compiled, tally, ours) == pytest.approx(
            grid_scores[index].item(), abs=1e-4
        )
        legal = masks[index] != 0
        assert ours[legal] == pytest.approx(scores[index].detach().numpy()[legal], abs=1e-4)


def test_an_answer_is_kept_for_its_position_however_that_was_reached():
    game, network, *_ = prepared("gomoku")
    net, tally, scores = (
        bridge.compiled(network, "search").net,
        make_tally(),
        np.empty(game.cells, np.float32),
    )

    def answer(function, before, after):
        set_position(game.compiled, tally, Board(game).play_all(before).positions[0])
        for move in after:
            play(game.compiled, tally, move)
        return function(net, game.compiled, tally, scores), *scores

    kept = answer(cached_forward, [], [112, 113, 97])
    assert kept == answer(forward, [], [112, 113, 97])
    net.weights.numbers[:] += 1  # so that an answer shows when it was worked out
    assert answer(cached_forward, [97], [113, 112]) == kept
    assert answer(cached_forward, [113], [112, 97]) == answer(forward, [113], [112, 97])
    assert answer(forward, [97], [113, 112]) != kept


def test_an_answer_that_another_thread_has_half_written_is_not_used():
    game, network, positions, *_ = prepared("gomoku")
    net, tally = bridge.compiled(network, "search").net, make_tally()
    set_position(game.compiled, tally, positions[0])
    first, again = np.empty((2, game.cells), np.float32)
    value = cached_forward(net, game.compiled, tally, first)
    for torn in 0, game.cells - 1, game.cells:
        net.answers[:, torn] += 1
        assert cached_forward(net, game.compiled, tally, again) == value
        assert np.array_equal(first, again)


@CASES
@pytest.mark.slow
def test_the_gradient_equals_torchs(text, min_marks):
    _, network, positions, masks, (scores, grid_scores) = prepared(text, min_marks)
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
    _, _, _, _, (scores, _) = prepared("gomoku")
    shared = [row.round(decimals=5).unique(return_counts=True)[1].max() for row in scores[:2]]
    assert shared[0] < 50 < 225 - 33 <= shared[1]


@pytest.mark.parametrize(("min_marks", "cells"), [(1, 32), (2, 24), (4, 8), (5, 224)])
def test_a_cell_stays_in_the_graph_if_its_patterns_hold_enough_marks(min_marks, cells):
    game = inarow.load_game("gomoku")
    centre = Board(game).play(112).positions  # a cell at distance d shares 5 - d lines with it
    assert len(graph_of(game.compiled, centre, min_marks).actions) == cells


def test_a_cell_that_completes_a_short_pattern_is_never_left_out():
    game, network, *_ = prepared("9x9k3", min_marks=3)
    board = Board(game).play_all([1, 80, 2, 79])  # the corner 0 shares just one line with marks
    for scores in (
        network(planes_of(*board.observe()))[0][0].detach().numpy(),
        bridge.compiled(network).outputs(board.positions)[0][0],
    ):
        assert scores[72] == scores[63] != scores[0]


@pytest.mark.parametrize("text", ["9x9+gravity", "9x9+misere"])
def test_gravity_and_misere_are_left_to_torch(text):
    _, network, _, _, (scores, _) = prepared(text)
    assert scores.isfinite().all()
    assert not bridge.compiles(network)
