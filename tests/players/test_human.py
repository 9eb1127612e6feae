import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inarow.agents.players.human import parse_move
from inarow.errors import InputError
from inarow.game.board import Board
from inarow.game.text.notation import cell_name, parse_game, parse_position
from inarow.loading.players import load_player
from tests.strategies import games, unfinished_boards

WIDE = parse_position(parse_game("3x4"), "x.../..../....")
STACKED = parse_position(parse_game("3x4+gravity"), "x.../o.../xo..")


@pytest.mark.parametrize("typed", ["d2", "D2", " d 2\r\n", "2d", "2 4", "2,4", "2, 4", "(2, 4)"])
def test_a_move_is_read_as_people_type_it(typed):
    assert parse_move(WIDE, typed) == 7


@pytest.mark.parametrize("typed", ["b", "B", "2", "b2", "2 2"])
def test_under_gravity_a_column_is_enough(typed):
    assert parse_move(STACKED, typed) == 5


@pytest.mark.parametrize(
    ("board", "typed", "reason"),
    [
        (WIDE, "a1", "a1 is taken by x"),
        (WIDE, "e1", "e1 is off the board, which runs from a1 to d3"),
        (WIDE, "4 2", "off the board"),
        (WIDE, "0 0", "off the board"),
        (WIDE, "b", "not a move. Type a cell, as in c2, or its row and column, as in 2 3"),
        (WIDE, "", "not a move"),
        (WIDE, "a" + "9" * 5000, "not a move"),
        (STACKED, "a", "Column a is full"),
        (STACKED, "c1", "c1 has nothing under it: in that column a mark falls to c3"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_move_is_explained(board, typed, reason):
    with pytest.raises(InputError, match=reason):
        parse_move(board, typed)


@given(games(max_cells=64).flatmap(unfinished_boards))
def test_every_legal_move_can_be_typed_in_both_ways(board):
    for move in board.legal_moves:
        row, column = divmod(move, board.game.columns)
        assert parse_move(board, cell_name(board.game, move)) == move
        assert parse_move(board, f"{row + 1} {column + 1}") == move


@given(st.sampled_from([WIDE, STACKED]), st.text() | st.text("abZ0129 ,()²٣", max_size=5))
def test_any_text_gives_a_legal_move_or_an_explanation(board, typed):
    try:
        move = parse_move(board, typed)
    except InputError:
        return
    assert move in board.legal_moves


def test_the_human_player_asks_until_a_move_is_legal(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("a1\nb3\n"))
    assert np.array_equal(load_player("human", WIDE.game).act(*WIDE.observe()), [9])
    out, err = capsys.readouterr()
    assert out == ""  # so that `--json` stays clean
    assert "1  x  .  .  ." in err
    assert "a1 is taken by x." in err


def test_the_human_player_reports_the_end_of_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    with pytest.raises(InputError, match="input ended"):
        load_player("human", WIDE.game).act(*Board(WIDE.game).observe())
