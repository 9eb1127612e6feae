import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given

from inarow.errors import InputError
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.notation import parse_game
from tests.strategies import games, unfinished_boards


def test_games_with_the_same_rules_are_equal():
    named = parse_game("1x4k3")
    own = Game(1, 4, np.array([[(0, 3), (0, 2), (0, 1)], [(0, 0), (0, 1), (0, 2)]]))
    assert len({named, own, pickle.loads(pickle.dumps(own))}) == 1
    assert named != parse_game("1x4k3+misere")


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        ([], "at least one"),
        (None, "a list of patterns"),
        ([0, 1, 2], "Pattern 1 must be a list"),
        ([[0, 1], []], "Pattern 2 must be a list"),
        ([[0, (0, 0)]], "different cells"),
        ([[64]], "has 64, which is not a cell"),
        ([[-1]], "has -1"),
        ([[(0, 8)]], r"has \(0, 8\)"),
        ([[1.0]], "has 1.0"),
        ([[True]], "has True"),
        (itertools.combinations(range(64), 32), "at most 500"),
    ],
)
def test_bad_patterns_are_named(patterns, message):
    with pytest.raises(InputError, match=message):
        Game(8, 8, patterns)


def test_the_most_patterns_can_share_a_cell():
    pairs = itertools.islice(itertools.combinations(range(63), 2), 500)
    game = Game(8, 8, [(*pair, 63) for pair in pairs])
    first, second, last = game.patterns[-1]
    assert Board(game).play_all([first, 61, second, 62, last]).winner == "x"


@pytest.mark.parametrize(
    ("game", "count"),
    [
        (parse_game("5x5+squares"), 8),
        (parse_game("4x5"), 4),
        (parse_game("1x5"), 2),
        (parse_game("4x4+gravity"), 2),
        (Game(3, 3, [[0, 4]]), 2),
        (Game(3, 3, [[0, 1]]), 1),
    ],
    ids=str,
)
def test_symmetries_come_from_the_rules(game, count):
    assert len(game.symmetries) == count
    assert game.symmetries[0].tolist() == list(range(game.cells))


@pytest.mark.parametrize("name", ["4x4+squares", "3x5+misere", "4x4+gravity"])
def test_a_symmetry_moves_the_grid_the_mask_and_the_action_together(name):
    game, rng = parse_game(name), np.random.default_rng(0)
    for moved in game.symmetries:
        board = image = Board(game)
        while not board.finished:
            action = rng.choice(board.legal_moves)
            board, image = board.play(action), image.play(moved[action])
            assert [image.marks[cell] for cell in moved] == board.marks
            assert np.array_equal(image.observe()[1][0, moved], board.observe()[1][0])
            assert image.result("x") == board.result("x")


@given(games().flatmap(unfinished_boards))
def test_the_waiting_seat_sees_the_planes_swapped_and_no_moves(board):
    observations, masks = board.observe("o" if board.seat == "x" else "x")
    assert np.array_equal(observations, board.observe()[0][..., ::-1])
    assert not masks.any()


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([9], "not from 0 to 8"),
        ([6, 6], "taken"),
        ([0], "nothing under it"),
        ([6, 7, 3, 4, 0, 8], "over"),
    ],
)
def test_a_board_says_why_a_move_is_not_legal(actions, message):
    with pytest.raises(InputError, match=message):
        Board(parse_game("3x3+gravity")).play_all(actions)
