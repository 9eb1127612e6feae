"""The environments stay as they were released."""

import hashlib

import gymnasium as gym
import numpy as np
import pytest

import inarow
from tests.envs.players import LowestCell


def highest_actions(observation):
    mask = observation["action_mask"]
    return mask.shape[-1] - 1 - mask[..., ::-1].argmax(axis=-1)


def seeded_play(num_envs, **settings):
    name = "inarow/Board-v1"
    env = gym.make_vec(name, num_envs, **settings) if num_envs else gym.make(name, **settings)
    record = [env.reset(seed=0)]
    for _ in range(60):
        observation = record[-1][0]
        playing = num_envs or observation["action_mask"].any()
        record.append(env.step(highest_actions(observation)) if playing else env.reset())
    return record


def in_full(returned):
    """Text with the order of keys, and the types of numbers and arrays."""
    with np.printoptions(threshold=10**6):
        return repr(returned)


def digest(record):
    return hashlib.sha256(in_full(record).encode()).hexdigest()[:12]


#: The digests are those of inarow 0.3.0.
RELEASED = [
    (None, {"seat": "random"}, "e4334c5cad50"),
    (None, {"seat": "o", "game": "6x7+gravity"}, "8162e9789edc"),
    (7, {"seat": "random"}, "e83157493cf5"),
    (7, {"seat": "x", "game": "8x8+misere"}, "60c2a5cf1797"),
]


@pytest.mark.parametrize(("num_envs", "settings", "released"), RELEASED)
def test_a_seed_gives_the_games_that_it_always_did(num_envs, settings, released):
    assert digest(seeded_play(num_envs, **settings)) == released


@pytest.mark.parametrize("num_envs", [None, 7])
def test_an_info_holds_only_numbers(num_envs):
    for *_, info in seeded_play(num_envs, seat="random", opponent=LowestCell()):
        assert {np.asarray(value).dtype.kind for value in info.values()} == {"i", "b"}


def test_keys_come_in_sorted_order():
    name, aec, keys = "inarow/Board-v1", inarow.pettingzoo_env(), ["action_mask", "observation"]
    assert list(gym.make(name).observation_space) == keys
    assert list(gym.make_vec(name, 2).single_observation_space) == keys
    assert list(aec.observation_space("player_1")) == list(aec.observe("player_1")) == keys


def test_pettingzoo_has_one_version():
    for env in inarow.pettingzoo_env(), inarow.pettingzoo_env(version=1):
        assert env.metadata["name"] == "inarow_v1"
        assert [info["seat"] for info in env.infos.values()] == [0, 1]
    with pytest.raises(inarow.InputError, match="version cannot be 0"):
        inarow.pettingzoo_env(version=0)
