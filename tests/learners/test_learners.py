from dataclasses import replace

import numpy as np
import pytest
import torch

import inarow
from inarow.agents.catalog import build_learner, learner_settings
from inarow.agents.learners.base import GreedyPlayer
from inarow.agents.learners.exploration import softmax_moves
from inarow.agents.learners.neural.learner import masked_log_softmax
from inarow.agents.learners.neural.muon import _orthogonal
from inarow.agents.learners.neural.q_lambda import move_targets
from inarow.agents.learners.ppo import lambda_returns
from inarow.game import batch
from inarow.game.board import Board
from tests.training.rounds import random_round
from tests.training.tiny import BLIND, LEARNERS

GAME = inarow.load_game("3x3")
X_WINS = [0, 3, 1, 4, 2]
TIED = [0, 1, 2, 4, 3, 5, 7, 6, 8]


def new_learner(name, game=GAME, **changes):
    return build_learner(game, learner_settings({"name": name, **LEARNERS[name], **changes}), 0)


def episodes_of(*lines):
    seen = [
        Board(GAME).play_all(line[:ply]).observe() for line in lines for ply in range(len(line))
    ]
    ends = [Board(GAME).play_all(line) for line in lines]
    return inarow.Episodes(
        *map(np.concatenate, zip(*seen, strict=True)),
        actions=np.concatenate(lines),
        own=np.ones(len(seen), bool),
        ends=np.cumsum([len(line) for line in lines]),
        results=np.array([-board.result(board.seat) for board in ends], np.int8),
    )


def played_values(learner, episodes):
    scores = learner.scores(episodes.observations, episodes.masks)
    return scores[np.arange(len(episodes)), episodes.actions]


def explored(learner, observations, masks, rng):
    answer = learner.explore(observations, masks, 0.5, rng)
    return answer if isinstance(answer, inarow.Explored) else inarow.Explored(answer)


def as_bytes(learner):
    return {name: array.tobytes() for name, array in learner.weights().items()}


@pytest.mark.parametrize("name", BLIND)
def test_one_stream_gives_the_same_weights_whatever_the_rules(name):
    rng = np.random.default_rng(0)
    stream = [random_round(GAME, count=50, rng=rng) for _ in range(3)]

    def trained(game, rounds):
        learner, rng = new_learner(name, inarow.load_game(game)), np.random.default_rng(1)
        moves = []
        for episodes in rounds:
            chosen = explored(learner, episodes.observations, episodes.masks, rng)
            moves += chosen.moves.tolist()
            learner.learn(replace(episodes, notes=chosen.by_cell | chosen.by_position), 0.5, rng)
        return as_bytes(learner), moves

    assert trained("3x3", stream) == trained("3x3k2+misere+gravity", stream)
    reversed_results = [replace(episodes, results=-episodes.results) for episodes in stream]
    assert trained("3x3", stream)[0] != trained("3x3", reversed_results)[0]


def test_returns_flip_with_the_side_and_never_cross_games():
    episodes = episodes_of(X_WINS, TIED, [0, 3, 1, 4, 8, 5])
    assert episodes.returns().tolist() == [1, -1, 1, -1, 1] + [0] * 9 + [-1, 1] * 3
    parts = list(episodes.batches(7))
    assert [len(part) for part in parts] == [5, 9, 6]
    assert np.array_equal(np.concatenate([part.returns() for part in parts]), episodes.returns())


@pytest.mark.parametrize("name", ["montecarlo", "qlearning"])
def test_the_losers_last_move_learns_from_a_loss_and_a_tie_is_exactly_zero(name):
    learner, episodes = new_learner(name, discount=1), episodes_of(X_WINS, TIED)
    learner.learn(episodes, 0, np.random.default_rng(0))
    # x's second move is not yet known to win, as o has replies that were never tried.
    assert played_values(learner, episodes).tolist() == [0, 0, 0, -1, 1] + [0] * 9


def test_monte_carlo_credits_results_alone_where_q_learning_uses_its_own_values():
    won, thrown_away = episodes_of(X_WINS), episodes_of([0, 3, 1, 4, 8, 5])
    learned = {}
    for name in "montecarlo", "qlearning":
        learner = new_learner(name, discount=1, learning_rate=0.5)
        for episodes in won, thrown_away:
            learner.learn(episodes, 0, np.random.default_rng(0))
        learned[name] = played_values(learner, won)[3]
    assert learned == {"montecarlo": -0.5, "qlearning": -0.375}


def test_q_targets_ignore_masked_cells_and_do_not_blame_a_move_for_a_later_blunder():
    episodes = episodes_of(X_WINS, TIED)
    values = np.where(episodes.masks, 0.25, 1e9).astype(np.float32)
    settled = np.zeros(len(episodes), bool)
    arrays = settled, episodes.masks, episodes.actions, episodes.ends, episodes.results

    def targets(discount=1.0, trace=1.0, margin=0.0):
        return move_targets(values, *arrays, discount, trace, margin).tolist()

    assert targets() == episodes.returns().tolist()
    assert targets(discount=0.5, trace=0.0)[2:5] == [-0.125, -0.125, 1]
    values[3, X_WINS[3]] = 0.125  # o now knows better than the move that it lost by
    assert targets()[2:5] == [-0.25, -1, 1]
    assert targets(margin=0.25)[2:5] == [1, -1, 1]
    settled[3] = True
    assert targets(margin=0.25)[2:5] == [-0.125, 0.125, 1]


