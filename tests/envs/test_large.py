import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

import inarow
from inarow.game.board import Board
from inarow.game.moves import random_legal_moves

SETTINGS = [
    {"game": "gomoku"},
    {"game": "9x13k4+misere", "opponent": "minimax:easy"},
    {"game": "10x12+gravity", "actions": "columns"},
]


def played(board, action, settings):
    by_column = "actions" in settings
    cells = [c for c in board.legal_moves if (c % board.game.columns if by_column else c) == action]
    return board.play(*cells) if action >= 0 else board


def assert_shows(observation, board, seat, settings):
    (grid,), (mask,) = board.observe("xo"[seat])
    mask = mask.reshape(board.game.shape).max(axis=0) if "actions" in settings else mask
    assert np.array_equal(observation["observation"], grid)
    assert np.array_equal(observation["action_mask"], mask)


@pytest.mark.parametrize("settings", SETTINGS)
def test_the_single_environment_follows_the_board(settings):
    env = gym.make("inarow/Board-v1", seat="random", **settings)
    check_env(env, skip_render_check=True)
    for seed in range(4):
        observation, info = env.reset(seed=seed)
        board, ended = played(Board(env.game), info["opponent_action"], settings), False
        while not ended:
            assert_shows(observation, board, info["seat"], settings)
            action = env.action_space.sample(observation["action_mask"])
            twin = copy.deepcopy(env) if board.ply < 2 else None
            observation, reward, ended, _, info = env.step(action)
            assert twin is None or twin.step(action)[-1] == info
            board = played(played(board, action, settings), info["opponent_action"], settings)
        assert (env.board, reward) == (board, board.result("xo"[info["seat"]]))
        assert_shows(observation, board, info["seat"], settings)


@pytest.mark.parametrize("settings", SETTINGS)
def test_the_vector_environment_follows_the_board(settings):
    envs, rng = (
        gym.make_vec("inarow/Board-v1", 5, seat="random", **settings),
        np.random.default_rng(0),
    )
    observations, infos = envs.reset(seed=0)
    boards = [played(Board(envs.game), reply, settings) for reply in infos["opponent_action"]]
    finished = 0
    for _ in range(120):
        actions = random_legal_moves(observations["action_mask"], rng)
        observations, rewards, ended, _, infos = envs.step(actions)
        for i, seat in enumerate(infos["seat"]):
            board = (
                Board(envs.game) if boards[i].finished else played(boards[i], actions[i], settings)
            )
            boards[i] = board = played(board, infos["opponent_action"][i], settings)
            assert_shows(
                {key: rows[i] for key, rows in observations.items()}, board, seat, settings
            )
            assert (ended[i], rewards[i]) == (board.finished, board.result("xo"[seat]) * ended[i])
        finished += ended.sum()
    assert finished >= 5
    assert envs.boards == boards


def test_a_taken_cell_loses_and_an_action_off_the_board_raises():
    envs = gym.make_vec("inarow/Board-v1", 2, game="gomoku", autoreset_mode="SameStep")
    envs.reset(options={"position": "o15a1"})
    with pytest.raises(inarow.InputError, match="from 0 to 224"):
        envs.step([225, 1])
    _, rewards, _, _, infos = envs.step([224, 223])
    assert (rewards.tolist(), infos["final_info"]["illegal_move"].tolist()) == ([-1, 0], [1, 0])
    env = gym.make("inarow/Board-v1", game="gomoku", render_mode="rgb_array")
    env.reset(options={"position": "o15a1"})
    assert env.step(224)[1:3] == (-1, True)
    assert env.render().shape == (960, 960, 3)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_checks_pass():
    api_test(inarow.pettingzoo_env("9x9k5"), num_cycles=100)
