import numpy as np
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

import inarow
from inarow import batch
from inarow.game.batch import random_moves, replay
from inarow.game.board import Board
from inarow.game.encoding import bitboards_of, masks_of, positions_of
from inarow.game.index import MISSING, PositionIndex
from inarow.game.moves import best_moves, random_legal_moves
from inarow.game.symmetry import images_of
from inarow.game.text.notation import parse_position
from inarow.game.tree.walk import Walk

GOMOKU = inarow.load_game("gomoku")


@pytest.mark.parametrize(
    ("size", "length", "misere"), [(15, 5, False), (9, 7, False), (26, 5, False), (12, 4, True)]
)
def test_random_games_go_as_in_open_spiel(size, length, misere):
    game = inarow.load_game(f"{size}x{size}k{length}" + "+misere" * misere)
    theirs = pyspiel.load_game("gomoku", {"size": size, "connect": length, "anti": misere})
    rng = np.random.default_rng(0)
    for _ in range(10):
        state, positions = theirs.new_initial_state(), batch.empty_positions(1, game)
        while not state.is_terminal():
            (mask,), mover = batch.observe(game, positions)[1], state.current_player()
            assert np.flatnonzero(mask).tolist() == state.legal_actions()
            (move,) = random_moves(game, positions, rng)
            (result,) = batch.play(game, positions, [move])
            state.apply_action(move)
            assert result == (state.returns()[mover] if state.is_terminal() else batch.ONGOING)


@st.composite
def large_games(draw):
    rows = draw(st.integers(3, 26))
    columns = draw(st.integers(64 // rows + 1, 26))
    cell = st.integers(0, rows * columns - 1)
    patterns = draw(st.lists(st.sets(cell, min_size=2, max_size=4), min_size=1, max_size=10))
    switches = {"misere": draw(st.booleans()), "gravity": draw(st.booleans())}
    return inarow.Game(rows, columns, patterns, **switches)


@given(large_games(), st.integers(0, 100))
def test_any_patterns_and_switches_follow_the_plain_rules(game, seed):
    rng, positions, result = np.random.default_rng(seed), batch.empty_positions(1, game), None
    own, other = set(), set()
    while result in (None, batch.ONGOING):
        (grid,), masks = batch.observe(game, positions)
        assert [{*np.flatnonzero(grid[..., plane])} for plane in (0, 1)] == [own, other]
        free = {*range(game.cells)} - own - other
        legal = {cell for cell in free if not (game.gravity and cell + game.columns in free)}
        assert {*np.flatnonzero(masks)} == legal
        (move,) = random_legal_moves(masks, rng)
        (result,) = batch.play(game, positions, [move])
        own, other = other, own | {move}
        ended = batch.ONGOING if len(free) > 1 else 0
        assert result == (
            1 - 2 * game.misere if any(map(other.issuperset, game.patterns)) else ended
        )
    assert Board.at(game, positions[0]).result("xo"[len(own) == len(other)]) == result
    batch.restart_finished(positions, np.array([result]))
    assert not positions.any()


def test_gomoku_has_572_patterns_and_longer_runs_win_too():
    assert (GOMOKU, len(GOMOKU.patterns)) == (inarow.load_game("15x15k5"), 572)
    board = parse_position(GOMOKU, "a1a3 b1b3 c1c5 e1e3 f1f3 d1")
    assert (board.winner, board.completed_cells) == ("x", (0, 1, 2, 3, 4, 5))
    assert not parse_position(GOMOKU, "m1a5 n1b7 o1c9 a2e5 b2").finished  # round the edge


@pytest.mark.parametrize("cells", [65, 128, 225, 676])
def test_masks_and_moves_reach_every_word(cells):
    masks = np.eye(cells, dtype=np.int8)
    assert np.array_equal(masks_of(bitboards_of(masks), cells), masks)
    assert best_moves(np.full(masks.shape, -np.inf), masks).tolist() == [*range(cells)]
    assert random_legal_moves(masks, np.random.default_rng(0)).tolist() == [*range(cells)]
    drawn = random_legal_moves(np.ones((40 * cells, cells), np.int8), np.random.default_rng(0))
    assert 15 < np.bincount(drawn).min() <= np.bincount(drawn).max() < 75


def test_positions_are_indexed_mirrored_and_replayed():
    positions, plies = batch.random_openings(GOMOKU, np.full(200, 5), np.random.default_rng(0))
    grids, _ = batch.observe(GOMOKU, positions)
    assert (plies == 5).all()
    assert max(np.ptp(np.argwhere(grid.any(axis=2)), axis=0).max() for grid in grids) < 9
    assert np.array_equal(positions_of(grids), positions)
    index = PositionIndex()
    assert index.add(positions[[0, 1, 0]]).tolist() == [0, 1, 0]
    assert index.find(positions[1:3]).tolist() == [1, MISSING]
    mirrored = images_of(positions, GOMOKU.symmetries[[1] * 200])
    assert np.array_equal(batch.observe(GOMOKU, mirrored)[0], grids[:, :, ::-1])
    along, moves = replay(batch.empty_positions(1, GOMOKU), np.array([[224, 63, 64, -1]], np.int16))
    assert Board.at(GOMOKU, along[-1]) == Board(GOMOKU).play_all(moves[:2]) != Board(GOMOKU)


def test_a_walk_reads_its_lines_back():
    walk = Walk(GOMOKU)
    assert walk.advance()
    assert walk.advance()
    assert len(walk.open.positions) == 225 * 224
    assert walk.lines(walk.open.edges[-1:])[0, :3].tolist() == [224, 223, -1]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: inarow.load_game("27x27k5"), "at most 26x26"),
        (lambda: inarow.load_game("3x30"), "at most 26x26"),
        (lambda: inarow.Game(26, 26, [range(c, 676) for c in range(60)]), "32,000 cells in all"),
        (lambda: inarow.Game(26, 26, [[a, b] for a in range(99) for b in range(a)]), "4,000 pat"),
        (lambda: batch.observe(GOMOKU, batch.empty_positions(1)), r"empty_positions\(count, game"),
        (lambda: batch.play(GOMOKU, batch.empty_positions(1, GOMOKU), [225]), "rules out"),
        (lambda: parse_position(GOMOKU, "h8h8"), "Move 2, h8: That cell is taken"),
        (lambda: parse_position(GOMOKU, "h8p1"), "Move 2 is off the board"),
        (lambda: inarow.count_positions(GOMOKU), "too large to count"),
        (lambda: inarow.dataset(GOMOKU, sample=5), "at most 64 cells"),
        (
            lambda: inarow.evaluate("perfect:nodes=1e4", GOMOKU, against="random"),
            "too large for 'perfect'",
        ),
    ],
)
def test_limits_are_refused_with_their_reason(action, message):
    with pytest.raises(inarow.InputError, match=message):
        action()
