"""A picture of how a policy likes to open, beside what the solver says."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from numpy.typing import NDArray

from inarow.agents.players.protocol import Player, as_player
from inarow.game.arrays import LOSS, TIE, WIN
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.moves import best_moves
from inarow.game.text.notation import column_name
from inarow.solver.solver import Solver

_LETTERS = {WIN: "W", TIE: "T", LOSS: "L"}
_RESULT_COLOURS = ListedColormap(["#f0a58f", "#eeeeee", "#8fc1e0"])


def openings_plot(game: Game, scoring: Player, solver: Solver) -> Figure:
    """The player's scores and the solver's results for x's first move, and for o's reply to it.

    The move that the player makes is framed. Values are shown as they are, logits as probabilities.
    """
    figure = Figure(figsize=(6.4, 6.4 * min(1.5, max(0.5, game.rows / game.columns))), dpi=90)
    figure.subplots_adjust(0.05, 0.05, 0.98, 0.94, wspace=0.15, hspace=0.28)
    board, player = Board(game), as_player(scoring)
    for ours, solvers in figure.subplots(2, 2):
        if board.finished:
            ours.remove(), solvers.remove()
            break
        observations, masks = board.observe()
        scores = np.asarray(player.scores(observations, masks))
        move = int(best_moves(scores, masks)[0])
        _draw_scores(ours, board, scores[0], player.score_kind)
        _draw_results(solvers, board, solver.move_values(board.positions)[0])
        for axes in ours, solvers:
            _draw_frame(axes, board, move)
        board = board.play(move)
    return figure


def _draw_scores(axes: Axes, board: Board, scores: NDArray[np.floating], kind: str | None) -> None:
    legal = list(board.legal_moves)
    shown = np.full(board.game.cells, np.nan)
    shown[legal] = scores[legal]
    if kind == "logit":
        shown = np.exp(shown - np.nanmax(shown))
        shown /= np.nansum(shown)
    # The ranges are wider than the data, so that the colours stay pale enough to write on.
    colours, low, high = {"value": ("RdBu", -1.6, 1.6), "logit": ("Blues", 0, 1.6)}.get(
        kind or "", ("Blues", np.nanmin(shown), 2 * np.nanmax(shown) - np.nanmin(shown))
    )
    axes.imshow(shown.reshape(board.game.shape), colours, vmin=low, vmax=high)
    _write(axes, board, {cell: f"{shown[cell]:.2f}" for cell in legal})
    what = {"value": "values", "logit": "probabilities"}.get(kind or "", "scores")
    axes.set_title(f"Policy as {board.seat}: {what}", size=11)


def _draw_results(axes: Axes, board: Board, values: NDArray[np.int8]) -> None:
    known = np.where(np.isin(values, list(_LETTERS)), values, np.nan)
    axes.imshow(known.reshape(board.game.shape), _RESULT_COLOURS, vmin=LOSS, vmax=WIN)
    _write(axes, board, {cell: _LETTERS.get(values[cell], "?") for cell in board.legal_moves})
    axes.set_title("Solver: win, tie or loss", size=11)


def _write(axes: Axes, board: Board, labels: dict[int, str]) -> None:
    size = min(12, 52 / max(board.game.shape))
    for cell, mark in enumerate(board.marks):
        row, column = divmod(cell, board.game.columns)
        text = mark or labels.get(cell, "")
        axes.text(column, row, text, ha="center", va="center", size=size * (2 if mark else 1))


def _draw_frame(axes: Axes, board: Board, move: int) -> None:
    rows, columns = board.game.shape
    row, column = divmod(move, columns)
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 0.47 + (column, row)
    axes.fill(*corners.T, fill=False, linewidth=2)
    axes.set_xticks(range(columns), map(column_name, range(columns)))
    axes.set_yticks(range(rows), map(str, range(1, rows + 1)))
    axes.tick_params(length=0)
