"""A person at the keyboard, and moves as people type them."""

import re
import sys

import numpy as np

from inarow.agents.players.protocol import BasePlayer, by_cell_or_column
from inarow.errors import InputError
from inarow.game.arrays import Actions, Masks, Observations
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.encoding import positions_of
from inarow.game.text.drawing import board_text
from inarow.game.text.notation import cell_name, column_name

_LETTER_AND_ROW = re.compile(r"(?P<column>[a-z]{1,2})[ ,]*(?P<row>[0-9]{1,3})")
_ROW_AND_COLUMN = re.compile(r"(?P<row>[0-9]{1,3})(?:[ ,]*(?=[a-z])|[ ,]+)(?P<column>\w{1,3})")
_COLUMN_ALONE = re.compile(r"(?P<row>)(?P<column>[a-z]{1,2}|[0-9]{1,3})")


class HumanPlayer(BasePlayer):
    """Shows each position on standard error and reads the move from standard input."""

    is_human = True

    def __init__(self, game: Game) -> None:
        self._game = game

    @by_cell_or_column
    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        boards = (Board.at(self._game, position) for position in positions_of(observations))
        return np.array([self._ask(board) for board in boards], np.int64)

    def _ask(self, board: Board) -> int:
        print(board_text(board), file=sys.stderr)
        while True:
            print("Your move: ", end="", file=sys.stderr, flush=True)
            typed = sys.stdin.readline()
            if not typed:
                raise InputError("The input ended while a human player was to move.")
            try:
                return parse_move(board, typed)
            except InputError as error:
                print(error, file=sys.stderr)


def parse_move(board: Board, typed: str) -> int:
    """Read a legal move: `b2`, or row and column from 1; under gravity a column is enough.

    >>> from inarow.game.text.notation import parse_game
    >>> [parse_move(Board(parse_game("3x3")), typed) for typed in ("c2", "C2", "2 3", "2,3")]
    [5, 5, 5, 5]
    >>> parse_move(Board(parse_game("3x3+gravity")), "b")
    7
    """
    game = board.game
    row, column = _row_and_column(game, " ".join(typed.lower().split()).strip("()"))
    open_cells = [cell for cell in board.legal_moves if cell % game.columns == column]
    if row is None:
        if not open_cells:
            raise InputError(f"Column {column_name(column)} is full.")
        return open_cells[0]
    cell = row * game.columns + column
    if owner := board.marks[cell]:
        raise InputError(f"{cell_name(game, cell)} is taken by {owner}.")
    if cell not in open_cells:
        raise InputError(
            f"{cell_name(game, cell)} has nothing under it: "
            f"in that column a mark falls to {cell_name(game, open_cells[0])}."
        )
    return cell


def how_to_move(game: Game) -> str:
    """A sentence that shows what `parse_move` reads."""
    row, column = min(1, game.rows - 1), min(2, game.columns - 1)
    if game.gravity:
        return f"Type a column, as in {column_name(column)} or {column + 1}."
    name = cell_name(game, row * game.columns + column)
    return f"Type a cell, as in {name}, or its row and column, as in {row + 1} {column + 1}."


def _row_and_column(game: Game, text: str) -> tuple[int | None, int]:
    """Both count from 0. The row is None where gravity is left to choose it."""
    forms = [_LETTER_AND_ROW, _ROW_AND_COLUMN] + [_COLUMN_ALONE] * game.gravity
    found = next(filter(None, (form.fullmatch(text) for form in forms)), None)
    if not found:
        raise InputError(f"That is not a move. {how_to_move(game)}")
    columns = {
        name: column
        for column in range(game.columns)
        for name in (column_name(column), str(column + 1))
    }
    row = int(found["row"]) - 1 if found["row"] else None
    if found["column"] not in columns or row not in (None, *range(game.rows)):
        raise InputError(
            f"{text} is off the board, which runs from a1 to {cell_name(game, game.cells - 1)}."
        )
    return row, columns[found["column"]]
