import numpy as np
import pytest

import inarow
from inarow.certificates.make_book import make_book
from inarow.evaluation.judges.choice import judge_of
from inarow.game import batch
from inarow.game.arrays import NO_MOVE
from inarow.game.board import Board
from inarow.game.text.notation import parse_position
from inarow.solver.proofs.book import BOOKS, Book

GOMOKU = inarow.load_game("gomoku")


def test_all_that_a_book_says_agrees_with_the_exact_solver(tmp_path):
    """Its games have replies in any corner, by any mirror image, and those that a pass answers."""
    game, rng = inarow.load_game("6x6"), np.random.default_rng(0)
    inarow.solve(game, value_only=True, certificate=tmp_path / "proof")
    book, solver = Book(game, make_book(tmp_path / "proof", tmp_path, hard=1)), inarow.Solver(game)
    lengths = []
    for _ in range(150):
        board = Board(game)
        while (move := book.move(board.observe()[0])) not in (None, NO_MOVE):
            board = board.play(move)
            assert book.move(board.observe()[0]) == NO_MOVE
            assert solver.values(board.positions)[0] == -1
            board = board.play(rng.choice(board.legal_moves))
        assert solver.values(board.positions)[0] == 1
        lengths.append(board.ply)
    assert (min(lengths), max(lengths) >= 6) == (4, True)
    others, _ = batch.random_openings(game, rng.integers(1, 6, 500), rng)
    for position, value in zip(others, solver.values(others), strict=True):
        board = Board.at(game, position)
        assert book.move(board.observe()[0]) is None or value == (1 if board.seat == "x" else -1)


def test_gomoku_is_answered_at_once_from_a_small_book():
    assert sum(file.stat().st_size for file in BOOKS.iterdir()) <= 5_000_000
    for position, value in (None, "win"), ("h8", "loss"), ("h8o3", "win"):
        solution = inarow.solve(GOMOKU, position, max_nodes=1000)
        assert (solution.value, solution.results[solution.line[0] if value == "win" else 0]) == (
            value,
        ) * 2
    assert inarow.solve(GOMOKU, book=False, max_nodes=1000).value is None
    assert inarow.solve(GOMOKU, "a1h8", max_nodes=1000).value is None


@pytest.mark.filterwarnings("ignore:.* was trained on Gomoku")
@pytest.mark.parametrize("position", ["g7a1f6h8", "g7m1h6f8", "g7a13f8h6", "g7m13h8f6"])
def test_a_certificate_is_rebuilt_along_the_book_also_in_a_symmetric_position(position, tmp_path):
    inarow.solve("13x13k5", position, max_nodes=10**6, certificate=tmp_path / "proof")
    assert inarow.check(tmp_path / "proof").holds


@pytest.mark.filterwarnings("ignore:.* was trained on Gomoku")
@pytest.mark.parametrize("game", ["gomoku", "14x14k5", "13x13k5"])
@pytest.mark.parametrize(
    ("opponent", "games"),
    [
        ("random", 3),
        ("pretrained:gomoku-longer", 1),
        pytest.param("sample:1:pretrained:gomoku-longer", 300, marks=pytest.mark.long),
    ],
)
def test_perfect_wins_as_x_where_it_has_a_book(game, opponent, games):
    game = inarow.load_game(game)
    sides = {"x": inarow.load_player("perfect", game), "o": inarow.load_player(opponent, game, 0)}
    for _ in range(games):
        board = Board(game)
        while not board.finished:
            board = board.play(sides[board.seat].act(*board.observe()).item())
        assert board.winner == "x"


def test_an_audit_refutes_x_and_shows_how_o_loses():
    found = inarow.audit("pretrained:gomoku", sample=4)
    assert [(seat.verdict, seat.value) for seat in (found.x, found.o)] == [
        ("refuted", "win"),
        ("vacuous", "loss"),
    ]
    assert [Board(GOMOKU).play_all(seat.line).winner for seat in (found.x, found.o)] == ["o", "x"]


def test_accuracy_counts_a_deep_win_that_is_kept_and_one_that_is_thrown(tmp_path):
    board = parse_position(GOMOKU, "h8h7i7j6i9j10")
    assert inarow.Solver(GOMOKU).move_values(board.positions).max() < 1
    (tmp_path / "positions").write_text(f"{board}\n")
    judge = judge_of(GOMOKU, positions=tmp_path / "positions")
    perfect, first_free = (
        inarow.load_player("perfect", GOMOKU),
        lambda _, masks: masks.argmax(axis=1),
    )
    assert [judge.accuracy(player).player.overall for player in (perfect, first_free)] == [1, 0]
