import numpy as np
import pytest
import torch

import inarow
from inarow.agents.networks.patterns.groups import Groups, largest
from tests.learners.games import pattern_learner, random_games, scrambled, true_rules


def knowing(game, **changes):
    """An untrained learner that has the right rules."""
    learner = pattern_learner(game, **changes)
    learner.load_weights(learner.weights() | true_rules(game).arrays())
    return learner


def test_sums_and_maxima_have_the_values_and_gradients_of_torchs_own():
    rng = np.random.default_rng(0)
    rows = torch.tensor(rng.normal(size=(6, 32)), dtype=torch.float32, requires_grad=True)
    groups = Groups(np.array([0, 2, 5, 2]), np.array([0, 3, 3, 4]), count=6)
    ours = torch.cat([groups.sum(rows), largest(rows, np.array([0, 4, 6]))])
    sums = [rows[[0, 2, 5]].sum(0), 0 * rows[0], rows[2]]
    theirs = torch.stack([*sums, rows[:4].amax(0).relu(), rows[4:].amax(0).relu()])
    assert torch.allclose(ours, theirs)
    weights = torch.tensor(rng.normal(size=(5, 32)))
    gradients = (torch.autograd.grad((both * weights).sum(), rows)[0] for both in (ours, theirs))
    assert torch.allclose(*gradients)


@pytest.mark.parametrize(
    ("game", "count"),
    [("4x4+misere", 32), ("8x5+gravity", 2), ("6x5", 4), ("8x8k5", 8), (scrambled("4x5"), 4)],
)
def test_scores_follow_the_declared_symmetries_in_any_batch(game, count):
    learner, episodes = knowing(game, column_hidden=[16, 16]), random_games(game, 5)
    scores = learner.scores(episodes.observations, episodes.masks)
    assert np.ptp(scores, axis=1).mean() > 0.05
    assert len(learner.symmetries_by_construction) == count
    cells = episodes.observations.reshape(len(episodes), -1, 2)
    for view in learner.symmetries_by_construction:
        turned = cells[:, view].reshape(episodes.observations.shape), episodes.masks[:, view]
        assert np.abs(learner.scores(*turned) - scores[:, view]).max() < 1e-5
    alone = learner.scores(episodes.observations[7:8], episodes.masks[7:8])
    assert np.abs(alone - scores[7]).max() < 1e-5


@pytest.mark.parametrize(("game", "used"), [("4x5+gravity", True), ("4x5", False)])
def test_the_layers_over_columns_count_only_under_gravity(game, used):
    learner, episodes = knowing(game, column_hidden=[16]), random_games(game, 5)
    before = learner.scores(episodes.observations, episodes.masks)
    learner.inner.average.columns.body[1].output.weight.data *= 2
    assert np.array_equal(before, learner.scores(episodes.observations, episodes.masks)) != used


def test_it_scores_a_full_board_and_knows_no_rules_at_first():
    full = np.stack([np.eye(3), 1 - np.eye(3)], axis=-1).astype(np.int8)[None]
    for learner in knowing("3x3"), pattern_learner("3x3"):
        assert np.isfinite(learner.scores(full, np.zeros((1, 9), np.int8))).all()
    assert np.ptp(learner.scores(0 * full, np.ones((1, 9), np.int8))) < 1e-6
    assert pattern_learner("3x3", network="mlp").symmetries_by_construction is None


@pytest.mark.parametrize("network", ["patterns", "conv"])
def test_a_warm_start_on_another_board_fills_both_networks(network):
    source = pattern_learner("3x3", network=network)
    source.learn(random_games("3x3", 50), 0, np.random.default_rng(0))
    learner = pattern_learner("4x5", network=network, average_over=10)
    learner.warm_start(source.weights(), (3, 3))
    learner, source = (getattr(one, "inner", one) for one in (learner, source))
    for copy in learner.network, learner.average:
        assert all(map(torch.equal, copy.parameters(), source.network.parameters()))


@pytest.mark.parametrize("game", ["4x5k3", "4x5", "3x4k3+gravity+misere", "2x6k2"])
def test_a_warm_start_guesses_the_old_shapes_until_games_correct_it(game):
    source, rng = pattern_learner("3x3"), np.random.default_rng(0)
    source.learn(random_games("3x3", 300), 0, rng)
    learner = pattern_learner(game)
    learner.warm_start(source.weights(), (3, 3))
    rows, columns = learner.shape
    assert learner.found_rules == true_rules(f"{rows}x{columns}k3")
    learner.learn(random_games(game, 600), 0, rng)
    assert learner.found_rules == true_rules(game)


@pytest.mark.parametrize(
    ("source", "target", "cause"),
    [
        ({"network": "mlp"}, {"network": "mlp"}, "weights for each cell"),
        ({}, {"hidden": [32]}, "learner.hidden"),
    ],
)
def test_a_warm_start_that_cannot_fit_says_why(source, target, cause):
    weights = pattern_learner("3x3", **source).weights()
    with pytest.raises(inarow.InputError, match=cause):
        pattern_learner("4x4", **target).warm_start(weights, (3, 3))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"hidden": [16, 32]}, "equal widths"),
        ({"column_hidden": [16, 32]}, "equal widths"),
        ({"network": "pattern"}, "mlp, conv, patterns or py:module:Net"),
    ],
)
def test_settings_that_do_not_fit_are_refused(changes, cause):
    with pytest.raises(inarow.InputError, match=cause):
        pattern_learner("3x3", **changes)
