"""The engine against results that other solvers found."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from inarow.errors import InputError
from inarow.evaluation.solving import solve
from inarow.game import batch
from inarow.game.board import Board
from inarow.game.text.notation import parse_game, parse_position
from inarow.game.tree import counting
from inarow.game.tree.counting import Counts, count_positions
from inarow.solver.exact.book import BOOK_GAMES, BOOK_MARKS, load_book
from inarow.solver.make_books import make_book
from inarow.solver.solver import Solver

SOLVED = defaultdict(list)
for text in (Path(__file__).parents[1] / "data/solved-positions.jsonl").read_text().splitlines():
    SOLVED[json.loads(text)["game"]].append(json.loads(text))


@pytest.mark.parametrize("name", SOLVED)
def test_solved_positions(name):
    game = parse_game(name)
    for known in SOLVED[name]:
        board = parse_position(game, known["position"])
        found = solve(game, board, distance=known["plies"] is not None, table_mb=2)
        assert found.exact
        assert {field: getattr(found, field) for field in ("value", "moves", "plies")} == {
            field: known[field] for field in ("value", "moves", "plies")
        }
        end = board.play_all(found.line)
        assert end.result(board.seat) == {"win": 1, "tie": 0, "loss": -1}[known["value"]]
        assert known["plies"] in (None, len(found.line))


@pytest.mark.parametrize(
    ("name", "value", "plies"),
    [
        ("3x3", "tie", None),
        ("4x4", "tie", None),
        ("6x5", "win", None),
        ("4x4+gravity", "tie", None),
        ("4x5+gravity", "tie", None),
        ("5x5+gravity", "tie", None),
        ("4x6+gravity", "loss", 24),
        ("3x4k3", "win", 7),
        ("4x4k3", "win", 5),
        ("4x4+squares", "tie", None),
        ("4x4+misere", "tie", None),
        ("5x5+squares", "win", None),
    ],
)
def test_game_values(name, value, plies):
    found = solve(name, value_only=True, distance=plies is not None, book=False)
    assert (found.value, found.plies) == (value, plies)


@pytest.mark.parametrize(
    ("name", "value", "most"),
    [("5x5", "tie", 100_000), ("6x6", "win", 40_000), ("4x8", "tie", 10**7)],
)
def test_node_targets(name, value, most):
    assert solve(name, value_only=True, book=False, max_nodes=most).value == value


@pytest.mark.parametrize("book", [True, False])
def test_openings(book):
    assert solve("3x3+misere", book=book).moves == "LLL/LTL/LLL"
    assert solve("6x6", book=book).moves == "LLLLLL/" + "LWWWWL/" * 4 + "LLLLLL"
    five = Board(parse_game("5x5"))
    replies = [solve("5x5", five.play(cell), book=book).moves for cell in (12, 6, 0)]
    assert [moves.count("T") for moves in replies] == [4, 1, 24]


@pytest.mark.parametrize("name", BOOK_GAMES)
def test_books_answer_every_early_position_as_the_search_does(name):
    game, rng = parse_game(name), np.random.default_rng(0)
    positions, _ = batch.random_openings(game, np.arange(1000) % (BOOK_MARKS + 1), rng)
    with_book = Solver(game)
    values = with_book.values(positions)
    assert with_book.nodes == 0
    assert values[:100].tolist() == Solver(game, book=False).values(positions[:100]).tolist()


def test_the_shipped_book_is_what_the_command_makes():
    game = parse_game("4x4")
    np.testing.assert_array_equal(make_book(game), load_book(game))


def test_a_book_serves_only_its_own_rules():
    assert [len(load_book(parse_game(name))) for name in ("4x4k3", "4x4+misere", "3x3")] == [0] * 3


def test_counts():
    assert count_positions("3x3") == Counts(5478, 765, 4520, 255_168, 131_184, 77_904, 46_080)
    assert count_positions("3x3+misere").o_wins == 131_184
    assert count_positions("4x4+gravity").positions == 161_029
    four = count_positions("4x4")
    assert (four.positions, four.positions_up_to_symmetry) == (9_722_011, 1_217_977)


def test_a_game_too_large_to_count_is_refused(monkeypatch):
    monkeypatch.setattr(counting, "MAX_COUNTED", 764)
    with pytest.raises(InputError, match="too large to count"):
        count_positions("3x3")
