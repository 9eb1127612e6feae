import json
from functools import cache

import numpy as np
import pytest

import inarow
from inarow.evaluation.analysis.analyst import Outlook
from inarow.evaluation.analysis.moves import analyse_moves
from inarow.game.board import Board
from inarow.game.text.notation import parse_game, parse_line


@cache
def true_value(board):
    if board.finished:
        return board.result(board.seat)
    return max(-true_value(board.play(move)) for move in board.legal_moves)


def random_game(game, rng):
    board, line = Board(game), []
    while not board.finished:
        line.append(int(rng.choice(board.legal_moves)))
        board = board.play(line[-1])
    return line


@pytest.mark.parametrize("name", ["3x3", "3x3+misere", "3x4+gravity"])
@pytest.mark.parametrize("max_nodes", [None, 10])
def test_whatever_is_called_certain_agrees_with_plain_minimax(name, max_nodes):
    game, rng = parse_game(name), np.random.default_rng(0)
    lines = [random_game(game, rng) for _ in range(8)]
    certain = []
    for found in inarow.analyse(lines, game, player="random", max_nodes=max_nodes):
        board = Board(game)
        for move in found.moves:
            value, after = true_value(board), -true_value(board.play(move.move))
            if move.value_certain:
                assert move.value == value == -true_value(board.play(move.best))
            if move.after_certain:
                assert move.after == after
            if move.certain:
                assert move.mistake == (after < value)
            if max_nodes is None:
                assert board.play_all(move.line).result(board.seat) == value
            certain.append(move.certain)
            board = board.play(move.move)
    assert {*certain} == ({True} if max_nodes is None else {True, False})


class Scripted:
    """An analyst of 3x3 with an outlook for each ply."""

    def __init__(self, outlooks, defence=None):
        self.outlook = lambda board: outlooks[board.ply]
        self.defence = lambda board, losing: defence

    def verdicts(self):
        return [*analyse_moves(self, Board(parse_game("3x3")), [0, 1])]


def estimate(value):
    return Outlook(value, (8,), certain=False)


@pytest.mark.parametrize(("after", "mistake"), [(0.3, False), (0.2, True)])
def test_an_estimate_must_fall_by_a_half_to_be_a_mistake(after, mistake):
    first, _ = Scripted([estimate(0.75), estimate(-after), estimate(after)]).verdicts()
    assert (first.mistake, first.certain, first.after) == (mistake, False, after)


@pytest.mark.parametrize(("after", "mistake"), [(0.1, False), (-0.1, True)])
def test_a_proven_win_is_thrown_only_if_the_lead_is_gone_too(after, mistake):
    first, _ = Scripted([Outlook(1, (8,), True), estimate(-after), estimate(after)]).verdicts()
    assert (first.mistake, first.certain, first.value_certain) == (mistake, False, True)


def test_a_move_that_loses_by_force_is_a_mistake_only_if_there_was_a_defence():
    outlooks = [estimate(0.0), estimate(0.0), Outlook(1, (8,), certain=True)]
    first, second = Scripted(outlooks, Outlook(-0.9, (7,), certain=False)).verdicts()
    assert (second.mistake, second.best, second.reason) == (True, 7, "it allows a forced win")
    assert (first.value, first.best) == (0, 8)

    first, second = Scripted(outlooks).verdicts()
    assert (second.mistake, second.value, second.certain) == (False, -1, False)
    assert (first.value, first.best, first.value_certain) == (1, 0, False)


@pytest.mark.slow
def test_a_lost_game_of_gomoku_shows_where_it_went_wrong():
    (found,) = inarow.analyse("h8 i9 j8 i8 i7 k9 h7", "gomoku")
    assert [move.mistake for move in found.moves] == [False] * 5 + [True, False]
    *_, blunder, punishment = found.moves
    assert (blunder.certain, blunder.after, blunder.after_certain) == (False, -1, True)
    assert (punishment.value, punishment.certain) == (1, True)
    assert (found.knowledge, found.help) == (("rule-family", "planning"), ())


def test_each_move_is_told_before_the_last_is_analysed():
    told = []
    inarow.analyse("b2b1a1", on_move=lambda board, _: told.append(board.ply), status=told.append)
    assert told[:3] == ["game 1 of 1, move 1 of 3", 0, "game 1 of 1, move 2 of 3"]


def test_the_command_marks_and_explains_a_mistake(cli):
    status, out, _ = cli("analyse", "1.", "b2", "b1", "2.", "a1")
    rows = [" ".join(row.split()) for row in out.splitlines()]
    assert (status, rows[0]) == (0, "Game 1, on 3x3")
    assert rows[3].startswith("2 o b1 ? tie ")
    assert rows[4] == "A mistake: it turned a tie into a loss."
    assert rows[5].startswith("3 x a1 win a1 ")


def test_a_small_psq_is_not_taken_for_five_in_a_row(tmp_path):
    (file,) = inarow.write_games(tmp_path / "one.psq", [[14]], "6x6")
    with pytest.raises(inarow.InputError, match="Its board is 6x6"):
        inarow.analyse(file)


@pytest.mark.parametrize("name", ["two.jsonl", "two.sgf"])
def test_a_file_brings_its_own_game_unless_another_is_given(cli, tmp_path, name):
    (file,) = inarow.write_games(tmp_path / name, [[8, 9], [10]], "3x4+gravity")
    games = json.loads(cli("analyse", file, "--json").out)
    assert [(game["game"], len(game["moves"])) for game in games] == [
        ("3x4+gravity", 2),
        ("3x4+gravity", 1),
    ]
    assert {"move", "value", "best", "line", "mistake", "certain"} <= {*games[0]["moves"][0]}
    assert "not of 4x4" in cli("analyse", file, "--game", "4x4").err


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["h8i9"], "For a game other than 3x3, give --game."),
        (["missing.sgf"], "Cannot read missing.sgf"),
        ([" "], "no moves"),
        (["b2", "--max-nodes", "0"], "node budget"),
        (["b2", "--player", "human"], "A human cannot"),
    ],
)
def test_a_mistake_of_the_users_is_explained(cli, arguments, reason):
    status, out, err = cli("analyse", *arguments)
    assert (status, out, reason in err) == (2, "", True)


@pytest.mark.parametrize("text", ["4453", "4453.", "1.4 4 2.5 3", "1. 4 4\n2. 5\n3", "4, 4, 5, 3"])
def test_moves_are_read_alike_when_typed_and_from_a_file(tmp_path, text):
    (file := tmp_path / "game.txt").write_text(text)
    assert [parse_line(parse_game("connect4"), text)] == inarow.read_games(file, "connect4")
    assert inarow.read_games(file, "connect4") == [[38, 31, 39, 37]]


@pytest.mark.parametrize(
    "text", ["4. 4. 5. 3.", "1. 2. 3.", "44. 53", "2. 44", "1. 4 4 2.", "1. 4 4. 5 3"]
)
def test_columns_are_never_taken_for_move_numbers(text):
    with pytest.raises(inarow.InputError, match="not a list of cells"):
        parse_line(parse_game("connect4"), text)
