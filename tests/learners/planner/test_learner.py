import pickle

import numpy as np
import pytest
import torch

import inarow
from inarow.agents.learners.planner.learner import Planner, PlannerSettings
from inarow.agents.learners.planner.ordering import move_ranks, ordering_losses
from inarow.agents.learners.planner.replay import Examples, ReplayMemory
from inarow.game.encoding import positions_of
from inarow.solver.solver import Solver
from tests.learners.games import random_games, true_rules


def test_the_ordering_loss_asks_only_that_one_best_move_comes_first():
    ranks = torch.tensor([[1.0, 1, 0, 1], [-1, 0, 1, 1], [-1, -1, 1, 1]])
    legal = torch.tensor([[1, 1, 1, 0], [1, 1, 0, 0], [1, 1, 0, 0]]).bool()
    right, wrong = (torch.tensor([row] * 3) for row in ([-1.0, 1, -1, 9], [0.0, -0.5, 0.5, 9]))
    assert ordering_losses(right, ranks, legal).tolist() == pytest.approx([0, 0, 0], abs=1e-5)
    assert ordering_losses(wrong, ranks, legal).tolist() == pytest.approx([5, 5, 0], abs=0.02)


def test_moves_with_no_target_are_not_ranked_against_each_other():
    values = np.float32([[0.1, 0.4, -0.2, 0.7, 0.8]] * 2)
    targets = np.float32([[np.nan, np.nan, 1, -0.6, np.nan], [np.nan] * 5])
    legal = np.array([[1, 1, 1, 1, 0]] * 2, bool)
    solved = np.array([[0, 0, 0, 1, 0], [0] * 5], bool)
    ranks = move_ranks(values, targets, legal, solved)
    assert ranks[0, :4].tolist() == pytest.approx([0.4, 0.4, 0.9, -1])
    losses = ordering_losses(*map(torch.from_numpy, (values, ranks, legal)))
    assert losses[0] > 1
    assert losses[1].item() == pytest.approx(0, abs=1e-5)


def test_a_quicker_win_ranks_higher_but_every_win_is_above_the_rest():
    targets = np.float32([[1, 0.2, 0.95, 0, -0.2]])
    ranks = move_ranks(targets, targets, targets < 9, np.array([[1, 1, 0, 1, 1]], bool))
    assert (np.diff(ranks) < 0).all()


def test_a_planner_that_only_plays_carries_no_table_and_no_memory():
    assert len(pickle.dumps(inarow.load_player("pretrained:connect4"))) < 4_000_000


def test_the_memory_keeps_the_latest_examples_and_draws_the_worst_most():
    memory, rng = ReplayMemory(cells=1, size=3), np.random.default_rng(0)
    assert memory.draw(2, 5, rng).shape == (2, 0)
    numbers, losses = np.arange(6), np.float32([1, 1, 1, 1, 0, 0.1])
    examples = Examples(numbers[:, None], numbers, numbers, losses[:, None])
    for part in numbers[:2], numbers[2:]:
        memory.add(examples.select(part), losses[part])
    counts = np.bincount(memory.examples.legal[memory.draw(500, 2, rng).ravel()])
    assert counts[:3].sum() == 0 < counts[4]
    assert counts[3] > 2 * counts[5] > 4 * counts[4]


def test_a_player_of_exact_values_has_no_loss_and_makes_no_mistake_to_keep():
    game, rng = inarow.load_game("3x3"), np.random.default_rng(0)
    settings = PlannerSettings(name="planner", lookahead=10_000, discount=1)
    solver, episodes = Solver(game, table_mb=1), random_games(game, 20)

    def loss_and_mistakes(sign):
        def values(observations, masks):
            return np.float32(sign * masks * solver.move_values(positions_of(observations)))

        planner = Planner(game.shape, settings, 0)
        planner.found_rules = true_rules(game)
        planner.move_values = lambda _network, *seen: values(*seen)
        planner.training_values = lambda *seen: torch.tensor(values(*seen[:2]), requires_grad=True)
        loss = planner.learn(episodes, 0, rng)["loss"]
        return loss, planner.training_state()["mistakes/added"]

    assert loss_and_mistakes(1) == (pytest.approx(0, abs=1e-4), 0)
    assert min(loss_and_mistakes(-1)) > 1
