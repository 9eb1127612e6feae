import numpy as np
import pytest

from inarow.errors import InputError
from inarow.game.encoding import bitboards_of, grids, masks_of, positions_of
from inarow.game.index import MISSING, PositionIndex
from inarow.game.moves import best_moves, random_legal_moves, softmax
from inarow.kernels.bits import _bisect_cells, bitboard_of, cells_of, nth_cell


def random_masks(count, cells, seed=0):
    return np.random.default_rng(seed).integers(0, 2, (count, cells), dtype=np.int8)


def as_words(masks):
    return np.array([bitboard_of(np.flatnonzero(mask)) for mask in masks], np.int64)


@pytest.mark.parametrize("count", [0, 1, 2, 37])
def test_words_and_bytes_match_at_every_board_size(count):
    for cells in range(1, 65):
        first, second = random_masks(count, cells, 1), random_masks(count, cells, 2)
        positions = np.stack([as_words(first), as_words(second)], axis=1)
        observations = np.stack([first, second], axis=2).reshape(count, 1, cells, 2)
        np.testing.assert_array_equal(masks_of(as_words(first), cells), first, strict=True)
        np.testing.assert_array_equal(bitboards_of(first), as_words(first), strict=True)
        np.testing.assert_array_equal(grids(positions, 1, cells), observations, strict=True)
        np.testing.assert_array_equal(positions_of(observations), positions, strict=True)


def test_views_and_other_dtypes_are_read_by_value():
    observations = random_masks(5, 24).reshape(5, 3, 4, 2)
    swapped = positions_of(observations[..., ::-1].astype(np.float32))
    np.testing.assert_array_equal(swapped, positions_of(observations)[:, ::-1])
    masks = random_masks(5, 9)
    np.testing.assert_array_equal(bitboards_of(np.asfortranarray(masks, bool)), as_words(masks))


def test_arrays_of_the_wrong_shape_are_refused():
    with pytest.raises(InputError, match=r"\(n, rows, columns, 2\), not \(3, 3, 2\)"):
        positions_of(np.zeros((3, 3, 2), np.int8))
    with pytest.raises(InputError, match=r"\(n, cells\), not \(9,\)"):
        random_legal_moves(np.ones(9, np.int8), np.random.default_rng(0))
    with pytest.raises(InputError, match="scores of shape"):
        best_moves(np.zeros((2, 4)), np.ones((2, 9)))


@pytest.mark.parametrize("nth_cell", [nth_cell, _bisect_cells])  # the latter for other processors
def test_nth_cell_counts_up_to_the_sign_bit(nth_cell):
    for bitboard in [-1, bitboard_of([63]), *as_words(random_masks(20, 64))]:
        cells = cells_of(bitboard)
        assert tuple(nth_cell(bitboard, n) for n in range(len(cells))) == cells


@pytest.mark.parametrize("cells", [9, 64])
def test_best_moves_are_legal_and_break_ties_downward(cells):
    masks = random_masks(200, cells)
    masks[0] = 0
    scores = np.random.default_rng(1).integers(0, 3, masks.shape).astype(np.float32)
    expected = np.where(masks, scores, -np.inf).argmax(axis=1)
    np.testing.assert_array_equal(best_moves(scores, masks), expected)


@pytest.mark.parametrize("score", [np.nan, -np.inf, np.inf])
def test_best_moves_stay_legal_whatever_the_scores(score):
    assert best_moves(np.full((1, 3), score), np.array([[0, 1, 1]])).tolist() == [1]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_softmax_ignores_illegal_moves_and_hides_no_nan(dtype):
    logits = np.array([[1e30, 1e30, np.nan], [-1e30, 1e38, -2e30], [0, np.nan, 1]], dtype)
    chances = softmax(logits, np.array([[1, 1, 0], [1, 0, 1], [1, 1, 0]]))
    expected = np.array([[0.5, 0.5, 0], [1, 0, 0], [np.nan] * 3], dtype)
    np.testing.assert_array_equal(chances, expected, strict=True)
    with pytest.raises(InputError, match="shape"):
        softmax(logits, random_masks(3, 2))


def test_random_moves_are_uniform_over_the_legal_cells():
    legal, rng = [0, 17, 40, 63], np.random.default_rng(0)
    masks = masks_of(np.full(8000, bitboard_of(legal)), 64)
    cells, counts = np.unique(random_legal_moves(masks, rng), return_counts=True)
    assert cells.tolist() == legal
    assert counts == pytest.approx(2000, abs=150)
    assert random_legal_moves(np.zeros((1, 9), np.int8), rng).tolist() == [0]


def test_the_index_numbers_positions_like_a_dict_as_it_grows():
    rng, index, numbers = np.random.default_rng(0), PositionIndex(), {}
    for size in 0, 10, 100, 3000, 50:
        positions = rng.integers(-30, 30, (size, 2)) << 58
        pairs = [tuple(pair) for pair in positions.tolist()]
        assert index.find(positions).tolist() == [numbers.get(pair, MISSING) for pair in pairs]
        expected = [numbers.setdefault(pair, len(numbers)) for pair in pairs]
        assert index.add(positions).tolist() == expected
    assert [tuple(pair) for pair in index.positions.tolist()] == list(numbers)
