import gymnasium as gym
import numpy as np
import pytest

import inarow
from inarow.agents.players.protocol import as_player
from inarow.game.text.notation import parse_position

BOARD = parse_position(inarow.load_game("3x4+gravity"), "x.../o.../xo..")


class Leftmost:
    deterministic = True
    actions = "columns"

    def scores(self, observations, masks):
        return np.broadcast_to(-np.arange(masks.shape[1]), masks.shape)

    def act(self, observations, masks, rng=None):
        assert masks.tolist() == [[0, 1, 1, 1]]
        return masks.argmax(axis=1)


def rightmost(observations, masks):
    return np.full(len(masks), masks.shape[1] - 1)


def test_a_column_becomes_the_cell_that_a_mark_falls_to():
    player = inarow.load_player("py:tests.players.test_protocol:Leftmost")
    assert player.act(*BOARD.observe()) == 5
    assert player.scores(*BOARD.observe())[0, [5, 10, 11]].tolist() == [-1, -2, -3]
    told = inarow.load_player("py:tests.players.test_protocol:rightmost", actions="columns")
    assert told.act(*BOARD.observe()) == 11


@pytest.mark.parametrize(
    ("answer", "message"),
    [([0], "column 0"), ([4], "column 4"), ([-1], "column -1"), ([1.0], "whole"), (1, "whole")],
)
def test_a_bad_column_is_refused(answer, message):
    with pytest.raises(inarow.InputError, match=message):
        as_player(lambda *_: answer, "columns").act(*BOARD.observe())


def test_columns_need_gravity():
    empty = parse_position(inarow.load_game("3x3"), ".../.../...")
    with pytest.raises(inarow.InputError, match="needs a game with gravity"):
        as_player(Leftmost()).act(*empty.observe())


def test_players_say_what_they_offer():
    function, perfect = as_player(rightmost), inarow.load_player("perfect")
    assert (function.deterministic, function.score_kind, function.search) == (True, None, None)
    assert (as_player(Leftmost()).score_kind, as_player(Leftmost()).plays_best_score) == (
        "score",
        False,
    )
    assert (perfect.deterministic, perfect.search.depth_reached) == (False, 0)
    with pytest.raises(inarow.InputError, match="Did you mean 'columns'"):
        as_player(rightmost, "column")


@pytest.mark.parametrize(
    "text",
    [
        *("random", "minimax:medium", "perfect", "mcts:20", "py:tests.training.tiny:highest"),
        *("pretrained:connect4", "search:4:pretrained:connect4", "plan:pretrained:connect4"),
    ],
)
def test_every_player_answers_masks_of_columns_by_column(text):
    game, rng = inarow.load_game("connect4"), np.random.default_rng(0)
    positions, _ = inarow.batch.random_openings(game, [26] * 20, rng)
    observations, cells = inarow.batch.observe(game, positions)
    columns = cells.reshape(-1, 6, 7).max(axis=1)
    assert not columns.all()
    by_cell, by_column = (
        inarow.load_player(text, game, seed=0).act(observations, masks)
        for masks in (cells, columns)
    )
    assert columns[np.arange(20), by_column].all()
    assert text == "random" or by_column.tolist() == (by_cell % 7).tolist()


def test_a_network_plays_and_scores_in_a_column_environment():
    player = inarow.load_player("pretrained:connect4", "connect4", actions="columns")
    env = gym.make("inarow/Board-v1", game="connect4", actions="columns", illegal_moves="raise")
    (seen, _), ended = env.reset(seed=0), False
    while not ended:
        batch = seen["observation"][None], seen["action_mask"][None]
        (column,) = player.act(*batch)
        assert np.where(batch[1], player.scores(*batch), -np.inf).argmax() == column
        seen, reward, ended, *_ = env.step(column)
    assert reward == 1
