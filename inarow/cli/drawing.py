"""Boards for the terminal. Colour only repeats what the characters already say."""

from collections.abc import Collection, Mapping

from rich.text import Text

from inarow.envs.board import Board
from inarow.envs.notation import column_name
from inarow.envs.rendering import cell_symbols

STYLES = {"x": "bold cyan", "o": "bold magenta", "W": "green", "T": "yellow", "L": "red"}


def draw_board(
    board: Board, labels: Mapping[int, str] | None = None, highlighted: Collection[int] = ()
) -> Text:
    """The board with its coordinates, and a one-character label on any free cell in `labels`.

    The last move is `(x)`, a completed pattern is in capitals, `[X]`, and highlights are `<.>`.

    >>> from inarow.envs.notation import parse_game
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
    rows, columns = board.game.shape
    cells = [
        _draw_cell(symbol, (labels or {}).get(cell, "."), cell in highlighted)
        for cell, symbol in enumerate(cell_symbols(board))
    ]
    margin = len(str(rows))
    letters = "".join(f"{column_name(column):^3}" for column in range(columns))
    lines = [Text(f"{'':{margin}} {letters}", "dim")]
    for row in range(rows):
        number = Text(f"{row + 1:{margin}} ", "dim")
        lines.append(Text.assemble(number, *cells[row * columns : (row + 1) * columns]))
    for line in lines:
        line.rstrip()
    return Text("\n", no_wrap=True).join(lines)


def _draw_cell(symbol: str, label: str, highlighted: bool) -> Text:
    in_pattern, symbol = symbol.isupper(), symbol.replace(".", label)
    style = STYLES.get(symbol[1].lower() if in_pattern else symbol[1], "dim")
    if in_pattern or highlighted:
        style += " not dim reverse"
    return Text(f"<{symbol[1]}>" if highlighted else symbol, style)
