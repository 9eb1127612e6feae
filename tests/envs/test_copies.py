"""Environments are copied, pickled, and run in worker processes."""

import copy
import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv

import inarow
from tests.envs.players import LowestCell

ID = "inarow/Board-v1"
RUNS = Path(__file__).parents[1] / "data" / "format-1"
OPPONENTS = {
    "random": "random",
    "searches": {"minimax:hard": 1, "perfect": 1, "mcts:10": 1},
    "pretrained": "pretrained:3x3",
    "tree search": f"search:4:{RUNS / 'alphazero'}",
    "own": LowestCell(),
} | {run.name: run for run in sorted(RUNS.iterdir()) if run.is_dir()}


def play_on(env):
    record = []
    for _ in range(8):
        masks = env.action_masks()
        record.append(env.step(masks.argmax(axis=-1)) if masks.any() else env.reset())
    return record


@pytest.mark.parametrize("opponent", OPPONENTS.values(), ids=OPPONENTS)
def test_a_copy_plays_on_alike(opponent):
    settings = {"opponent": opponent, "seat": "random"}
    for env in gym.make(ID, **settings), gym.make_vec(ID, 4, **settings):
        env.reset(seed=0)
        play_on(env)
        copies = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
        expected = play_on(env)
        assert all(data_equivalence(play_on(twin), expected) for twin in copies)


def test_a_copy_of_the_pettingzoo_environment_has_its_own_board():
    env = inarow.pettingzoo_env("3x3+gravity", actions="columns")
    env.step(0)
    for twin in copy.deepcopy(env), pickle.loads(pickle.dumps(env)):
        twin.step(0)
        assert (str(env.board), str(twin.board)) == (".../.../x..", ".../o../x..")


@pytest.mark.parametrize("opponent", ["random", "minimax:easy"])
@pytest.mark.parametrize("vector", [False, True])
def test_copies_with_their_own_generators_get_their_own_replies(opponent, vector):
    env = gym.make_vec(ID, 1, opponent=opponent) if vector else gym.make(ID, opponent=opponent)
    env.reset(seed=0)

    def reply(seed):
        twin = copy.deepcopy(env)
        twin.np_random = np.random.default_rng(seed)
        return np.asarray(twin.step([4] if vector else 4)[-1]["opponent_action"]).item()

    replies = [reply(seed) for seed in range(40)]
    assert set(replies) == {0, 1, 2, 3, 5, 6, 7, 8}
    assert [reply(seed) for seed in range(5)] == replies[:5]


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_sb3s_workers_give_attributes_and_take_a_new_opponent():
    settings = {"env_kwargs": {"opponent": "minimax:easy", "seat": "o"}, "seed": 0}
    forked = {"vec_env_cls": SubprocVecEnv, "vec_env_kwargs": {"start_method": "fork"}}
    envs = make_vec_env(ID, 2, **settings, **forked)
    try:
        envs.reset()
        assert [masks().sum() for masks in envs.get_attr("action_masks")] == [8, 8]
        assert [opponent.depth for opponent in envs.get_attr("opponent")] == [0, 0]
        envs.env_method("set_opponent", {"perfect": 0, LowestCell(): 1})
        envs.reset()
        assert [(info["opponent"], info["opponent_action"]) for info in envs.reset_infos] == [
            (1, 0)
        ] * 2
    finally:
        envs.close()


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.slow
def test_forked_workers_play_a_network_after_torch_has_started_its_threads():
    code = f"""
import gymnasium as gym, inarow, torch
torch.set_num_threads(2)
torch.ones(2**20).exp().sum()
settings = dict(opponent="pretrained:5x5", seat="o")
inherited, fork = gym.make({ID!r}, **settings), dict(context="fork")
for envs in (
    gym.make_vec({ID!r}, 2, "async", fork, **settings),
    gym.vector.AsyncVectorEnv([lambda: inherited], **fork),
):
    assert (envs.reset()[1]["opponent_action"] >= 0).all()
    envs.close()
assert torch.get_num_threads() == 2
"""
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True) as process:
        try:
            assert process.wait(timeout=120) == 0
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)  # with the workers that hang
            raise
