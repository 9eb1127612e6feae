"""A board drawn in characters."""

from inarow.game.board import Board
from inarow.game.notation import column_name


def board_text(board: Board) -> str:
    """The last move is in round brackets, and a completed pattern in capitals.

    >>> from inarow.game.notation import parse_game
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
