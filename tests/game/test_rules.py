"""The rules against a naive scan, OpenSpiel and published counts."""

import itertools
from collections import Counter

import numpy as np
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inarow.errors import InputError
from inarow.game import batch
from inarow.game.arrays import LOSS, ONGOING, TIE, WIN
from inarow.game.board import Board
from inarow.game.encoding import grids, positions_of
from inarow.game.index import PositionIndex
from inarow.game.text.notation import parse_game
from tests.strategies import games


def scan(marks, length, squares):
    """Whether a grid of booleans has `length` in a row or, if they count, a full 2x2 block."""
    offsets = range(-marks.shape[0], marks.shape[1])
    diagonals = [grid.diagonal(offset) for grid in (marks, marks[::-1]) for offset in offsets]
    lines = ("".join(".x"[int(mark)] for mark in line) for line in [*marks, *marks.T, *diagonals])
    blocks = marks[1:, 1:] & marks[1:, :-1] & marks[:-1, 1:] & marks[:-1, :-1]
    return any("x" * length in line for line in lines) or (squares and blocks.any())


def check_a_random_game(game, complete, seed):
    """Play on a plain grid, judged by `complete(marks)`, beside a Board and a batch."""
    rng, grid = np.random.default_rng(seed), np.zeros(game.shape, int)
    board, positions = Board(game), batch.empty_positions(1)
    for side in itertools.cycle([1, -1]):
        free = grid == 0
        if game.gravity:
            free[:-1] &= grid[1:] != 0
        for observations, masks in board.observe(), batch.observe(game, positions):
            assert np.array_equal(observations[0], np.dstack([grid == side, grid == -side]))
            assert np.array_equal(masks[0], free.ravel())
        seat, action = board.seat, rng.choice(np.flatnonzero(free))
        grid.flat[action] = side
        expected = TIE if grid.all() else ONGOING
        if complete(grid == side):
            expected = LOSS if game.misere else WIN
        board = board.play(action)
        assert board.result(seat) == batch.play(game, positions, [action])[0] == expected
        if expected != ONGOING:
            return


@given(st.data(), st.sets(st.sampled_from(["+squares", "+misere", "+gravity"])), st.integers(0))
def test_named_games_match_a_scan_of_the_grid(data, switches, seed):
    shapes = st.tuples(st.integers(1, 8), st.integers(1, 8))
    rows, columns = data.draw(shapes | st.sampled_from([(8, 8), (1, 64), (64, 1), (2, 32)]))
    length = data.draw(st.integers(1, min(6, max(rows, columns))))
    game = parse_game(f"{rows}x{columns}k{length}{''.join(sorted(switches))}")
    check_a_random_game(game, lambda marks: scan(marks, length, "+squares" in switches), seed)


@given(games(max_cells=64) | games(), st.integers(0))
def test_own_patterns_match_a_scan_of_the_patterns(game, seed):
    def complete(marks):
        return any(marks.flat[list(pattern)].all() for pattern in game.patterns)

    check_a_random_game(game, complete, seed)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("3x3", "mnk(m=3,n=3,k=3)"),
        ("3x4k3", "mnk(m=4,n=3,k=3)"),
        ("4x4", "mnk(m=4,n=4,k=4)"),
        ("6x5", "mnk(m=5,n=6,k=4)"),
        ("8x8k5", "mnk(m=8,n=8,k=5)"),
        ("6x7+gravity", "connect_four"),
        ("4x5+gravity", "connect_four(rows=4,columns=5)"),
        ("3x3+misere", "misere(game=tic_tac_toe())"),
        ("5x5+misere", "misere(game=mnk(m=5,n=5,k=4))"),
        ("6x7+misere+gravity", "misere(game=connect_four())"),
    ],
)
def test_random_games_match_openspiel(ours, theirs):
    game, peer, rng = parse_game(ours), pyspiel.load_game(theirs), np.random.default_rng(0)
    modulus = game.columns if game.gravity else game.cells  # there, actions are columns
    states = [peer.new_initial_state() for _ in range(100)]
    positions = batch.empty_positions(len(states))
    while states:
        masks = batch.observe(game, positions)[1]
        actions = batch.random_moves(game, positions, rng)
        results = batch.play(game, positions, actions)
        for state, mask, action, result in zip(states, masks, actions, results, strict=True):
            assert state.legal_actions() == sorted(np.flatnonzero(mask) % modulus)
            own = state.current_player()
            state.apply_action(action % modulus)
            assert result == (state.returns()[own] if state.is_terminal() else ONGOING)
        states = list(itertools.compress(states, results == ONGOING))
        positions = positions[results == ONGOING]


