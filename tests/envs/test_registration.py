import subprocess
import sys

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from stable_baselines3.common.env_checker import check_env as sb3_check_env

import inarow
from inarow.envs.vector import BoardVectorEnv
from tests.envs.players import LowestCell

ID = "inarow/Board-v1"
SETTINGS = [
    {"seat": "x"},
    {"seat": "o"},
    {"seat": "random", "game": "4x5+gravity", "opponent": "minimax:easy"},
    {"seat": "o", "game": "3x3+misere", "opponent": "perfect"},
    {"game": "6x7+gravity", "actions": "columns", "opponent": {"random": 1, "minimax:easy": 1}},
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_gymnasiums_checker_passes_without_a_warning(settings):
    check_env(gym.make(ID, **settings))


@pytest.mark.filterwarnings("ignore:.*image:UserWarning")
@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_sb3s_checker_passes(settings):
    sb3_check_env(gym.make(ID, render_mode="rgb_array", **settings), skip_render_check=False)


def test_make_vec_is_native_and_takes_player_text():
    envs = gym.make_vec(ID, num_envs=64, game="3x3", opponent="perfect", seat="random")
    assert isinstance(envs, BoardVectorEnv)
    envs.reset(seed=0)
    rewards = {reward for _ in range(20) for reward in envs.step(envs.action_masks().argmax(1))[1]}
    assert rewards == {-1, 0}


def test_a_seeded_reset_reaches_a_loaded_opponent():
    env = gym.make(ID, opponent="perfect", seat="o")
    first, again = ([env.reset(seed=seed) for seed in range(20)] for _ in range(2))
    assert data_equivalence(first, again)
    assert len({info["opponent_action"] for _, info in first}) > 1


def test_a_game_and_an_opponent_can_be_objects():
    env = gym.make(ID, game=inarow.Game(1, 4, [[0, 1]]), opponent=LowestCell(), seat="o")
    assert env.reset()[1]["opponent_action"] == 0
    assert env.step(3)[1:3] == (-1, True)
    with pytest.raises(inarow.InputError, match="3 is not a player"):
        gym.make(ID, opponent=3)


def test_gymnasium_can_collect_the_frames():
    env = gym.make(ID, render_mode="rgb_array_list")
    env.reset()
    env.step(0)
    assert len(env.render()) == 2


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(inarow.InputError, match=r'pip install ".\[pettingzoo\]"'):
        inarow.pettingzoo_env()


def test_registering_loads_no_compiler_and_playing_no_torch():
    code = f"""
import sys, gymnasium, inarow
assert {ID!r} in gymnasium.registry and "numba" not in sys.modules
gymnasium.make({ID!r}).reset()
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