def test_lambda_returns_run_from_the_next_value_to_the_result():
    episodes = episodes_of(X_WINS, TIED)
    values = np.full(len(episodes), 0.25, np.float32)
    ends = episodes.ends, episodes.results
    assert np.array_equal(lambda_returns(values, *ends, 1.0, 1.0), episodes.returns())
    assert lambda_returns(values, *ends, 1.0, 0.0)[:5].tolist() == [-0.25] * 4 + [1]


def test_ppo_does_not_imitate_its_opponent():
    episodes = replace(episodes_of(X_WINS), own=np.zeros(5, bool))
    learner = new_learner("ppo", value_weight=0)
    before = as_bytes(learner)
    learner.learn(episodes, 0, np.random.default_rng(0))
    assert as_bytes(learner) == before
    learner.learn(episodes_of(X_WINS), 0, np.random.default_rng(0))
    assert as_bytes(learner) != before


@pytest.mark.parametrize("name", LEARNERS)
def test_exploring_and_playing_keep_to_the_mask(name):
    game, rng = inarow.load_game("4x5+gravity"), np.random.default_rng(0)
    observations, masks = batch.observe(
        game, batch.random_openings(game, np.arange(200) % 19, rng)[0]
    )
    learner = new_learner(name, game)
    moves = explored(learner, observations, masks, rng).moves
    for actions in moves, GreedyPlayer(learner).act(observations, masks):
        assert masks[np.arange(200), actions].all()


def test_a_fresh_table_plays_the_lowest_cell_and_survives_a_full_board():
    player = GreedyPlayer(new_learner("qlearning"))
    assert player.act(*Board(GAME).play(0).observe()).tolist() == [1]
    assert np.isfinite(player.scores(*Board(GAME).play_all(TIED).observe())).all()


def test_a_grid_that_a_table_never_saw_scores_zero_however_full_it_is():
    learner, unseen = new_learner("qlearning"), Board(GAME).play_all(TIED).observe()
    for cell in range(9):  # each adds one grid, with a value
        seen, won = Board(GAME).play(cell).observe(), np.int8([1])
        moves = np.array([(cell + 1) % 9]), np.array([True]), np.array([1])
        learner.learn(inarow.Episodes(*seen, *moves, won), 0, np.random.default_rng(0))
        assert learner.scores(*seen).any()
        assert not learner.scores(*unseen).any()


def test_softmax_is_masked_first_and_has_no_nan_with_huge_logits_or_no_moves():
    logits = torch.tensor([[1e30, -1e30, 5.0], [0.0, 0.0, 1e30], [1.0, 2.0, 3.0]])
    log_policy = masked_log_softmax(logits, torch.tensor([[0, 1, 0], [1, 1, 0], [0, 0, 0]]))
    assert log_policy.exp()[:2].tolist() == [[0, 1, 0], [0.5, 0.5, 0]]
    assert torch.isfinite(log_policy.exp() * log_policy).all()


def test_softmax_moves_follow_their_probabilities():
    scores = np.tile(2 * np.log([1, 3, 1e30], dtype=np.float32), (20_000, 1))
    masks = np.tile(np.int8([1, 1, 0]), (20_000, 1))
    moves = softmax_moves(scores, masks, 2.0, np.random.default_rng(0))
    assert np.bincount(moves, minlength=3) / 20_000 == pytest.approx([0.25, 0.75, 0], abs=0.01)


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_muon_evens_out_singular_values_and_keeps_directions(shape):
    matrix = torch.from_numpy(np.random.default_rng(0).normal(size=shape))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    uneven = left @ torch.diag(torch.logspace(0, -2, 8, dtype=torch.float64)) @ right
    assert (left.T @ _orthogonal(uneven[None])[0] @ right.T).numpy() == pytest.approx(
        np.eye(8), abs=0.35
    )


@pytest.mark.parametrize("optimiser", ["adam", "muon"])
@pytest.mark.parametrize("text", ["4x4", "3x5", "4x4+gravity"])
def test_a_tied_network_learns_and_scores_all_images_alike(text, optimiser):
    game, rng = inarow.load_game(text), np.random.default_rng(0)
    episodes = random_round(game, count=50, rng=rng)
    learner = new_learner("dqn", game, optimiser=optimiser, learning_rate=0.01)
    learner.use_symmetries(game.symmetries)
    losses = [learner.learn(episodes, 0, rng)["loss"] for _ in range(10)]
    assert losses[-1] < losses[0]

    scores = learner.scores(episodes.observations, episodes.masks)
    assert np.ptp(scores, axis=1).mean() > 0.05
    cells = episodes.observations.reshape(len(episodes), -1, 2)
    for view in game.symmetries:
        turned = cells[:, view].reshape(episodes.observations.shape), episodes.masks[:, view]
        assert learner.scores(*turned) == pytest.approx(scores[:, view], abs=1e-4)


def test_the_average_lengthens_over_the_run():
    learner, episodes = new_learner("ppo", final_average_over=10**9), episodes_of(X_WINS)
    untrained = as_bytes(learner)
    learner.learn(episodes, 0, np.random.default_rng(0))
    assert all(map(torch.equal, learner.average.parameters(), learner.network.parameters()))
    assert as_bytes(learner) != untrained
    before = played_values(learner, episodes)
    learner.learn(episodes, 0.5, np.random.default_rng(0))
    assert played_values(learner, episodes) == pytest.approx(before, abs=1e-6)
    assert not all(map(torch.equal, learner.average.parameters(), learner.network.parameters()))
