import io
import math
import re
import sys
from types import SimpleNamespace

import pytest
from pygomo import BoardPosition, EngineClient, Move

import inarow
from inarow.agents.players import mcts
from inarow.agents.players.minimax import MinimaxPlayer
from inarow.agents.players.protocol import as_player
from inarow.errors import Notice, notify, plain_notices
from inarow.game.board import Board
from inarow.protocols import swap2
from inarow.protocols.brain import Brain

FOUR = ["BOARD", "0,0,1", "1,0,1", "2,0,1", "3,0,1", "0,5,2", "1,5,2", "2,5,2", "9,9,2", "DONE"]


def first_free(observations, masks):
    return masks.argmax(axis=1)


def replies(*lines, player=None):
    made = as_player(player or first_free)
    return [*Brain(lambda game: made, 'name="x"', 5).replies(f"{line}\r\n" for line in lines)]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["START 20", "BEGIN", "TURN 1,0", "", "turn 19, 19"], ["OK", "0,0", "2,0", "3,0"]),
        (
            ["RECTSTART 20,6", "TURN 19,5", "TURN 5,19"],
            ["OK", "0,0", "ERROR 5,19 is off the board."],
        ),
        (
            ["ABOUT", "INFO folder C:\\a b", "INFO", "YXSTOP", "END", "ABOUT"],
            ['name="x"', "UNKNOWN YXSTOP"],
        ),
        (["START 15", "BEGIN", "RESTART", "BEGIN"], ["OK", "0,0", "OK", "0,0"]),
        (["START 15", "BEGIN", "TAKEBACK 0,0", "TURN 5,5"], ["OK", "0,0", "OK", "0,0"]),
        (["START 15", "BOARD", "1,0,2", "2,0,2", "0,0,1", "done"], ["OK", "3,0"]),
        (
            ["START 15", "BEGIN", "TURN 0,0", "TURN 1,0"],
            ["OK", "0,0", "ERROR 0,0 is taken.", "2,0"],
        ),
    ],
)
def test_commands_get_their_replies(lines, expected):
    assert replies(*lines) == expected


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["BEGIN"], "No game has been started"),
        (["START 27"], "at most 26x26"),
        (["START 4"], "does not fit"),
        (["START x"], "whole numbers"),
        (["START 15", "INFO rule 1", "BEGIN"], "not exactly five in a row"),
        (["INFO rule 4", "START 15", "TURN 7,7"], "not renju"),
        (["START 15", "BOARD", "1,1,3", "2,2,1", "DONE"], "1 or 2, not 3"),
        (["START 15", "SWAP2BOARD", "1,1", "DONE"], "0, 3 or 5 stones, not 1"),
        (["START 15", "INFO rule 1", "SWAP2BOARD", "DONE"], "not exactly five in a row"),
        (["START 15", *FOUR, "TURN 3,5"], "The game is over"),
    ],
)
def test_what_it_cannot_do_is_refused(lines, message):
    last = replies(*lines)[-1]
    assert last.startswith("ERROR ")
    assert message in last


@pytest.mark.parametrize(
    ("info", "least", "most"),
    [
        ([], 3, 5),
        (["timeout_turn 1000", "timeout_match 0", "time_left 5"], 0.5, 1),
        (["timeout_turn 0"], 0, 0.01),
        (["timeout_turn 30000", "timeout_match 180000", "time_left 2000"], 0.01, 0.2),
        (["timeout_turn 2000", "time_left 300"], 0, 0.015),
        (["timeout_match 2000"], 0.01, 0.2),
    ],
)
@pytest.mark.parametrize("start", [0, 9])
def test_a_search_gets_the_time_that_the_manager_allows(info, start, least, most):
    player = MinimaxPlayer(inarow.load_game("gomoku"), depth=2)
    lines = [f"INFO {line}" for line in info]
    lines.insert(start, "START 15")
    assert replies(*lines, *FOUR, player=player)[1] == "4,0"
    assert least < player.seconds < most


def test_the_time_left_of_one_game_is_not_that_of_the_next():
    player = MinimaxPlayer(inarow.load_game("gomoku"), depth=2)
    replies("START 15", "INFO time_left 300", *FOUR, "RESTART", *FOUR, player=player)
    assert player.seconds > 3


@pytest.mark.slow
def test_a_monte_carlo_search_stops_when_its_time_is_up(monkeypatch):
    playouts, play = [], mcts._random_results
    monkeypatch.setattr(mcts, "_random_results", lambda *given: playouts.append(1) or play(*given))
    player = inarow.load_player("mcts:20000", "gomoku")
    assert len(replies("START 15", "INFO timeout_turn 0", "BEGIN", player=player)) == 2
    assert 0 < len(playouts) < 2000


@pytest.fixture
def clocked():
    return inarow.load_player("search:seconds=100:pretrained:gomoku")


