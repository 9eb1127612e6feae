"""Hypothesis strategies shared by the property tests."""

from hypothesis import strategies as st

from inarow.game.board import Board
from inarow.game.definition import Game


@st.composite
def games(draw, max_cells=9):
    """Small games with arbitrary patterns and any switches."""
    rows = draw(st.integers(1, min(8, max_cells // 2)))
    columns = draw(st.integers(2, max_cells // rows))
    cell = st.integers(0, rows * columns - 1)
    patterns = draw(st.lists(st.sets(cell, min_size=1, max_size=4), min_size=1, max_size=10))
    return Game(rows, columns, patterns, misere=draw(st.booleans()), gravity=draw(st.booleans()))


@st.composite
def unfinished_boards(draw, game):
    board = Board(game)
    for _ in range(draw(st.integers(0, game.cells - 1))):
        following = board.play(draw(st.sampled_from(board.legal_moves)))
        if following.finished:
            break
        board = following
    return board