def plies(game, distinct=lambda positions: np.arange(len(positions))):
    """The positions and results after each ply of every game, cut down to the `distinct` ones."""
    positions = batch.empty_positions(1)
    while len(positions):
        parents, actions = batch.observe(game, positions)[1].nonzero()
        positions = positions[parents]
        results = batch.play(game, positions, actions)
        kept = distinct(positions)
        positions, results = positions[kept], results[kept]
        yield positions, results
        positions = positions[results == ONGOING]


def one_of_each(positions):
    index = PositionIndex()
    numbers = index.add(positions)
    places = np.empty(len(index), np.int64)
    places[numbers] = np.arange(len(positions))
    return places


def test_tic_tac_toe_has_the_known_number_of_games():
    outcomes = Counter()
    for ply, (_, results) in enumerate(plies(parse_game("3x3"))):
        outcomes["xo"[ply % 2]] += np.sum(results == WIN)
        outcomes["tie"] += np.sum(results == TIE)
    assert outcomes == {"x": 131_184, "o": 77_904, "tie": 46_080}


@pytest.mark.parametrize(
    ("name", "count"), [("3x3", 5_478), ("4x4+gravity", 161_029), ("4x4", 9_722_011)]
)
@pytest.mark.slow
def test_games_have_the_known_number_of_positions(name, count):
    assert 1 + sum(len(results) for _, results in plies(parse_game(name), one_of_each)) == count


def test_tic_tac_toe_has_the_known_number_of_unfinished_positions():
    layers = plies(parse_game("3x3"), one_of_each)
    assert 1 + sum(np.sum(results == ONGOING) for _, results in layers) == 4_520


@pytest.mark.parametrize(("name", "count"), [("3x3", 765), ("4x4", 1_217_977)])
@pytest.mark.slow
def test_games_have_the_known_number_of_positions_up_to_symmetry(name, count):
    game = parse_game(name)

    def one_of_each_up_to_symmetry(positions):
        planes = grids(positions, game.cells, 1)
        images = (positions_of(planes.take(moved, axis=1)) for moved in game.symmetries)
        least = np.min([image[:, 0] << game.cells | image[:, 1] for image in images], axis=0)
        return np.unique(least, return_index=True)[1]

    assert 1 + sum(len(results) for _, results in plies(game, one_of_each_up_to_symmetry)) == count


@pytest.mark.parametrize(
    ("name", "actions", "result"),
    [
        ("3x3", [0, 1, 2, 3, 4, 5, 7, 6, 8], WIN),  # on the last free cell
        ("3x3+misere", [0, 1, 2, 3, 4, 5, 7, 6, 8], LOSS),
        ("3x3", [0, 4, 8, 1, 7, 6, 2, 5, 3], TIE),
        ("4x4", [2, 8, 3, 9, 4, 10, 5], ONGOING),  # no wrapping round a row
        ("8x8", [60, 0, 61, 1, 62, 2, 63], WIN),  # on the sign bit
        ("1x9k4", [0, 6, 1, 7, 3, 8, 4, 5], LOSS),
        ("2x6k4", [0, 6, 1, 7, 3, 9, 4, 11, 2], WIN),  # five in a row
        ("4x4+squares", [10, 0, 11, 1, 14, 2, 15], WIN),
    ],
)
def test_results_for_x(name, actions, result):
    assert Board(parse_game(name)).play_all(actions).result("x") == result


@pytest.mark.parametrize("actions", [[0, 4], [0, 9], [0, -1], [0, 64], [0], [0.0, 1.0], [[0, 1]]])
def test_a_bad_batch_of_moves_raises_and_changes_nothing(actions):
    game, positions = parse_game("3x3"), batch.empty_positions(2)
    batch.play(game, positions, [4, 4])
    with pytest.raises(InputError):
        batch.play(game, positions, actions)
    assert positions.tolist() == [[0, 16], [0, 16]]


def test_only_finished_games_restart():
    positions = np.arange(1, 9).reshape(4, 2)
    batch.restart_finished(positions, np.array([WIN, ONGOING, TIE, LOSS], np.int8))
    assert positions.tolist() == [[0, 0], [3, 4], [0, 0], [0, 0]]


@given(games())
def test_random_openings_leave_the_game_unfinished(game):
    wanted = np.arange(game.cells + 2)
    positions, made = batch.random_openings(game, wanted, np.random.default_rng(0))
    boards = [Board.at(game, position) for position in positions]
    assert [board.ply for board in boards] == made.tolist()
    assert all(made <= wanted)
    assert not any(board.finished for board in boards)


def test_random_openings_are_as_long_as_asked_where_they_can_be():
    wanted = np.arange(5).repeat(20)
    made = batch.random_openings(parse_game("3x3"), wanted, np.random.default_rng(0))[1]
    assert made.tolist() == wanted.tolist()
