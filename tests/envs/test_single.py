import copy
from collections import Counter

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import assume, given
from hypothesis import strategies as st

from inarow.agents.players.random import RandomPlayer
from inarow.envs.single import BoardEnv
from inarow.errors import InputError
from inarow.game.arrays import ONGOING, SEATS
from inarow.game.board import Board
from inarow.game.text.notation import parse_game
from tests.envs.players import Scripted
from tests.strategies import games

TIC_TAC_TOE = parse_game("3x3")
OPPONENTS = ["random", RandomPlayer()]


def started(opponent="random", position=None, game=TIC_TAC_TOE, **settings):
    env = BoardEnv(game, opponent, **settings)
    env.reset(seed=0, options={"position": position})
    return env


def episodes(env, seed, count=10):
    """Everything that the environment returns while the agent takes the lowest legal cell."""
    record = []
    for episode in range(count):
        record.append(env.reset(seed=None if episode else seed))
        while env.action_masks().any():
            record.append(env.step(env.action_masks().argmax()))
    return record


@given(
    games() | st.sampled_from(["8x8", "6x7+gravity", "3x4k3+misere"]).map(parse_game),
    st.sampled_from(OPPONENTS),
    st.sampled_from(["x", "o", "random"]),
    st.integers(0, 1000),
)
def test_a_game_follows_the_board(game, opponent, seat, seed):
    assume(seat == "x" or min(map(len, game.patterns)) > 1)
    env, board, rng = BoardEnv(game, opponent, seat=seat), Board(game), np.random.default_rng(seed)
    (observation, info), reward, ended = env.reset(seed=seed), 0, False
    drawn = SEATS[info["seat"]]
    assert seat in ("random", drawn)
    while True:
        if info["opponent_action"] >= 0:
            board = board.play(info["opponent_action"])
        grid, mask = board.observe(drawn)
        assert data_equivalence(observation, {"observation": grid[0], "action_mask": mask[0]})
        assert (env.board, env.board.last_move) == (board, board.last_move)
        assert board.result(SEATS[info["seat"]]) == (reward if ended else ONGOING)
        if ended:
            break
        assert reward == 0
        board = board.play(action := rng.choice(board.legal_moves))
        observation, reward, ended, truncated, info = env.step(action)
        assert (type(reward), type(ended), truncated) == (float, bool, False)


@pytest.mark.parametrize("opponent", OPPONENTS)
@pytest.mark.parametrize(
    ("position", "seat", "action", "reward"),
    [
        ("xox/oxo/ox.", "x", 8, "1.0"),  # a win on the last free cell
        ("xox/xoo/ox.", "x", 8, "0.0"),
        ("xox/xo./ox.", "o", 5, "0.0"),  # the reply ties, and the reward is not -0.0
        ("xox/oxo/.x.", "o", 6, "-1.0"),
    ],
)
def test_the_last_reward_is_the_agents_result(opponent, position, seat, action, reward):
    _, given_reward, ended, _, _ = started(opponent, position, seat=seat).step(action)
    assert (str(given_reward), ended) == (reward, True)


def test_the_opponent_sees_its_own_marks_in_plane_0():
    opponent = Scripted(8)
    started(opponent).step(0)
    [(observations, masks)] = opponent.seen
    assert np.argwhere(observations).tolist() == [[0, 0, 0, 1]]
    assert masks.tolist() == [[0, 1, 1, 1, 1, 1, 1, 1, 1]]


def test_the_built_in_opponent_is_uniform_from_move_to_move():
    env, replies = started(game=parse_game("1x6k6")), Counter()
    for _ in range(6000):
        env.reset()
        first = env.step(0)[-1]["opponent_action"]
        replies[first, env.step(env.action_masks().argmax())[-1]["opponent_action"]] += 1
    assert list(replies.values()) == pytest.approx([400] * 15, abs=70)


@pytest.mark.parametrize("opponent", OPPONENTS)
def test_a_seed_repeats_the_seats_the_replies_and_the_infos(opponent):
    env = BoardEnv(TIC_TAC_TOE, opponent, seat="random")
    first, other, again = (episodes(env, seed) for seed in (1, 2, 1))
    assert data_equivalence(first, again)
    assert not data_equivalence(first, other)
    assert {returned[-1]["seat"] for returned in first} == {0, 1}


def test_nothing_returned_is_shared():
    env = BoardEnv(TIC_TAC_TOE)
    expected = copy.deepcopy(record := episodes(env, 0))
    assert len({id(returned[-1]) for returned in record}) == len(record)
    for observation, *_ in record:
        assert observation["observation"].max() <= 1
        for array in observation.values():
            array[:] = 7
    assert data_equivalence(episodes(env, 0), expected)


