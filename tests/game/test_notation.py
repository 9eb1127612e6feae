import contextlib
import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inarow.errors import InputError
from inarow.game.board import Board
from inarow.game.notation import cell_name, parse_game, parse_position
from tests.strategies import games, unfinished_boards


def texts_from(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=14).map("".join) | st.text()


@pytest.mark.parametrize(
    ("text", "name", "patterns", "length"),
    [
        ("3x3", "3x3", 8, 3),
        ("5X5", "5x5", 28, 4),
        (" 5 × 5\n", "5x5", 28, 4),
        ("3x6", "3x6", 26, 3),
        ("8x8K5", "8x8k5", 96, 5),
        ("5x5+squares", "5x5+squares", 44, 4),
        ("6x7+Gravity+misère", "6x7+misere+gravity", 69, 4),
    ],
)
def test_games_are_read_as_people_type_them(text, name, patterns, length):
    game = parse_game(text)
    assert (str(game), len(game.patterns)) == (name, patterns)
    assert {len(pattern) for pattern in game.patterns} == {length}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is not a game"),
        ("3x3x3", "is not a game"),
        ("9" * 5000 + "x3", "is not a game"),
        ("0x3", "whole numbers from 1"),
        ("9x9", "at most 64 cells"),
        ("999999999x999999999", "at most 64 cells"),
        ("2x2", "as in 2x2k2"),
        ("3x3k0", "0 in a row does not fit"),
        ("3x3+gravty", "Did you mean 'gravity'"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_game_says_why(text, message):
    with pytest.raises(InputError, match=message):
        parse_game(text)


@settings(max_examples=300)
@given(texts_from("3x3", "8x8", "k", "x", "+", "misere", "+squares", "+gravity", *"01469 -²٣"))
def test_any_game_text_gives_a_game_or_a_clear_error(text):
    try:
        game = parse_game(text)
    except InputError:
        return
    assert game.rules["pattern_count"] == len(game.patterns)
    assert parse_game(str(game)) == game


@pytest.mark.parametrize(
    "text", ["X../.O./...", " x . . / . o . / . . . ", "x..\r\n.o.\r\n...\r\n", "x../\n.o./\n..."]
)
def test_positions_are_read_as_people_type_them(text):
    assert str(parse_position(parse_game("3x3"), text)) == "x../.o./..."


@pytest.mark.parametrize(
    ("game", "text", "message"),
    [
        ("3x3", "x../.o.", "needs 3 rows of 3"),
        ("3x3", "x../.0./...", "has '0'"),
        ("3x3", "o../.../...", "x moves first"),
        ("3x3", "xxx/ooo/...", "went on after x completed a pattern"),
        ("3x5", "xxxxx/.o.o./o.x.o", "x cannot have 6 marks to o's 4"),
        ("3x5", "xxx.o/oo.../xxxoo", "would have ended before the last move"),
        ("3x3+gravity", ".../x../...", "a2 has nothing under it"),
        ("3x3+gravity", ".../x../o..", "no order of alternating moves"),
        ("3x3", 5, "A position is text"),
    ],
)
def test_a_bad_position_says_why(game, text, message):
    with pytest.raises(InputError, match=message):
        parse_position(parse_game(game), text)


@settings(max_examples=300)
@given(texts_from("x..", ".o.", "...", "/", "/", *"xoX. \n0İ"), st.booleans())
def test_any_position_text_gives_that_position_or_a_clear_error(text, gravity):
    with contextlib.suppress(InputError):
        board = parse_position(parse_game("2x3+gravity" if gravity else "2x3"), text)
        assert str(board).replace("/", "") == "".join(c for c in text.lower() if c in "xo.")


@given(games(max_cells=64).flatmap(unfinished_boards))
def test_a_position_survives_being_written_down(board):
    assert parse_position(board.game, str(board)) == board


@settings(max_examples=15)
@given(games(max_cells=6))
def test_exactly_the_reachable_positions_are_accepted(game):
    reachable, layer = set(), {Board(game)}
    while layer:
        reachable |= layer
        layer = {board.play(cell) for board in layer for cell in board.legal_moves}
    accepted, rows = set(), map("".join, itertools.product("xo.", repeat=game.columns))
    for grid in itertools.product(rows, repeat=game.rows):
        with contextlib.suppress(InputError):
            accepted.add(parse_position(game, "/".join(grid)))
    assert accepted == reachable


def test_cells_have_names_past_z():
    game = parse_game("2x32")
    assert [cell_name(game, cell) for cell in (0, 25, 26, 63)] == ["a1", "z1", "aa1", "af2"]
