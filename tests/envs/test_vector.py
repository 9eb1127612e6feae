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
from inarow.game.notation import parse_game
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
    return [*map(as_lists, returned)] if isinstance(returned, tuple) else returned.tolist()


@pytest.mark.parametrize("seat", ["x", "o"])
@pytest.mark.parametrize(
    ("name", "position"),
    [("3x3", "x../.../..."), ("3x3", "xo./.../..."), ("4x5+gravity+misere", None), ("8x8", None)],
)
def test_it_equals_single_environments_under_gymnasiums_autoreset(name, position, seat):
    game, rng, count = parse_game(name), np.random.default_rng(0), 8
    settings = {"opponent": LowestCell(), "seat": seat, "render_mode": "ansi"}
    ours = BoardVectorEnv(count, game, **settings)
    theirs = SyncVectorEnv([lambda: BoardEnv(game, **settings)] * count)
    assert ours.metadata["autoreset_mode"] == theirs.autoreset_mode == AutoresetMode.NEXT_STEP
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    returned, expected = (envs.reset(options={"position": position}) for envs in (ours, theirs))
    endings = 0
    for _ in range(40):
        assert as_lists(returned) == as_lists(expected)
        assert ours.observation_space.contains(returned[0])
        assert ours.render() == theirs.render()
        actions = random_legal_moves(ours.action_masks(), rng)
        actions[0] = rng.integers(game.cells)  # often masked out
        returned, expected = ours.step(actions), theirs.step(actions)
        endings += returned[2].sum()
    assert endings > 2 * count


def test_random_play_ends_at_the_known_rates_in_each_seat():
    record = play(BoardVectorEnv(4096, TIC_TAC_TOE, seat="random"), seed=0, steps=5)
    first_games = np.cumsum([ended for _, _, ended, _, _ in record[1:]], axis=0) == 1
    rewards = np.sum([step[1] for step in record[1:]] * first_games, axis=0)
    seats = record[0][1]["seat"]
    assert np.mean(seats == "x") == pytest.approx(0.5, abs=0.03)
    assert np.mean(rewards[seats == "x"] == 1) == pytest.approx(737 / 1260, abs=0.03)
    assert np.mean(rewards[seats == "o"] == 1) == pytest.approx(121 / 420, abs=0.03)


def test_a_seat_changes_only_between_games():
    steps = play(BoardVectorEnv(64, TIC_TAC_TOE, seat="random"), seed=0)[1:]
    seats, ended = np.array([s[4]["seat"] for s in steps]), np.array([s[2] for s in steps])
    changed = seats[1:] != seats[:-1]
    assert changed.any()
    assert not changed[~ended[:-1]].any()


@pytest.mark.parametrize("opponent", [None, RandomPlayer()])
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
    assert going_on == {"seat": "x", "opponent_action": 8, "illegal_move": False}


@pytest.mark.parametrize("count", [0, -1, 10**12, 2.5, "4"])
def test_an_absurd_number_of_games_is_refused(count):
    with pytest.raises(InputError, match="num_envs must be from 1 to"):
        BoardVectorEnv(count, TIC_TAC_TOE)