def test_a_column_is_the_move_on_its_lowest_free_cell():
    game, rng = parse_game("8x8+gravity"), np.random.default_rng(0)  # it has the sign bit
    by_cell, by_column = (
        BoardEnv(game, seat="random", actions=kind) for kind in ("cells", "columns")
    )
    assert by_column.action_space.n == 8
    for seed in range(20):
        expected, returned = by_cell.reset(seed=seed), by_column.reset(seed=seed)
        while True:
            cells = expected[0]["action_mask"].nonzero()[0]
            expected[0]["action_mask"] = expected[0]["action_mask"].reshape(8, 8).max(axis=0)
            expected[-1]["opponent_action"] = int(np.fmod(expected[-1]["opponent_action"], 8))
            assert data_equivalence(returned, expected)
            if not len(cells):
                break
            expected, returned = by_cell.step(cell := rng.choice(cells)), by_column.step(cell % 8)


def test_a_full_column_loses_and_a_cell_is_outside_the_space():
    env = started(position="x../o../xo.", game=parse_game("3x3+gravity"), actions="columns")
    with pytest.raises(InputError, match="from 0 to 2, not 8"):
        env.step(8)
    _, reward, ended, _, info = env.step(0)
    assert (reward, ended, info["illegal_move"]) == (-1, True, True)


@pytest.mark.parametrize(("game", "action"), [("3x3", 6), ("3x3+gravity", 0), ("3x3+misere", 7)])
def test_a_masked_out_cell_loses(game, action):
    env = started(position=".../.../xo.", game=parse_game(game))
    observation, reward, ended, _, info = env.step(action)
    assert (reward, ended, info["illegal_move"]) == (-1, True, True)
    assert np.argwhere(observation["observation"]).tolist() == [[2, 0, 0], [2, 1, 1]]
    assert not observation["action_mask"].any()


@pytest.mark.parametrize("action", [0, 9, -1, 2**70, 1.0, "1", None, [1], np.array([1, 2])])
def test_a_refused_action_changes_nothing(action):
    env, twin = (started(position="xo./.../...", illegal_moves="raise") for _ in range(2))
    with pytest.raises(InputError, match=r"from 0 to 8|mask rules out"):
        env.step(action)
    assert data_equivalence(env.step(4), twin.step(4))


def test_an_action_outside_the_space_raises_by_default_too():
    with pytest.raises(InputError, match="from 0 to 8, not 9"):
        started().step(9)


@pytest.mark.parametrize("action", [np.int32(4), np.uint8(4), np.array(4)])
def test_any_integer_type_is_an_action(action):
    assert data_equivalence(started().step(action), started().step(4))


@pytest.mark.parametrize("answer", [4, 9, -1, 1.5])
def test_an_opponents_bad_move_raises_and_changes_nothing(answer):
    env = started(Scripted(answer, 0))
    with pytest.raises(InputError):
        env.step(4)
    env.step(4)
    assert str(env.board) == "o../.x./..."


def test_a_step_needs_a_game_in_progress():
    with pytest.raises(ResetNeeded):
        BoardEnv(TIC_TAC_TOE).step(0)
    env = started(position="xx./oo./...")
    env.step(2)
    with pytest.raises(ResetNeeded):
        env.step(5)
    assert str(env.board) == "xxx/oo./..."


def test_the_opponent_opens_from_a_position_and_other_options_are_ignored():
    env = BoardEnv(TIC_TAC_TOE, Scripted(8))
    _, info = env.reset(options={"position": "x../.../...", "colour": "red"})
    assert (str(env.board), info["opponent_action"]) == ("x../.../..o", 8)
    env.reset(options={"colour": "red"})
    assert env.board == Board(TIC_TAC_TOE)


@pytest.mark.parametrize(
    ("position", "seat", "message"),
    [
        ("xxx/oo./...", "o", "game is over"),
        ("xx./oo./...", "o", "x could end the game on c1"),
        ("xx./oo./...", "random", "before the agent moves"),
        ("xox/xoo/ox.", "o", "x could end the game on c3"),
        ("xx./.../...", "x", "impossible"),
    ],
)
def test_a_start_where_the_agent_might_not_move_is_refused(position, seat, message):
    env = started(seat=seat)
    before = env.board
    with pytest.raises(InputError, match=message):
        env.reset(options={"position": position})
    assert env.board == before


@pytest.mark.parametrize(
    ("game", "settings", "message"),
    [
        ("3x3", {"seat": "O"}, "seat cannot be 'O'. Did you mean 'o'"),
        ("3x3", {"seat": 1}, "Choose from: x, o, random"),
        ("3x3", {"illegal_moves": "ignore"}, "Choose from: lose, raise"),
        ("3x3", {"render_mode": "rgb"}, "render_mode cannot be 'rgb'"),
        ("3x3", {"actions": "columns"}, "needs a game with gravity, which 3x3 lacks"),
        ("3x3+gravity", {"actions": "column"}, "Did you mean 'columns'"),
        ("3x3k1", {"seat": "o"}, "before the agent moves"),
    ],
)
def test_bad_settings_are_named(game, settings, message):
    with pytest.raises(InputError, match=message):
        BoardEnv(parse_game(game), **settings)
