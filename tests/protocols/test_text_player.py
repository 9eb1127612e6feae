import sys
from types import SimpleNamespace

import pytest

import inarow
from inarow.game.board import Board
from inarow.game.text.notation import parse_game, parse_position
from inarow.protocols.text_player import move_in, prompt_for

BOARD = parse_position(parse_game("3x3"), "x../.../...")
COLUMNS = parse_position(parse_game("connect4"), "4444441")


def test_the_prompt_has_the_rules_the_side_the_board_and_the_moves():
    assert prompt_for(BOARD) == (
        "Two players take turns to mark a grid. Get 3 in a row to win. A row may run across, down "
        "or diagonally.\nYou are o, and it is your turn. A dot is a free cell.\n\n"
        "    a  b  c\n 1  x  .  .\n 2  .  .  .\n 3  .  .  .\n\n"
        "Legal moves: b1, c1, a2, b2, c2, a3, b3, c3\n"
        'Choose the best one. End your reply with "Move:" and that cell.'
    )
    assert "\n 1  2  3  4  5  6  7\n .  .  .  o  .  .  .\n" in prompt_for(COLUMNS)
    assert "Legal moves: 1, 2, 3, 5, 6, 7\n" in prompt_for(COLUMNS)
    own = inarow.Game(rows=2, columns=2, patterns=[[0, 3], [0, 1]])
    assert "They are: a1 b1; a1 b2." in prompt_for(Board(own))


@pytest.mark.parametrize(
    ("board", "reply", "move"),
    [
        (BOARD, "B2", 4),
        (BOARD, "a1 is taken and c3 loses, so (b2).", 4),
        (BOARD, "Legal moves: b1, c1\nMove: c1\nNo, wait.\n**Final move**: `b2` beats c3", 4),
        (BOARD, "b2 is good. Move: a1", None),
        (BOARD, "b2 is good. Move: d4", None),
        (BOARD, "b22 ab2", None),
        (BOARD, "", None),
        (COLUMNS, "To get 4 in a row, I play column 1.", 28),
        (COLUMNS, "Move: 7", 41),
        (COLUMNS, "Move: 4", None),
        (COLUMNS, "Move: 0", None),
    ],
)
def test_the_move_is_read_from_the_reply(board, reply, move):
    assert move_in(reply, board) == move


@pytest.fixture
def text(monkeypatch):
    def named(function):
        monkeypatch.setitem(sys.modules, "chat", SimpleNamespace(reply=function))
        return "text:chat:reply"

    return named


def test_it_is_audited_as_the_player_that_it_describes(text):
    player = text(lambda prompt: prompt.split("Legal moves: ")[1][:2])
    found, expected = inarow.audit(player), inarow.audit(lambda _, masks: masks.argmax(axis=1))
    assert (found.o, found.accuracy_report) == (expected.o, expected.accuracy_report)


def test_a_reply_with_no_move_forfeits_and_is_shown(text):
    player = text(lambda _: "I would rather not.")
    with pytest.warns(inarow.Notice, match="rather not") as notices:
        assert [one.forfeits for one in inarow.evaluate(player, against="random")] == [200, 200]
    assert len(notices) == 1
    with pytest.raises(inarow.InputError, match="rather not"):
        inarow.evaluate(player, illegal_moves="raise")


def test_each_reply_is_kept_as_it_comes(text, tmp_path):
    replies = iter(["b2"] * 5)
    with pytest.raises(KeyError):
        inarow.audit(text(lambda _: next(replies, "") or {}[0]), answers=tmp_path / "answers")
    assert len((tmp_path / "answers").read_text().splitlines()) == 1 + 5


def test_bad_text_players_are_refused(text):
    with pytest.raises(inarow.InputError, match="must return a string"):
        inarow.evaluate(text(lambda _: 4))
    with pytest.raises(inarow.InputError, match="from a prompt to a reply"):
        inarow.load_player(text("b2"))
    with pytest.raises(inarow.InputError, match="should read text:module:name"):
        inarow.load_player("text:chat")


@pytest.mark.parametrize("name", ["text", "sample"])
def test_a_run_may_still_have_the_name_of_a_prefix(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inarow.train("3x3-qlearning", ["steps=100", "eval.against=[]"], out=name)
    assert inarow.audit(name).step is not None
