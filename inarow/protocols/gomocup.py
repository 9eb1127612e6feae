"""What both ends of the Gomocup protocol share (plastovicka.github.io/protocl2en.htm)."""

from inarow.game.definition import Game
from inarow.game.text.notation import parse_game

#: In BOARD: whose a stone is, whatever its colour.
OWN, OTHER = 1, 2
#: For `INFO rule`: five or more in a row win.
FREESTYLE = 0


def five_in_a_row(rows: int, columns: int) -> Game:
    return parse_game(f"{rows}x{columns}k5")


def is_five_in_a_row(game: Game) -> bool:
    return max(game.shape) >= 5 and game == five_in_a_row(*game.shape)


def coordinates(game: Game, cell: int) -> str:
    """The column and the row, from 0."""
    return f"{cell % game.columns},{cell // game.columns}"
