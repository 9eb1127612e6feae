"""Boards for the terminal. Colour only repeats what the characters already say."""

from collections.abc import Collection, Mapping

from rich.text import Text

from inarow.game.board import Board
from inarow.game.text.drawing import cell_symbols, framed

STYLES = {"x": "bold cyan", "o": "bold magenta", "W": "green", "T": "yellow", "L": "red"}


def draw_board(
    board: Board, labels: Mapping[int, str] | None = None, highlighted: Collection[int] = ()
) -> Text:
    """The board with its coordinates, and a one-character label on any free cell in `labels`.

    The last move is `(x)`, a completed pattern is in capitals, `[X]`, and highlights are `<.>`.

    >>> from inarow.game.text.notation import parse_game
    >>> empty = Board(parse_game("3x3"))
    >>> print(draw_board(empty.play_all([0, 4, 1]), {2: "T", 3: "L"}, highlighted=[2]))
       a  b  c
    1  x (x)<T>
    2  L  o  .
    3  .  .  .
    >>> print(draw_board(empty.play_all([0, 4, 1, 8, 2])))
       a  b  c
    1 [X][X](X)
    2  .  o  .
    3  .  .  o
    """
    labels = labels or {}
    symbols = [
        old.replace(".", labels.get(cell, ".")) for cell, old in enumerate(cell_symbols(board))
    ]
    for cell in highlighted:
        symbols[cell] = f"<{symbols[cell][1]}>"
    letters, *rows = framed(board, symbols)
    grid = Text("\n".join(rows))
    grid.highlight_regex(r"[0-9.?]", "dim")
    for mark, style in STYLES.items():
        grid.highlight_regex(rf"[(<\[]?[{mark}{mark.upper()}][)>\]]?", style)
    grid.highlight_regex(r"[(\[][XO][)\]]|<.>", "not dim reverse")
    return Text.assemble((letters, "dim"), "\n", grid, no_wrap=True)
