"""Connect Four against `data/connect-four.jsonl`: 30 positions for each ply from 4 to 34.

Its results were computed with bitbully 0.0.79, Markus Thill's solver.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

from inarow import InputError, Solver, load_game, solve
from inarow.agents.players.minimax import PerfectPlayer
from inarow.errors import Notice
from inarow.game.board import Board
from inarow.game.text.notation import parse_position
from inarow.solver.engine import FULL_TIMING, Engine
from inarow.solver.exact.connect_four_book import load_frontier
from inarow.solver.exact.state import ALL_TECHNIQUES, Technique
from inarow.solver.solver import ILLEGAL

GAME = load_game("connect4")
LINES = (Path(__file__).parents[1] / "data/connect-four.jsonl").read_text().splitlines()
KNOWN = {known["columns"]: known["results"] for known in map(json.loads, LINES)}


def positions_after(lines):
    return np.concatenate([parse_position(GAME, columns).positions for columns in lines])


def check_moves(solver, lines):
    values = solver.move_values(positions_after(lines)).reshape(-1, 6, 7).max(axis=1)
    letters = {1: "W", 0: "T", -1: "L", ILLEGAL: "-"}
    assert ["".join(map(letters.get, row)) for row in values] == [KNOWN[line] for line in lines]


def test_late_positions_by_search_alone():
    solver = Solver(GAME, book=False)
    check_moves(solver, [line for line in KNOWN if len(line) >= 20])
    assert solver.nodes < 1_000_000


def test_each_rule_under_gravity_saves_nodes():
    positions = positions_after(line for line in KNOWN if len(line) >= 16)

    def nodes_without(rule):
        engine = Engine(GAME, book=False, table_mb=4, techniques=ALL_TECHNIQUES ^ rule)
        engine.search(positions)
        return engine.nodes

    with_all = nodes_without(Technique(0))
    for name in "cells_below", "forks", "threat_ordering", "children", "claimeven":
        assert with_all < 0.95 * nodes_without(Technique[name]), name


def test_early_positions_with_the_book():
    check_moves(Solver(GAME), [line for line in KNOWN if len(line) < 12])


def test_the_books_distances_are_the_searchs():
    lines = [line for line in KNOWN if len(line) == 12][:6]
    booked, searched = Engine(GAME), Engine(GAME, book=False)
    found = [e.search(positions_after(lines), timing=FULL_TIMING)[0] for e in (booked, searched)]
    np.testing.assert_array_equal(*found)
    assert booked.nodes < 100


def test_the_empty_board():
    found = solve("connect4", distance=True)
    assert (found.moves[-7:], found.plies) == ("LLTWTLL", 41)
    assert Board(GAME).play_all(found.line).winner == "x"


def test_the_book_serves_only_its_own_rules():
    others = "connect4+misere", "6x7", "7x6+gravity", "6x7k5+gravity"
    assert [len(load_frontier(load_game(name))) for name in others] == [0] * 4


@pytest.fixture
def without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "bitbully_databases", None)
    load_frontier.cache_clear()
    yield
    load_frontier.cache_clear()


def test_the_extra_is_named_where_it_is_needed_and_missing(cli, without_the_extra):
    advice = 'pip install ".[connect4]"'
    assert advice in cli("solve", "connect4", "--max-nodes", "1e4", "--json").err
    assert advice not in cli("solve", "connect4", max(KNOWN, key=len), "--max-nodes", "1").err
    with pytest.warns(Notice, match="extra"), pytest.raises(InputError, match="'connect4' extra"):
        PerfectPlayer(GAME, max_nodes=10_000).act(*Board(GAME).observe())
