import gymnasium as gym
import numpy as np
import pytest

import inarow

ID = "inarow/Board-v1"


def lowest(observations, masks):
    return masks.argmax(axis=1)


def highest(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def last_column(observations, masks):
    assert masks.shape[1] == 7
    return highest(observations, masks)


last_column.actions = "columns"


@pytest.fixture(params=["vector_entry_point", "sync"])
def make_vec(request):
    """Sixteen games with no winner, in which the agent takes cells from the middle."""
    game = inarow.Game(1, 12, [range(12)])
    return lambda **settings: gym.make_vec(ID, 16, request.param, game=game, **settings)


def set_opponent(envs, opponent):
    if hasattr(envs, "call"):
        envs.call("set_opponent", opponent)
    else:
        envs.set_opponent(opponent)


def step(envs, observations):
    """The next observations, the infos, and for each reply whether `highest` made it."""
    from_the_middle = observations["action_mask"] * (9 - abs(np.arange(12) - 5.5))
    observations, *_, infos = envs.step(from_the_middle.argmax(axis=1))
    return observations, infos, infos["opponent_action"] > 5


def test_each_game_draws_one_opponent_by_weight(make_vec):
    envs = make_vec(opponent={lowest: 3, "random": 0, highest: 1}, seat="o")
    observations, infos = envs.reset(seed=0)
    drawn = []
    for _ in range(30):
        drawn.append(places := infos["opponent"])
        assert np.array_equal(infos["opponent_action"], np.where(places == 2, 11, 0))
        for _ in range(3):
            observations, infos, by_highest = step(envs, observations)
            assert np.array_equal(infos["opponent"], places)
            assert np.array_equal(by_highest, places == 2)
        for _ in range(4):  # to the end, and into the next game
            observations, infos, _ = step(envs, observations)
    shares = np.bincount(np.ravel(drawn)) / np.size(drawn)
    assert shares == pytest.approx([0.75, 0, 0.25], abs=0.06)
    assert shares[1] == 0


def test_a_new_opponent_waits_for_the_next_game(make_vec):
    envs, restarted = make_vec(opponent=lowest), np.arange(16) < 8
    envs.reset(seed=0)
    set_opponent(envs, "random")  # it gets no game
    set_opponent(envs, [(lowest, 0), (highest, 1)])
    observations, _ = envs.reset(options={"reset_mask": restarted.copy()})
    set_opponent(envs, "random")
    for _ in range(3):
        observations, infos, by_highest = step(envs, observations)
        assert by_highest.tolist() == restarted.tolist() == infos["opponent"].tolist()
    set_opponent(envs, highest)
    for _ in range(5):
        observations, infos, by_highest = step(envs, observations)
    assert by_highest.all()
    assert not infos["opponent"].any()


@pytest.mark.parametrize(("actions", "reply"), [("cells", 41), ("columns", 6)])
@pytest.mark.parametrize("opponent", [highest, last_column])
def test_an_opponent_answers_in_its_own_way_whatever_the_actions(opponent, actions, reply):
    settings = {"game": "6x7+gravity", "opponent": opponent, "actions": actions, "seat": "o"}
    assert gym.make(ID, **settings).reset()[1]["opponent_action"] == reply
    assert gym.make_vec(ID, 2, **settings).reset()[1]["opponent_action"].tolist() == [reply] * 2


def test_assigning_the_opponent_sets_it():
    envs = gym.make_vec(ID, 2, "sync", opponent=lowest, seat="o")
    envs.set_attr("opponent", [highest, lowest])
    assert envs.reset()[1]["opponent_action"].tolist() == [8, 0]


def test_a_checkpoint_in_a_mix_chooses_the_game():
    assert gym.make(ID, opponent={"random": 1, "pretrained:4x4": 1}).game.shape == (4, 4)


@pytest.mark.parametrize(
    ("opponent", "message"),
    [
        ({}, "more than 0"),
        ({"random": 0}, "more than 0"),
        ({"random": -1}, "a weight of 0 or more"),
        ({"random": float("nan")}, "a weight of 0 or more"),
        ({"random": "1"}, "a weight of 0 or more"),
        (["random", "perfect"], "This has none: 'random'"),
        ({"random": 1, "prefect": 1}, "Did you mean 'perfect'"),
        ("pretrained:4x4", "cannot play on a 1x12 board"),
    ],
)
def test_a_bad_mix_is_refused_and_changes_nothing(opponent, message):
    settings = {"game": "1x12k4", "opponent": highest, "seat": "o"}
    for env in gym.make(ID, **settings), gym.make_vec(ID, 1, **settings):
        with pytest.raises(inarow.InputError, match=message):
            env.set_opponent(opponent)
        assert env.reset()[1]["opponent_action"] == 11