@pytest.mark.slow
def test_a_search_obeys_max_node_and_says_what_it_thought(clocked, capsys):
    _, move = replies("START 15", "INFO max_node 200", "TURN 7,7", player=clocked)
    said = re.fullmatch(
        r"depth (\d+) value -0\.\d\d simulations 200 line (.*)\n", capsys.readouterr().out
    )
    line = [Move(name).to_tuple() for name in said[2].split()]
    assert int(said[1]) == len(set(line)) > 2
    assert line[0] == Move(move).to_tuple()


@pytest.mark.slow
def test_the_tree_follows_max_memory_up_to_the_players_own(clocked):
    brain = Brain(lambda game: clocked, "", 5)

    def memory_mb(limit):
        lines = "START 15", f"INFO max_memory {limit}", "INFO max_node 1", "BEGIN"
        assert [*brain.replies(lines)] == ["OK", "7,7"]
        return clocked.tree.memory_mb

    with pytest.warns(Notice, match="over max_memory"):
        assert memory_mb(80_000_000) == 4
    assert [memory_mb(0), memory_mb(10**10)] == [512, 512]
    assert 50 < memory_mb(350_000_000) < 200
    with pytest.warns(Notice, match="over max_memory"):
        assert memory_mb(1) == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stones", "swaps"),
    [
        (["7,7", "0,0", "8,7"], True),
        (["0,0", "7,7", "0,14"], False),
        (["0,0", "7,7", "0,14", "8,8", "14,0"], False),
        (["7,7", "0,0", "8,7", "0,14", "8,8"], True),
    ],
)
def test_in_swap2_it_takes_the_better_side_and_plays_on_from_there(clocked, stones, swaps):
    brain = Brain(lambda game: clocked, "", 5)
    lines = "START 15", "INFO max_node 50", "SWAP2BOARD", *stones, "DONE", "TURN 14,14"
    _, answer, move = brain.replies(lines)
    assert (answer == "SWAP") == swaps
    assert max(abs(number - 7) for number in Move(move).to_tuple()) < 5
    assert clocked.thought.found.values[0] > 0.5


@pytest.mark.slow
def test_in_swap2_it_offers_an_even_opening(clocked):
    brain = Brain(lambda game: clocked, "", 60, seed=0)
    _, opening = brain.replies(["START 15", "INFO max_node 50", "SWAP2BOARD", "DONE"])
    cells = [15 * row + column for column, row in (Move(m).to_tuple() for m in opening.split())]
    board = Board(inarow.load_game("gomoku")).play_all(cells)
    assert board.ply == 3
    assert abs(clocked.assess(*board.observe(), None).values[0]) < 0.15


def test_in_swap2_it_weighs_only_the_openings_that_it_has_time_for(monkeypatch):
    asked = []
    monkeypatch.setattr(swap2, "time", SimpleNamespace(monotonic=lambda: len(asked) / 2))
    for value, count in (0.3, 6), (math.nan, 1):
        asked.clear()
        monkeypatch.setattr(swap2, "weighed", lambda *_, v=value: asked.append(1) or (0, v))
        assert len(replies("START 15", "SWAP2BOARD", "DONE")[1].split()) == 3
        assert len(asked) == count


def test_all_text_that_is_no_reply_is_a_message(monkeypatch, capsys):
    def chatty(_observations, masks):
        notify("It assumes\nsome rules.")
        print("thinking", end="")
        return masks.argmax(axis=1)

    monkeypatch.setattr(sys, "stdin", io.StringIO("START 20\nBEGIN\nEND\n"))
    with plain_notices():
        inarow.engine(chatty)
    assert capsys.readouterr() == (
        "MESSAGE Notice: It assumes\nMESSAGE some rules.\nMESSAGE thinking\nOK\n"
        "MESSAGE thinking\n0,0\n",
        "",
    )


@pytest.fixture
def program(tmp_path):
    path = tmp_path / "pbrain-test"
    path.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m inarow engine minimax:medium\n')
    path.chmod(0o755)
    return path


def test_a_client_that_others_wrote_plays_it(program):
    with EngineClient(str(program)) as client:
        assert client.start(20, timeout=200)
        client.set_time(turn_time_ms=500, match_time_ms=0)
        assert "inarow" in client.about(timeout=20)
        first = client.begin(timeout=20).move.to_tuple()
        assert client.turn((0, 19), timeout=20).move.to_tuple() not in (first, (0, 19))
        position = BoardPosition()
        for column in range(4):
            position.add_move(Move((19 - column, 17)), BoardPosition.OPPONENT)
            position.add_move(Move((2 * column, 1)), BoardPosition.SELF)
        assert client.board(position, timeout=20).move.to_tuple() == (15, 17)


def test_our_two_ends_play_each_other_on_a_board_that_is_not_square(program):
    matches = inarow.evaluate(f"engine:{program}", "9x12k5", against="random", games=3)
    assert [(match.win, match.forfeits) for match in matches] == [(1, 0), (1, 0)]
