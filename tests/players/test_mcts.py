import numpy as np
import pytest

import inarow
from inarow.game.text.notation import parse_position


@pytest.mark.parametrize(
    ("text", "position", "right_move"),
    [
        ("3x3", "xx./oo./...", 2),
        ("3x3", "x../oo./..x", 5),
        ("3x3", "x../.../...", 4),
        ("3x3+misere", "xox/.../o..", 3),
        ("4x4+gravity", "..../x.../xo../xo..", 0),
    ],
)
def test_playouts_find_the_right_move(text, position, right_move):
    board = parse_position(inarow.load_game(text), position)
    assert inarow.load_player("mcts:5000", text, seed=0).act(*board.observe()) == right_move


@pytest.mark.slow
def test_more_playouts_play_better_and_one_is_random_play():
    def wins_as_x(player):
        return inarow.evaluate(player, "3x3", against="random", games=1000)[0].win

    assert wins_as_x("mcts:1") == pytest.approx(737 / 1260, abs=0.05)
    assert wins_as_x("mcts:1") + 0.1 < wins_as_x("mcts:20") < wins_as_x("mcts:300")


def test_a_seed_repeats_the_moves():
    seen = inarow.batch.observe(inarow.load_game("4x4"), inarow.batch.empty_positions(30))
    first, again, other = (inarow.load_player("mcts:30", "4x4", s).act(*seen) for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("text", "message"),
    [("mcts:0", "from 1 to 100,000"), ("mcts", "mcts:1000"), ("mcts:x", "mcts:1")],
)
def test_bad_text_is_refused(text, message):
    with pytest.raises(inarow.InputError, match=message):
        inarow.load_player(text)
