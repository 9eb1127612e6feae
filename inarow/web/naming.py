"""What those who play a game call it, its seats and its moves, and how they expect it to look."""

from typing import Literal, TypeAlias

from inarow.game.arrays import SEATS, Seat
from inarow.game.definition import Game
from inarow.game.loading import dump_game
from inarow.game.notation import cell_name, parse_game

Look: TypeAlias = Literal["marks", "discs", "stones"]

_TITLES = {"connect4": "Connect Four", "gomoku": "Gomoku"}
_SEAT_NAMES = {"marks": ("X", "O"), "discs": ("Red", "Yellow"), "stones": ("Black", "White")}


def look_of(game: Game) -> Look:
    return "discs" if game.gravity else "stones" if game.is_large else "marks"


def seat_names(game: Game) -> dict[Seat, str]:
    return dict(zip(SEATS, _SEAT_NAMES[look_of(game)], strict=True))


def familiar_text(game: Game) -> str:
    """Game text that uses a well-known name where there is one.

    >>> familiar_text(parse_game("6x7k4+misere+gravity")), familiar_text(parse_game("6x7"))
    ('connect4+misere', '6x7')
    """
    for name in _TITLES if isinstance(dump_game(game), str) else ():
        implied = parse_game(name).name.split("+")
        text = "+".join([name, *(one for one in game.name.split("+")[1:] if one not in implied)])
        if parse_game(text) == game:
            return text
    return game.name


def title_of(game: Game) -> str:
    """
    >>> title_of(parse_game("6x7+gravity+misere")), title_of(parse_game("4x4+misere"))
    ('Connect Four + misere', '4x4+misere')
    """
    name, *switches = familiar_text(game).split("+")
    return " + ".join([_TITLES[name], *switches]) if name in _TITLES else game.name


def move_name(game: Game, cell: int) -> str:
    return str(cell % game.columns + 1) if game.gravity else cell_name(game, cell)


def place_name(game: Game, cell: int) -> str:
    """Under gravity, rows count from the bottom."""
    row, column = divmod(cell, game.columns)
    return f"column {column + 1} row {game.rows - row}" if game.gravity else cell_name(game, cell)
