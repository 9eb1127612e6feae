import copy
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inarow.agents.players.minimax import MinimaxPlayer, PerfectPlayer
from inarow.agents.players.minimax_text import minimax_player
from inarow.errors import InputError, Notice
from inarow.evaluation.gauntlet import evaluate
from inarow.evaluation.solving import solve
from inarow.game import batch
from inarow.game.arrays import ONGOING
from inarow.game.board import Board
from inarow.game.text.notation import parse_game, parse_position
from inarow.solver.solver import Solver

TEXTS = ["minimax:easy", "minimax:medium", "minimax:hard", "minimax:depth=1", "perfect"]
TOO_LARGE = parse_game("8x8k5")


def moves_seen(player, board, tries=200):
    return set(player.act(*batch.observe(board.game, board.positions.repeat(tries, 0))).tolist())


def openings(game, count=200):
    rng = np.random.default_rng(0)
    return batch.random_openings(game, rng.integers(0, game.cells // 2, count), rng)[0]


@pytest.mark.parametrize("text", [*TEXTS, "minimax:seconds=0.01"])
@pytest.mark.parametrize(
    ("name", "position", "expected"),
    [
        ("3x3", "xx./oo./...", {2}),  # a win before a block
        ("3x3", "x.x/.o./x.o", {1, 3}),  # a block, though the game is lost
        ("3x3+misere", "xx./oo./xo.", {5, 8}),
        ("3x4k3+gravity", "..../o.../ox.x", {10}),
    ],
)
def test_every_player_sees_one_move_ahead(text, name, position, expected):
    game = parse_game(name)
    assert moves_seen(minimax_player(text, game, 0), parse_position(game, position)) <= expected


@pytest.mark.parametrize("name", ["3x3", "3x3+misere", "4x4+gravity", "5x5", "6x6"])
def test_perfect_never_gives_up_value(name):
    game = parse_game(name)
    positions = openings(game, 60)
    moves = PerfectPlayer(game, 0).act(*batch.observe(game, positions))
    solver = Solver(game)
    values = solver.values(positions)
    results = batch.play(game, positions, moves)
    results[results == ONGOING] = -solver.values(positions[results == ONGOING])
    assert results.tolist() == values.tolist()


def test_players_vary_among_equal_moves():
    game = parse_game("3x3")
    assert moves_seen(PerfectPlayer(game, 0), Board(game)) == set(range(9))
    assert moves_seen(PerfectPlayer(game, 0), Board(game).play(4)) == {0, 2, 6, 8}
    assert moves_seen(MinimaxPlayer(game, 1, 0), Board(game).play(4)) == {0, 2, 6, 8}
    for name, centre in ("6x6", {14, 15, 20, 21}), ("8x8", {27, 28, 35, 36}):
        larger = parse_game(name)
        assert moves_seen(PerfectPlayer(larger, 0), Board(larger)) >= centre


@pytest.mark.parametrize(
    ("name", "opening"), [("3x4k3", []), ("3x3+misere", [0]), ("6x6", []), ("6x6", [1])]
)
def test_perfect_wins_briskly_and_resists(name, opening):
    game = parse_game(name)
    start, player = Board(game).play_all(opening), PerfectPlayer(game, 0)
    plies = solve(game, start, distance=True).plies
    for _ in range(10):
        board = start
        while not board.finished:
            board = board.play(int(player.act(*board.observe())[0]))
        assert board.ply - start.ply == plies


@pytest.mark.parametrize("text", ["minimax:depth=2", "minimax:depth=6", "perfect"])
def test_a_seeded_move_depends_on_neither_table_nor_threads(text):
    game = parse_game("5x5")
    seen = batch.observe(game, openings(game, 60))
    expected = minimax_player(text, game).act(*seen, np.random.default_rng(1)).tolist()
    for setting in "table_mb=0.01", "threads=2":
        player = minimax_player(f"{text}{',' if ':' in text else ':'}{setting}", game)
        for _ in "cold", "warm":
            assert player.act(*seen, np.random.default_rng(1)).tolist() == expected


@pytest.mark.parametrize("text", ["minimax:depth=3,threads=2", "perfect"])
def test_a_copy_or_a_pickle_plays_on_as_the_original_does(text):
    game = parse_game("4x4")
    player, seen = minimax_player(text, game, 0), batch.observe(game, openings(game, 30))
    player.act(*seen)
    copies = copy.deepcopy(player), pickle.loads(pickle.dumps(player))
    expected = player.act(*seen).tolist()
    assert [other.act(*seen).tolist() for other in copies] == [expected] * 2


def test_the_levels_are_ordered():
    for stronger, weaker in ("medium", "easy"), ("hard", "medium"):
        matches = evaluate(f"minimax:{stronger}", "5x5", against=f"minimax:{weaker}", games=30)
        assert sum(match.win - match.loss for match in matches) > 0.2


def test_hard_looks_nine_plies_ahead():
    game = parse_game("5x5")
    player = minimax_player("minimax:hard", game)
    player.act(*Board(game).play(12).observe())
    assert player.depth_reached == 9


@pytest.mark.parametrize("text", ["minimax:depth=40,threads=2", "perfect:nodes=1e15"])
def test_another_thread_can_stop_a_search(text):
    player, board = minimax_player(text, TOO_LARGE), Board(TOO_LARGE)
    with ThreadPoolExecutor(1) as pool:
        move = pool.submit(player.act, *board.observe())
        while not move.done():
            time.sleep(0.05)
            player.stop()
    assert move.result()[0] in board.legal_moves
    assert player.depth_reached >= 2


def test_a_time_limit_ends_the_search_and_leaves_no_thread():
    threads = threading.active_count()
    player = minimax_player("minimax:seconds=0.05", TOO_LARGE)
    player.act(*Board(TOO_LARGE).observe())
    assert 2 <= player.depth_reached < 20
    assert threading.active_count() <= threads


def test_perfect_says_when_a_game_is_too_large():
    with pytest.raises(InputError, match=r"too large for 'perfect' to solve in 1,000 nodes"):
        minimax_player("perfect:nodes=1e3", TOO_LARGE).act(*Board(TOO_LARGE).observe())


def test_perfect_in_a_hurry_says_when_it_guesses():
    player = minimax_player("perfect:seconds=0.1", TOO_LARGE)
    with pytest.warns(Notice, match="guesses"):
        player.act(*Board(TOO_LARGE).observe())
    assert player.guessed
    player.seconds = 60
    assert player.act(*Board(TOO_LARGE).play_all([0, 8, 1, 9, 2, 10, 3, 11]).observe()) == [4]
    assert not player.guessed


def test_observations_of_another_size_are_refused():
    with pytest.raises(InputError, match="is for 3x3"):
        PerfectPlayer(parse_game("3x3")).act(*Board(parse_game("4x4")).observe())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("minimax:hrad", "minimax:hard"),
        ("minimax", "not a player"),
        ("minimax:depth=0", "from 1 to 100"),
        ("minimax:depth=2.5", "whole number"),
        ("minimax:depth=deep", "must be a number"),
        ("minimax:dept=2", "Did you mean 'depth'"),
        ("minimax:seconds=nan", "thinking time"),
        ("minimax:threads=2", "needs a depth or seconds"),
        ("perfect:nodes=0", "node budget"),
    ],
)
def test_bad_player_text_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        minimax_player(text, parse_game("3x3"))


@given(
    st.sampled_from(["minimax:", "perfect:"]),
    st.lists(st.sampled_from(["depth", "seconds", "nodes", "=", ",", "3", "e9", "-", "inf", ":"])),
)
def test_any_player_text_gives_a_player_or_a_clear_error(name, pieces):
    board = Board(parse_game("3x3"))
    try:
        move = minimax_player(name + "".join(pieces), board.game).act(*board.observe())[0]
    except InputError:
        return
    assert move in board.legal_moves
