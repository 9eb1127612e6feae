import numpy as np

from inarow.envs.rendering import CELL_PIXELS, INKS, LAST_MOVE, WINNING_LINE
from inarow.envs.single import BoardEnv
from inarow.game.board import Board
from inarow.game.text.drawing import board_text
from inarow.game.text.notation import parse_game
from tests.envs.players import Scripted


def lost_game(render_mode):
    env = BoardEnv(parse_game("3x4k3"), Scripted(1, 11, 6), render_mode=render_mode)
    env.reset()
    for action in 0, 4, 9:
        env.step(action)
    return env


def test_text_marks_the_last_move_and_the_winning_line():
    assert lost_game("ansi").render().splitlines() == [
        "   a  b  c  d",
        "1  x [O] .  .",
        "2  x  . (O) .",
        "3  .  x  . [O]",
        "o wins",
    ]


def test_text_lines_up_on_a_tall_board():
    lines = board_text(Board(parse_game("10x1")).play(9)).splitlines()
    assert [lines[0], *lines[-3:]] == ["    a", " 9  .", "10 (x)", "o to move"]


def test_the_picture_marks_the_last_move_and_the_winning_line():
    picture = lost_game("rgb_array").render()
    assert (picture.shape, picture.dtype) == ((3 * CELL_PIXELS, 4 * CELL_PIXELS, 3), np.uint8)

    def cells_with(colour):
        pixels = (picture == colour).all(axis=2).reshape(3, CELL_PIXELS, 4, CELL_PIXELS)
        return np.flatnonzero(pixels.any(axis=(1, 3))).tolist()

    assert cells_with(INKS["x"]) == [0, 4, 9]
    assert cells_with(INKS["o"]) == cells_with(WINNING_LINE) == [1, 6, 11]
    assert cells_with(LAST_MOVE) == [6]


def test_only_human_rendering_prints(capsys):
    assert lost_game(None).render() is None
    text = lost_game("ansi").render()
    assert capsys.readouterr().out == ""
    lost_game("human")
    frames = capsys.readouterr().out.strip("\n").split("\n\n")
    assert (len(frames), frames[-1]) == (4, text)
