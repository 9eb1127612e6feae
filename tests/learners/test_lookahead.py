import numpy as np
import pytest
import torch

import inarow
from inarow.agents.learners.lookahead import Lookahead
from inarow.agents.learners.mistakes import MistakeMemory, ordering_losses, runners_up
from inarow.game.encoding import positions_of
from inarow.solver import Solver
from tests.learners.games import random_games, scrambled, true_rules


def looked_ahead(rules_of, episodes, nodes, discount=1.0):
    shape = inarow.load_game(rules_of).shape
    return Lookahead(shape, true_rules(rules_of), nodes, discount).move_values(episodes)


@pytest.mark.parametrize("nodes", [30, 100_000])
@pytest.mark.parametrize(
    "text", ["3x3", "3x4k3+misere", "4x4+squares", "4x5+gravity", "4x4k3+gravity+misere", None]
)
def test_whatever_it_settles_is_what_the_solver_says(text, nodes):
    game = inarow.load_game(text or scrambled("4x4"))
    episodes = random_games(game, 30)
    values = looked_ahead(game, episodes, nodes)
    settled = ~np.isnan(values)
    exact = Solver(game, table_mb=4).move_values(positions_of(episodes.observations))
    assert np.array_equal(values[settled], exact[settled])
    assert not settled[episodes.masks == 0].any()
    share = settled.sum() / episodes.masks.sum()
    assert 0 < share < 1 if nodes == 30 else share > 0.95


def test_it_goes_by_the_rules_that_it_is_given_and_prefers_quick_wins():
    episodes = random_games("8x8k5", 20)
    played = np.arange(len(episodes)), episodes.actions
    usual, misere = (looked_ahead(game, episodes, 3000, 0.5) for game in ("8x8k5", "8x8k5+misere"))
    won = episodes.ends[episodes.results == 1] - 1
    assert set(usual[played][won]) == {1} == set(-misere[played][won])
    assert set(usual[played][won - 1]) == {-0.5}


def test_the_ordering_loss_asks_only_that_one_best_move_comes_first():
    known = torch.tensor(
        [[0.9, 0.5, 0, np.nan], [-1, np.nan, np.nan, np.nan], [-1, -0.5, np.nan, 1]]
    )
    legal = torch.tensor([[1, 1, 1, 0], [1, 1, 0, 0], [1, 1, 0, 0]]).bool()
    right, wrong = (torch.tensor([row] * 3) for row in ([-1.0, 1, -1, 9], [0.0, -1, 1, 9]))
    assert ordering_losses(right, known, legal).tolist() == pytest.approx([0, 0, 0], abs=1e-6)
    assert ordering_losses(wrong, known, legal).tolist() == pytest.approx([10, 10, 0], abs=1e-3)


def test_only_level_moves_are_held_back_and_never_the_favourite_among_them():
    level = np.array([[1, 1, 1, 0, 0], [0, 0, 0, 0, 0]], bool)
    values = np.float32([[0.1, 0.2, 0, 1, 1]] * 2)
    assert runners_up(values, level).tolist() == [[1, 0, 1, 0, 0], [0, 0, 0, 0, 0]]


def test_the_memory_keeps_the_latest_mistakes_and_draws_the_worst_most():
    memory, rng = MistakeMemory(cells=1, size=3), np.random.default_rng(0)
    numbers, losses = np.arange(6), np.float32([1, 1, 0, 0.2, 0, 1])
    for part in slice(2), slice(2, 6):
        memory.add(numbers[part, None], numbers[part], losses[part, None], losses[part])
    drawn = memory.legal[np.concatenate([memory.draw(1, rng) for _ in range(500)])]
    counts = np.bincount(drawn)
    assert set(drawn) == {1, 3, 5}
    assert counts[1] > 2 * counts[3]
