import contextlib
import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inarow.errors import InputError
from inarow.game.board import Board
from inarow.game.text.notation import cell_name, parse_game, parse_position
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
        ("connect4", "6x7+gravity", 69, 4),
        ("Connect Four+misere", "6x7+misere+gravity", 69, 4),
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
        ("connect44", "is not a game"),
        ("3x3x3", "is not a game"),
        ("9" * 5000 + "x3", "is not a game"),
        ("0x3", "whole numbers from 1"),
        ("27x9", "at most 26x26"),
        ("999999999x999999999", "at most 26x26"),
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
    assert game.compiled["pattern_count"] == len(game.patterns)
    assert parse_game(str(game)) == game


@pytest.mark.parametrize(
    "text",
    [
        "X../.O./...",
        " x . . / . o . / . . . ",
        "x..\r\n.o.\r\n...\r\n",
        "x../\n.o./\n...",
        "x...o....",
        "x---o----",
        "x   o    ",
        "x  \n o \n   \n",
        "x--\n-o-\n---",
        "x--\n---\n-o-\n---\n---",
        "X|_|_\n_|O|_\n_|_|_",
        "X|-|-/-|O|-/-|-|-",
        "X|-|-\n-+-+-\n-|O|-\n-+-+-\n-|-|-",
        "X| | \n-----\n |O| \n-----\n | | ",
        "X| |\n |O|\n | |",
        "\n X |   |   \n---+---+---\n   | O |   \n---+---+---\n   |   |   \n",
        "_X_|___|___\n___|_O_|___\n   |   |   ",
        "+-+-+-+\n|X| | |\n+-+-+-+\n| |O| |\n+-+-+-+\n| | | |\n+-+-+-+",
        "---------\n| X | - | - |\n| - | O | - |\n| - | - | - |\n---------",
        "-------\n|X _ _|\n|_ O _|\n|_ _ _|\n-------",
    ],
)
def test_positions_are_read_as_people_type_them(text):
    assert str(parse_position(parse_game("3x3"), text)) == "x../.o./..."


@pytest.mark.parametrize("text", ["4453", 4453, " 4453\n", "4 4 5 3", "4, 4, 5, 3"])
def test_under_gravity_a_position_may_be_the_columns_played(text):
    board = parse_position(parse_game("connect4"), text)
    assert str(board) == "......./" * 4 + "...o.../..oxx.."


def test_the_columns_played_on_an_empty_or_a_wide_board():
    game = parse_game("2x12+gravity")
    assert parse_position(game, "") == Board(game)
    assert parse_position(game, "12 1") == Board(game).play_all([23, 12])
    assert parse_position(game, "12") == Board(game).play(23)


@pytest.mark.parametrize(
    ("game", "text", "message"),
    [
        ("connect4", "4408", "move 3 is in column 0, but the columns are 1 to 7"),
        ("connect4", "4453 2", "move 1 is in column 4453"),
        ("connect4", "4444444", "move 7 .* is full"),
        ("connect4", "12121212", "move 8 .* the game is over"),
        ("2x12+gravity", "4453", "with spaces between moves"),
        ("3x3", "123", "needs 3 rows of 3"),
        ("3x3", "x o/.../...", "needs 3 rows of 3"),
        ("3x3", "xo|_/_|_|_/_|_|_", "needs 3 rows of 3"),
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
        marks = "".join(c for c in text.lower() if c in "xo.")
        if "." in text:
            assert str(board).replace("/", "") == marks
        elif marks:  # spaces stood for the free cells
            assert "".join(filter(None, board.marks)) == marks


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
