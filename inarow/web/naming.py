"""What those who play a game call its seats and its moves, and how they expect it to look."""

from typing import Literal, TypeAlias

from inarow.game.arrays import SEATS, Seat
from inarow.game.definition import Game
from inarow.game.text.notation import cell_name

Look: TypeAlias = Literal["marks", "discs", "stones"]

_SEAT_NAMES = {"marks": ("X", "O"), "discs": ("Red", "Yellow"), "stones": ("Black", "White")}


def look_of(game: Game) -> Look:
    return "discs" if game.gravity else "stones" if game.is_large else "marks"


def seat_names(game: Game) -> dict[Seat, str]:
    return dict(zip(SEATS, _SEAT_NAMES[look_of(game)], strict=True))


def place_name(game: Game, cell: int) -> str:
    """Under gravity, rows count from the bottom."""
    row, column = divmod(cell, game.columns)
    return f"column {column + 1} row {game.rows - row}" if game.gravity else cell_name(game, cell)
