"""A board drawn in characters, and a game's rules in words."""

from contextlib import suppress
from functools import lru_cache

from inarow.errors import InputError
from inarow.game.board import Board
from inarow.game.definition import Game, lines, squares
from inarow.game.text.notation import column_name


def board_text(board: Board) -> str:
    """The last move is in round brackets, and a completed pattern in capitals.

    >>> from inarow.game.text.notation import parse_game
    >>> print(board_text(Board(parse_game("3x3")).play_all([0, 4, 1, 8, 2])))
       a  b  c
    1 [X][X](X)
    2  .  o  .
    3  .  .  o
    x wins
    """
    ending = f"{board.winner} wins" if board.winner else "tie"
    return "\n".join(
        [*framed(board, cell_symbols(board)), ending if board.finished else f"{board.seat} to move"]
    )


def framed(board: Board, symbols: list[str]) -> list[str]:
    """The lines of a board with its coordinates, given three characters for each cell."""
    rows, columns = board.game.shape
    table = [("", [f"{column_name(column):^3}" for column in range(columns)])]
    table += [(str(row + 1), symbols[row * columns : (row + 1) * columns]) for row in range(rows)]
    return [f"{number:>{len(str(rows))}} {''.join(cells)}".rstrip() for number, cells in table]


def cell_symbols(board: Board) -> list[str]:
    """The three characters that `board_text` shows for each cell."""
    symbols = [f" {mark or '.'} " for mark in board.marks]
    for cell in board.completed_cells:
        symbols[cell] = f"[{symbols[cell][1].upper()}]"
    if board.last_move is not None:
        symbols[board.last_move] = f"({symbols[board.last_move][1]})"
    return symbols


def rules_in_words(game: Game) -> str:
    """A sentence or two for someone about to play.

    >>> from inarow.game.text.notation import parse_game
    >>> rules_in_words(parse_game("5x5+squares"))
    'Get 4 in a row or a 2x2 square to win.'
    >>> rules_in_words(parse_game("3x3+misere+gravity"))
    'Get 3 in a row and you lose. Marks fall to the bottom of their column.'
    """
    ending = "and you lose" if game.misere else "to win"
    falling = " Marks fall to the bottom of their column." if game.gravity else ""
    goal = shapes_in_words(game) or f"one of the game's own {len(game.patterns)} patterns"
    return f"Get {goal} {ending}.{falling}"


@lru_cache(maxsize=16)
def shapes_in_words(game: Game) -> str | None:
    """None if its patterns are not those of a game with a name."""
    for length in {len(pattern) for pattern in game.patterns}:
        runs = [*lines(*game.shape, length)]
        for extra, words in ([], ""), ([*squares(*game.shape)], " or a 2x2 square"):
            with suppress(InputError):  # no run of this length fits
                if Game(*game.shape, runs + extra).patterns == game.patterns:
                    return f"{length} in a row{words}"
    return None
