"""Version 0 stays as it was released, and version 1 differs from it only in form."""

import hashlib

import gymnasium as gym
import numpy as np
import pytest

import inarow
from tests.envs.players import LowestCell

pytestmark = pytest.mark.filterwarnings("ignore:.*out of date:DeprecationWarning")


def highest_actions(observation):
    mask = observation["action_mask"]
    return mask.shape[-1] - 1 - mask[..., ::-1].argmax(axis=-1)


def seeded_play(version, num_envs, **settings):
    name = f"inarow/Board-v{version}"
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


#: The digests are those of inarow 0.1.0.
RELEASED = [
    (None, {"seat": "random"}, "92f19009ba49"),
    (None, {"seat": "o", "game": "6x7+gravity"}, "2be744d073b5"),
    (7, {"seat": "random"}, "dcd44f1bd25f"),
    (7, {"seat": "x", "game": "8x8+misere"}, "42cc15c08a88"),
]


@pytest.mark.parametrize(("num_envs", "settings", "released"), RELEASED)
def test_a_seed_gives_version_0_the_games_that_it_always_did(num_envs, settings, released):
    assert digest(seeded_play(0, num_envs, **settings)) == released


@pytest.mark.parametrize("num_envs", [None, 7])
def test_version_1_has_sorted_keys_and_numbers_for_seats(num_envs):
    settings = {"seat": "random", "opponent": LowestCell()}
    records = (seeded_play(version, num_envs, **settings) for version in (0, 1))
    for (old, *old_rest, old_info), (new, *new_rest, new_info) in zip(*records, strict=True):
        assert in_full([new, new_rest]) == in_full([dict(sorted(old.items())), old_rest])
        assert np.array_equal(new_info["seat"], old_info["seat"] == "o")
        assert {np.asarray(value).dtype.kind for value in new_info.values()} == {"i", "b"}


@pytest.mark.parametrize(
    ("version", "keys"), [(0, ["observation", "action_mask"]), (1, ["action_mask", "observation"])]
)
def test_spaces_keep_their_versions_order(version, keys):
    name, aec = f"inarow/Board-v{version}", inarow.pettingzoo_env(version=version)
    assert list(gym.make(name).observation_space) == keys
    assert list(gym.make_vec(name, 2).single_observation_space) == keys
    assert list(aec.observation_space("player_1")) == list(aec.observe("player_1")) == keys


def test_pettingzoo_is_version_0_unless_asked():
    old, new = inarow.pettingzoo_env(), inarow.pettingzoo_env(version=1)
    assert (old.metadata["name"], new.metadata["name"]) == ("inarow_v0", "inarow_v1")
    assert [info["seat"] for info in old.infos.values()] == ["x", "o"]
    assert [info["seat"] for info in new.infos.values()] == [0, 1]
