import json
from types import SimpleNamespace

import numpy as np
import pytest

import inarow
from inarow import batch
from inarow.agents.learners.base import GreedyPlayer
from inarow.agents.learners.qlearning import QLearning
from inarow.agents.players.protocol import BasePlayer
from inarow.game.arrays import FORFEIT
from inarow.game.encoding import positions_of


def games_of(data):
    return np.split(np.arange(len(data)), data.ends[:-1])


@pytest.mark.parametrize(
    ("game", "player"),
    [
        ("3x3+misere", "random"),
        ("4x5+gravity", "mcts:20"),
        ("9x9k5", "minimax:easy"),
        pytest.param("3x3", "sample:1:pretrained:3x3", marks=pytest.mark.slow),
        pytest.param("9x9k5", "search:8:pretrained:gomoku", marks=pytest.mark.slow),
    ],
)
@pytest.mark.filterwarnings("ignore::inarow.Notice")
def test_the_rows_are_real_games_with_each_result_from_its_movers_side(game, player):
    data, rules = inarow.dataset(game, player=player, games=7), inarow.load_game(game)
    assert len(data.ends) == 7
    for rows in games_of(data):
        position = positions_of(data.observations[rows[:1]])
        for row in rows:
            observations, masks = batch.observe(rules, position)
            assert (observations[0] == data.observations[row]).all()
            assert (masks[0] == data.masks[row]).all()
            (result,) = batch.play(rules, position, data.actions[[row]])
            assert (result == batch.ONGOING) == (row != rows[-1])
        assert data.results[rows[::-1]].tolist() == [result * (-1) ** n for n in range(len(rows))]
    assert data.policies.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert not data.policies[data.masks == 0].any()
    assert data.policies[np.arange(len(data)), data.actions].all()


def test_each_row_has_the_policy_and_the_value_of_its_own_position(monkeypatch):
    monkeypatch.setattr("inarow.evaluation.datasets.self_play._GAMES_AT_ONCE", 16)
    data = inarow.dataset("3x3", player="sample:0.5:pretrained:3x3", games=40, opening_moves=2)
    seen = data.observations, data.masks
    sampler, network = map(inarow.load_player, ["sample:0.5:pretrained:3x3", "pretrained:3x3"])
    assert data.policies == pytest.approx(sampler.probabilities(*seen), abs=1e-4)
    best = network.scores(*seen).max(axis=1, where=data.masks == 1, initial=-1)
    assert data.values == pytest.approx(best.clip(-1, 1), abs=1e-4)


@pytest.mark.parametrize("player", ["mcts:3000", "search:400:pretrained:3x3"])
def test_a_searchs_values_are_near_the_solvers(player):
    data = inarow.dataset("3x3", player=player, games=20, opening_moves=2)
    assert abs(data.values - inarow.Solver("3x3").values(data.observations)).mean() < 0.15
    assert ((data.policies > 0).sum(axis=1) > 1).mean() > 0.3


@pytest.mark.slow
def test_a_move_that_is_forced_has_a_value_too():
    data = inarow.dataset("gomoku", player="search:16:pretrained:gomoku", games=4)
    assert (abs(data.values) <= 1).all()
    assert data.values[data.ends - 1].tolist() == data.results[data.ends - 1].tolist()


def test_a_player_with_no_estimates_gives_none_and_a_deterministic_one_varies_its_games():
    data = inarow.dataset("connect4", player=lambda _, masks: masks.argmax(axis=1), games=100)
    assert np.isnan(data.values).all()
    assert (data.policies.argmax(axis=1) == data.actions).all()
    assert (data.opening_moves, data.distinct_games) == (3, 100)


class Quitter(BasePlayer):
    """Like an engine that crashes in every other game."""

    answers_singly = may_forfeit = True
    games = 0

    def act(self, observations, masks, rng=None):
        self.games += not observations.any()
        quits = self.games % 2 and observations.sum() == 4
        return np.array([FORFEIT if quits else masks.argmax()])


def test_forfeited_games_are_left_out():
    with pytest.warns(inarow.Notice, match="forfeited: 2 games"):
        data = inarow.dataset("3x3", player=Quitter(), games=4)
    assert data.ends.tolist() == [7, 14]
    with pytest.raises(inarow.InputError, match="forfeited every game"):
        inarow.dataset("3x3", player=Quitter(), games=1)


def test_probabilities_that_are_none_are_refused():
    player = SimpleNamespace(deterministic=False, act=lambda _, masks, rng: masks.argmax(axis=1))
    player.probabilities = lambda _, masks: np.ones(masks.shape)
    with pytest.raises(inarow.InputError, match="sum to 1"):
        inarow.dataset("3x3", player=player, games=1)


def test_logits_are_not_taken_for_values():
    learner = QLearning((3, 3), QLearning.settings_class(name="qlearning"), seed=0)
    learner.score_kind = "logit"
    assert np.isnan(inarow.dataset("3x3", player=GreedyPlayer(learner), games=2).values).all()


def test_the_command_writes_the_arrays_and_names_the_players_labels(cli, tmp_path):
    file = tmp_path / "games.npz"
    command = "dataset", "3x3", "--player", "pretrained:3x3", "--games", 5, "--out", file, "--json"
    told, data = json.loads(cli(*command).out), inarow.dataset("3x3", player=command[3], games=5)
    assert (told["positions"], told["distinct_games"]) == (len(data), 5)
    assert told["help"] == list(inarow.info("pretrained:3x3")["help"])
    with np.load(file) as arrays:
        assert {"observations", "masks", "policies", "values", "results"} < set(arrays)
        assert all((arrays[name] == getattr(data, name)).all() for name in arrays)
    assert "--force" in cli(*command).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["3x3", "--games", 5], "give a --player"),
        (["gomoku"], "give a --player"),
        (["3x3", "--player", "random", "--sample", 5], "give --games"),
        (["3x3", "--player", "random", "--games", 0], "from 1 to"),
        (["gomoku", "--player", "random", "--games", 20_000], "at most 19,753 games"),
        (["3x3", "--player", "human"], "A human cannot"),
    ],
)
def test_what_cannot_be_done_is_refused(cli, tmp_path, arguments, message):
    refused = cli("dataset", *arguments, "--out", tmp_path / "data.npz")
    assert (refused.status, message in refused.err) == (2, True)
    assert not list(tmp_path.iterdir())
