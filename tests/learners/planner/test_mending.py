import copy
from functools import partial

import numpy as np
import pytest
import torch

import inarow
from inarow.agents.episodes import Counterexamples
from inarow.agents.learners.base import GreedyPlayer
from inarow.agents.learners.planner.lookahead import Lookahead
from inarow.agents.learners.planner.mending import Constraints, find_mistakes, mend
from inarow.agents.learners.planner.natural_gradient import NaturalGradient
from inarow.game import batch
from inarow.game.arrays import NO_MOVE, TIE, WIN
from inarow.game.board import Board
from inarow.kernels.bits import bitboard_of, cells_of
from inarow.training.rounds import LEARNER, episodes_of
from tests.learners.games import pattern_learner, random_games, true_rules

GAME = inarow.load_game("3x3")
LEAD = np.float32([0.01])
#: After x's corner, o's edge loses. Its two later moves are forced or too late.
LOST_AS_O = [0, 1, 4, 8, 6, 3, 2]
EXACT = partial(Lookahead((3, 3), true_rules("3x3"), 1, 1).separate_values, nodes=10**6)


def games_as_o(*lines):
    padded = np.int8([line + [NO_MOVE] * (GAME.cells - len(line)) for line in lines])
    sides = np.array([[LEARNER + 1, LEARNER]] * len(lines))
    return episodes_of(GAME, batch.empty_positions(len(lines)), sides, padded)


def mistakes_in(lines, goal, values=EXACT, most=99):
    found = find_mistakes(games_as_o(*lines), np.int8([goal] * len(lines)), values, most)
    return {
        tuple(p): cells_of(g) for p, g in zip(found.positions.tolist(), found.good, strict=True)
    }


def after(*moves):
    return tuple(Board(GAME).play_all(moves).positions[0].tolist())


def test_the_mistake_is_the_last_move_that_let_the_goal_slip_and_counts_once():
    other_ending = [*LOST_AS_O[:5], 2, 3]
    assert mistakes_in([LOST_AS_O, other_ending], TIE) == {after(0): (4,)}


def test_a_goal_that_was_never_within_reach_has_no_mistake():
    assert mistakes_in([LOST_AS_O], WIN) == {}


def test_where_the_look_ahead_cannot_tell_any_other_move_is_worth_a_try():
    def unknown(positions):
        return np.full((len(positions), 9), np.nan, np.float32)

    assert mistakes_in([LOST_AS_O], TIE, unknown) == {after(*LOST_AS_O[:5]): (2, 5, 7)}


def trained(**changes):
    learner = pattern_learner("3x3", lookahead=100, average_over=2, **changes)
    learner.learn(random_games("3x3", 300), 0, np.random.default_rng(0))
    return learner


@pytest.mark.parametrize("network", ["patterns", "mlp"])
def test_mending_changes_the_move_there_and_few_others(network):
    learner, others = trained(network=network), random_games("3x3", 200, seed=1)
    player, sample = GreedyPlayer(learner), (others.observations, others.masks)
    board, before = Board(GAME).play_all([0, 1, 5]), player.act(*sample)
    scores = learner.scores(*board.observe())[0]
    runner_up = sorted(board.legal_moves, key=scores.__getitem__)[-2]
    moves = np.array([[bitboard_of(board.legal_moves)], [1 << runner_up]])
    assert mend(
        learner.inner.average,
        Constraints(board.positions, *moves, LEAD),
        *sample,
        np.random.default_rng(0),
    )
    assert player.act(*board.observe()) == runner_up
    after_, chosen = learner.scores(*sample), np.arange(len(before))
    assert np.mean(after_[chosen, player.act(*sample)] - after_[chosen, before] > 1e-4) < 0.1


def test_what_cannot_be_mended_leaves_the_weights_as_they_were():
    learner, games = trained(), random_games("3x3", 50)
    before = copy.deepcopy(learner.weights())
    # By its construction, the network scores all four corners alike.
    one_corner = Constraints(batch.empty_positions(1), np.array([0b111111111]), np.array([1]), LEAD)
    rng = np.random.default_rng(0)
    assert not mend(learner.inner.average, one_corner, games.observations, games.masks, rng)
    assert all(np.array_equal(before[name], array) for name, array in learner.weights().items())


def test_a_learner_mends_up_to_its_limit_between_two_rounds_of_training():
    learner, games, rng = trained(mending=1), random_games("3x3", 50), np.random.default_rng(0)
    first, second = (
        Counterexamples(games_as_o(line), np.int8([TIE]), games.observations, games.masks)
        for line in (LOST_AS_O, [4, 1, 0, 8, 6, 3, 2])
    )
    assert learner.mend(first, rng)
    assert GreedyPlayer(learner).act(*Board(GAME).play(0).observe()) == 4
    assert not learner.mend(second, rng)
    learner.learn(games, 0, rng)
    assert learner.mend(second, rng)
    assert not trained().mend(first, rng)


def test_the_natural_gradient_spares_what_the_sample_depends_on():
    network, rng = torch.nn.Linear(2, 3, bias=False), np.random.default_rng(0)
    typical, rare = torch.tensor([[1.0, 0]] * 64), torch.tensor([[1.0, 1]])
    before = network(typical).detach(), network(rare).detach()
    gradient = NaturalGradient(network, (network(typical) for _ in range(16)), rng)
    gradient.descend(network(rare)[0, 0], gain=1)
    assert (network(rare) - before[1])[0, 0].item() == pytest.approx(-1)
    assert (network(typical) - before[0]).abs().max() < 0.05  # a plain gradient moves it by 0.5


def test_the_games_to_be_mended_inform_the_rules():
    learner, games = pattern_learner("3x3", lookahead=9, mending=9), games_as_o(LOST_AS_O)
    found = Counterexamples(games, np.int8([TIE]), games.observations, games.masks)
    assert not learner.mend(found, np.random.default_rng(0))
    (pattern,) = learner.found_rules.patterns
    assert {*pattern} <= {*LOST_AS_O[::2]}
