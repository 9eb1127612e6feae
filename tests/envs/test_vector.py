import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

from inarow.agents.players.random import RandomPlayer
from inarow.envs.single import BoardEnv
from inarow.envs.vector import BoardVectorEnv
from inarow.errors import InputError
from inarow.game.moves import random_legal_moves
from inarow.game.text.notation import parse_game
from tests.envs.players import LowestCell, Scripted

TIC_TAC_TOE = parse_game("3x3")


def play(envs, seed, steps=30):
    rng, record = np.random.default_rng(0), [envs.reset(seed=seed)]
    for _ in range(steps):
        record.append(envs.step(random_legal_moves(record[-1][0]["action_mask"], rng)))
    return record


def as_lists(returned):
    if isinstance(returned, dict):
        return {key: as_lists(value) for key, value in returned.items()}
    if isinstance(returned, tuple | list):
        return [*map(as_lists, returned)]
    return returned.tolist() if isinstance(returned, np.ndarray) else returned


def by_game(envs, returned):
    """What a reset or a step returned, with only those infos that hold for each game."""
    return as_lists((*returned[:-1], DictInfoToList(envs)._convert_info_to_list(returned[-1])))


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("name", "position", "settings"),
    [
        ("3x3", "x../.../...", {"seat": "x"}),
        ("3x3", "xo./.../...", {"seat": "o"}),
        ("4x4+misere", None, {"seat": "x"}),  # the largest that fits 16 bits
        ("3x4k3+gravity", None, {"seat": "x", "actions": "columns"}),
        ("4x5+gravity+misere", None, {"seat": "o", "actions": "columns"}),
        ("2x20k3+gravity", None, {"seat": "x", "actions": "columns"}),
        ("8x8", None, {"seat": "o"}),
    ],
)
def test_it_equals_single_environments_under_gymnasiums_autoreset(name, position, settings, mode):
    game, rng, count = parse_game(name), np.random.default_rng(0), 8
    settings = settings | {"opponent": LowestCell(), "render_mode": "ansi"}
    ours = BoardVectorEnv(count, game, autoreset_mode=mode, **settings)
    theirs = SyncVectorEnv([lambda: BoardEnv(game, **settings)] * count, autoreset_mode=mode)
    assert ours.metadata["autoreset_mode"] == ours.autoreset_mode == mode
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    returned, expected = (envs.reset(options={"position": position}) for envs in (ours, theirs))
    endings = 0
    for _ in range(30):
        assert by_game(ours, returned) == by_game(theirs, expected)
        assert ours.observation_space.contains(returned[0])
        assert ours.render() == theirs.render()
        if mode is AutoresetMode.DISABLED and (ended := ~ours.action_masks().any(axis=1)).any():
            restarted = [envs.reset(options={"reset_mask": ended})[0] for envs in (ours, theirs)]
            assert data_equivalence(*restarted)
        actions = random_legal_moves(ours.action_masks(), rng)
        actions[0] = rng.integers(ours.single_action_space.n)  # often masked out
        returned, expected = ours.step(actions), theirs.step(actions)
        endings += returned[2].sum()
    assert endings > count


def test_final_observations_are_batches_that_also_go_game_by_game():
    envs = BoardVectorEnv(2, TIC_TAC_TOE, Scripted(8), autoreset_mode="SameStep")
    envs.reset(options={"position": "xx./oo./..."})
    observations, *_, infos = envs.step([2, 5])
    won, going_on = final = infos["final_obs"]
    assert (
        won["observation"][0, :, 0].tolist() == final["observation"][0, 0, :, 0].tolist() == [1] * 3
    )
    assert going_on is final[1] is None
    assert not observations["observation"][0].any()
    for ended in final[infos["_final_obs"]], final[:1], final[[0]], np.asarray(final)[:1]:
        assert (ended.shape, ended.dtype) == ((1,), object)
        assert np.array_equal(ended[0]["observation"], won["observation"])


def test_a_list_of_seeds_may_hold_none():
    envs = BoardVectorEnv(2, TIC_TAC_TOE)

    def draw(seed):
        envs.reset(seed=seed)
        return envs.np_random.random()

    assert draw([1, None]) == draw([1, None]) != draw([None, None]) != draw([2, None])
    assert draw(np.array([1, 2])) == draw([1, 2])


def test_without_autoreset_a_step_after_the_end_raises():
    envs = BoardVectorEnv(2, TIC_TAC_TOE, Scripted(8), autoreset_mode="Disabled")
    envs.reset(options={"position": "xx./oo./..."})
    envs.step([5, 2])
    with pytest.raises(ResetNeeded, match="Game 1 is over"):
        envs.step([2, 5])
    assert [str(board) for board in envs.boards] == ["xx./oox/..o", "xxx/oo./..."]
    with pytest.raises(InputError, match="Did you mean 'SameStep'"):
        BoardVectorEnv(2, TIC_TAC_TOE, autoreset_mode="same_step")


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_nothing_returned_is_shared(mode):
    def arrays(returned):
        if isinstance(returned, np.ndarray):
            return [returned]
        parts = returned.values() if isinstance(returned, dict) else returned
        return [array for part in parts for array in arrays(part)]

    envs = BoardVectorEnv(16, TIC_TAC_TOE, seat="random", autoreset_mode=mode)
    expected = play(envs, seed=0, steps=8)
    rng, returned = np.random.default_rng(0), envs.reset(seed=0)
    for step in expected:
        for array, right in zip(arrays(returned), arrays(step), strict=True):
            assert np.array_equal(array, right)
            array[:] = 7
        returned = envs.step(random_legal_moves(envs.action_masks(), rng))


