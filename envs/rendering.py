"""What the environments' `render` shows: a board as text or as a picture."""

from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from inarow.game.board import Board
from inarow.game.text.drawing import board_text

RenderMode: TypeAlias = Literal["ansi", "human", "rgb_array"]
RENDERING_METADATA = {"render_modes": list(get_args(RenderMode)), "render_fps": 2}

CELL_PIXELS = 64
PAPER, GRID = (250, 250, 247), (150, 155, 165)
LAST_MOVE, WINNING_LINE = (255, 200, 60), (175, 230, 185)
INKS = {"x": (20, 90, 180), "o": (200, 60, 40)}


def render(board: Board, mode: RenderMode | None, height: int | None = None) -> Any:
    """Text for "ansi" and a picture for "rgb_array"; "human" prints the text."""
    if mode == "rgb_array":
        return board_picture(board, height)
    if mode == "human":
        print(board_text(board), end="\n\n")
    return board_text(board) if mode == "ansi" else None


def board_picture(board: Board, height: int | None = None) -> NDArray[np.uint8]:
    """(height, width, 3). The last move has an amber frame, and a completed pattern is green."""
    rows, columns = board.game.shape
    scale = height / rows if height else CELL_PIXELS
    row, y = np.divmod((np.arange(round(rows * scale))[:, None] + 0.5) / scale, 1)
    column, x = np.divmod((np.arange(round(columns * scale)) + 0.5) / scale, 1)
    cell = (row * columns + column).astype(int)
    x, y = abs(x - 0.5), abs(y - 0.5)  # from the centre of the pixel's cell, in cells
    square, radius = np.maximum(x, y), np.hypot(x, y)
    diagonal = np.minimum((x + y) / 2, 0.22)
    marks = np.array(board.marks)[cell]
    picture = np.full((*cell.shape, 3), PAPER, np.float64)

    def paint(colour: tuple[int, int, int], where: Any, depth: Any) -> None:
        """Fill a shape, given how deep each pixel lies inside it, with a smooth edge."""
        cover = (np.clip(depth * scale + 0.5, 0, 1) * where)[..., None]
        picture[:] += cover * (colour - picture)

    paint(WINNING_LINE, np.isin(cell, board.completed_cells), 1)
    paint(LAST_MOVE, cell == board.last_move, square - 0.42)
    paint(GRID, True, square - 0.485)
    paint(INKS["x"], marks == "x", 0.055 - np.hypot(x - diagonal, y - diagonal))
    paint(INKS["o"], marks == "o", 0.055 - abs(radius - 0.25))
    return picture.round().astype(np.uint8)
