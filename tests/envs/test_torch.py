"""TorchRL, and Gymnasium's wrapper for tensors, take the environments as they are."""

import gymnasium as gym
import pytest
import torch
from gymnasium.vector import AutoresetMode
from tensordict.nn import TensorDictModule
from torchrl.envs import GymEnv, GymWrapper, PettingZooWrapper, check_env_specs

import inarow
from tests.envs.players import LowestCell

ID = "inarow/Board-v1"
GAMES = [{"game": "3x3"}, {"game": "4x5+gravity", "actions": "columns"}]
FIRST_LEGAL = TensorDictModule(lambda masks: masks.argmax(dim=-1), ["action_mask"], ["action"])


def check_games(steps):
    """Each step adds to its own game, which ends on an empty mask and is followed by a new one."""
    after, ended = steps["next"], steps["next", "done"].squeeze(-1)
    assert ended.sum() > 3
    assert after["reward"][ended].any()
    assert not after["reward"][~ended].any()
    assert torch.equal(after["action_mask"].any(dim=-1).bool(), ~ended)
    own, own_after = (step["observation"][..., 0].sum(dim=(-1, -2)) for step in (steps, after))
    assert torch.equal(own_after, own + 1)
    assert torch.equal(own[..., 1:], own_after[..., :-1] * ~ended[..., :-1])


@pytest.mark.parametrize("settings", GAMES, ids=str)
def test_torchrl_plays_the_single_environment(settings):
    env = GymEnv(ID, categorical_action_encoding=True, seat="random", **settings)
    check_env_specs(env, seed=0)
    check_games(env.rollout(50, FIRST_LEGAL, break_when_any_done=False))


@pytest.mark.parametrize("settings", GAMES, ids=str)
def test_torchrl_plays_the_vector_environment(settings):
    envs = gym.make_vec(ID, 4, autoreset_mode=AutoresetMode.DISABLED, seat="random", **settings)
    env = GymWrapper(envs, categorical_action_encoding=True)
    check_env_specs(env, seed=0)
    check_games(env.rollout(20, FIRST_LEGAL, break_when_any_done=False))


@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")
@pytest.mark.parametrize("settings", GAMES, ids=str)
def test_torchrl_plays_the_pettingzoo_environment(settings):
    aec = inarow.pettingzoo_env(illegal_moves="raise", **settings)
    env = PettingZooWrapper(aec, use_mask=True)
    check_env_specs(env, seed=0)
    last = env.rollout(50)[-1]["next"]
    assert last["done"]
    rewards = [last[agent, "reward"].item() for agent in aec.possible_agents]
    assert rewards == [aec.board.result("x"), aec.board.result("o")]


@pytest.mark.parametrize("mode", AutoresetMode)
def test_gymnasium_turns_the_vector_environment_into_tensors(mode):
    envs = gym.wrappers.vector.NumpyToTorch(
        gym.make_vec(ID, 2, opponent=LowestCell(), autoreset_mode=mode)
    )
    envs.reset()
    for actions in [6, 6], [7, 2], [8, 8]:
        observations, rewards, _, _, infos = envs.step(torch.tensor(actions))
    final = infos.get("final_obs", observations)
    assert torch.equal(final["observation"][0, 2, :, 0], torch.ones(3, dtype=torch.int8))
    assert torch.equal(infos["seat"], torch.zeros(2, dtype=torch.int8))
    assert rewards.tolist() == [1, 0]


def test_gymnasium_turns_the_single_environment_into_tensors():
    env = gym.wrappers.NumpyToTorch(gym.make(ID, seat="o"))
    observation, _ = env.reset(seed=0)
    assert torch.equal(env.step(observation["action_mask"].argmax())[-1]["seat"], torch.tensor(1))