def test_random_play_ends_at_the_known_rates_in_each_seat():
    record = play(BoardVectorEnv(4096, TIC_TAC_TOE, seat="random"), seed=0, steps=5)
    first_games = np.cumsum([ended for _, _, ended, _, _ in record[1:]], axis=0) == 1
    rewards = np.sum([step[1] for step in record[1:]] * first_games, axis=0)
    seats = record[0][1]["seat"]
    assert np.mean(seats == 0) == pytest.approx(0.5, abs=0.03)
    assert np.mean(rewards[seats == 0] == 1) == pytest.approx(737 / 1260, abs=0.03)
    assert np.mean(rewards[seats == 1] == 1) == pytest.approx(121 / 420, abs=0.03)


def test_random_replies_are_uniform_and_independent_between_games_and_steps():
    envs = BoardVectorEnv(16_201, TIC_TAC_TOE, seat="o")
    first, again = (envs.reset(seed=seed)[1]["opponent_action"] for seed in (0, None))
    for others in again, np.roll(first, 1), np.roll(first, 2):
        assert np.bincount(9 * first + others, minlength=81) == pytest.approx(200, abs=55)


def test_a_seat_changes_only_between_games():
    steps = play(BoardVectorEnv(64, TIC_TAC_TOE, seat="random"), seed=0)[1:]
    seats, ended = np.array([s[4]["seat"] for s in steps]), np.array([s[2] for s in steps])
    changed = seats[1:] != seats[:-1]
    assert changed.any()
    assert not changed[~ended[:-1]].any()


@pytest.mark.parametrize("opponent", ["random", RandomPlayer(), {"random": 1, "minimax:easy": 1}])
def test_a_seed_repeats_everything(opponent):
    envs = BoardVectorEnv(4, TIC_TAC_TOE, opponent, seat="random")
    assert data_equivalence(play(envs, 1), play(envs, 1))
    assert data_equivalence(play(envs, [1, 2, 3, 4]), play(envs, [1, 2, 3, 4]))
    assert not data_equivalence(play(envs, 1), play(envs, 2))


def test_one_call_to_the_opponent_serves_replies_and_openings():
    envs = BoardVectorEnv(3, TIC_TAC_TOE, opponent := Scripted(0, 1, 2), seat="o")
    envs.reset()
    envs.step([0, 4, 4])
    envs.step([-5, 8, 8])  # the first game restarts, so its action is ignored
    assert [len(masks) for _, masks in opponent.seen] == [3, 2, 3]
    assert [str(board) for board in envs.boards] == ["..x/.../...", "xxx/.o./..o", "xxx/.o./..o"]


@pytest.mark.parametrize(
    "actions", [[4, 9], [4, -1], [4, 0], [4], [4.0, 5.0], [[4, 5]], [4, 8], [4, 2**70]]
)
def test_a_refused_step_changes_nothing(actions):
    envs = BoardVectorEnv(2, TIC_TAC_TOE, Scripted(8), illegal_moves="raise")
    envs.reset(options={"position": "xo./.../..."})
    with pytest.raises(InputError):
        envs.step(actions)
    assert [str(board) for board in envs.boards] == ["xo./.../..."] * 2


def test_an_action_outside_the_space_raises_by_default_too():
    envs = BoardVectorEnv(1, TIC_TAC_TOE)
    with pytest.raises(ResetNeeded):
        envs.step([0])
    envs.reset()
    with pytest.raises(InputError, match="from 0 to 8, not 64"):
        envs.step([64])


def test_a_reset_mask_restarts_only_its_games():
    envs = BoardVectorEnv(2, TIC_TAC_TOE)
    envs.reset(options={"position": "xo./.../..."})
    envs.reset(options={"reset_mask": np.array([False, True])})
    assert [str(board) for board in envs.boards] == ["xo./.../...", ".../.../..."]
    with pytest.raises(InputError, match="2 booleans"):
        envs.reset(options={"reset_mask": [0, 1]})


def test_gymnasiums_vector_wrappers_work():
    envs = DictInfoToList(RecordEpisodeStatistics(BoardVectorEnv(2, TIC_TAC_TOE, Scripted(8))))
    envs.reset(options={"position": "xx./oo./..."})
    won, going_on = envs.step([2, 5])[-1]
    assert (won["episode"]["r"], won["episode"]["l"]) == (1, 1)
    assert going_on == {"seat": 0, "opponent_action": 8, "illegal_move": False, "opponent": 0}


@pytest.mark.parametrize("count", [0, -1, 10**12, 2.5, "4"])
def test_an_absurd_number_of_games_is_refused(count):
    with pytest.raises(InputError, match="num_envs must be from 1 to"):
        BoardVectorEnv(count, TIC_TAC_TOE)
