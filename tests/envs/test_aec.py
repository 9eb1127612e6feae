import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.spaces import flatten
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo import test as checks
from pettingzoo.classic.connect_four import connect_four
from pettingzoo.classic.tictactoe import tictactoe

from inarow import pettingzoo_env
from inarow.envs.aec import BoardAECEnv
from inarow.errors import InputError
from inarow.game.definition import Game
from inarow.game.text.notation import parse_game

TIC_TAC_TOE = parse_game("3x3")
NAMES = ["3x3", "4x4", "6x6", "3x4k3", "8x8k5", "5x5+squares", "3x3+misere", "6x7+gravity", "2x2k1"]
VARIANTS = [*map(parse_game, NAMES), Game(2, 3, [[0, 5], [1, 2, 3]], misere=True, gravity=True)]
stand_ins = pytest.mark.parametrize(
    ("peer", "game", "settings"),
    [(tictactoe, "3x3", {}), (connect_four, "6x7+gravity", {"actions": "columns"})],
    ids=["tictactoe_v3", "connect_four_v3"],
)


def final_rewards(env):
    rewards = {}
    for agent in env.agent_iter():
        rewards[agent] = env.last()[1]
        env.step(None)
    return rewards


# Advice from which PettingZoo excuses its own board games by name.
@pytest.mark.filterwarnings("ignore:Observation:UserWarning")
@pytest.mark.parametrize("game", VARIANTS, ids=str)
def test_pettingzoos_checks_pass(game):
    checks.api_test(BoardAECEnv(game))
    if game.gravity:
        checks.api_test(BoardAECEnv(game, actions="columns"))
    checks.seed_test(lambda: BoardAECEnv(game))


def test_pettingzoos_render_check_passes():
    checks.render_test(lambda render_mode: BoardAECEnv(TIC_TAC_TOE, render_mode=render_mode))


@stand_ins
def test_it_stands_in_for_pettingzoos_own(peer, game, settings):
    ours, theirs, rng = pettingzoo_env(game, **settings), peer.env(), np.random.default_rng(0)
    assert ours.possible_agents == theirs.possible_agents
    assert ours.observation_spaces == theirs.observation_spaces
    assert ours.action_spaces == theirs.action_spaces
    for _ in range(30):
        ours.reset()
        theirs.reset()
        for agent, expected_agent in zip(ours.agent_iter(), theirs.agent_iter(), strict=True):
            observation, reward, ended, truncated, _ = ours.last()
            assert (agent, reward, ended, truncated) == (expected_agent, *theirs.last()[1:4])
            assert ours.rewards == theirs.rewards
            for observer in ours.possible_agents:
                expected = theirs.observe(observer)
                expected["action_mask"] *= not ended  # there, free cells stay in the last mask
                assert data_equivalence(ours.observe(observer), expected)
                flat = flatten(ours.observation_space(observer), ours.observe(observer))
                assert np.array_equal(flat, flatten(theirs.observation_space(observer), expected))
            legal = np.flatnonzero(observation["action_mask"])
            action = None if ended else np.int32(rng.choice(legal))
            ours.step(action)
            theirs.step(action)


def test_completing_a_pattern_loses_under_misere():
    env = BoardAECEnv(parse_game("3x3+misere"))
    env.reset(options={"position": "xx./oo./x.."})
    assert env.agent_selection == "player_2"
    env.step(5)
    assert final_rewards(env) == {"player_1": 1, "player_2": -1}
    with pytest.raises(ResetNeeded):
        env.step(None)


@stand_ins
def test_a_masked_out_action_is_scored_as_in_pettingzoos_own(peer, game, settings):
    ours, theirs = pettingzoo_env(game, **settings), peer.env()
    for env in ours, theirs:
        env.reset()
        while not env.last()[2]:
            culprit = env.agent_selection
            env.step(4)
    assert [agent for agent, info in ours.infos.items() if info["illegal_move"]] == [culprit]
    assert (
        final_rewards(ours)
        == final_rewards(theirs)
        == dict.fromkeys(ours.possible_agents, 0) | {culprit: -1}
    )


@pytest.mark.parametrize("action", [4, 9, -1, None, 0.0])
def test_a_refused_action_changes_nothing(action):
    env = BoardAECEnv(TIC_TAC_TOE, illegal_moves="raise")
    env.reset()
    env.step(4)
    before = env.last()
    with pytest.raises(InputError):
        env.step(action)
    assert data_equivalence(env.last(), before)


def test_the_picture_has_the_height_asked_for():
    env = BoardAECEnv(TIC_TAC_TOE, render_mode="rgb_array", screen_height=100)
    assert env.render().shape == (100, 100, 3)
    with pytest.raises(InputError, match="screen_height must be from 3 to 4096"):
        BoardAECEnv(TIC_TAC_TOE, screen_height=10**6)
