"""Proposes the shapes that end games on a large board, by laying the games over one another.

With each game's last move in the middle, a shape grows by the cell that most games have a mark on,
until nothing refutes it. This is sequential covering, as in FOIL (Quinlan, 1990).
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from inarow.agents.rule_finding.found_rules import Shape, shape_of
from inarow.game.arrays import Actions

#: A shape that ends fewer games than this may be chance.
_LEAST_GAMES = 3
_MOST_GAMES, _MOST_TRIES = 1000, 100


def common_shapes(
    marks: NDArray[np.int8], last_moves: Actions, is_refuted: Callable[[Shape], bool]
) -> list[Shape]:
    """`marks`, (games, rows, columns), are those of the side that ended each game."""
    marks, last_moves = marks[-_MOST_GAMES:], last_moves[-_MOST_GAMES:]
    count, rows, columns = marks.shape
    laid = np.zeros((count, 2 * rows, 2 * columns), np.bool_)
    for grid, game, move in zip(laid, marks, last_moves, strict=True):
        grid[rows - move // columns :, columns - move % columns :][:rows, :columns] = game
    width = laid.shape[2]
    games, middle = laid.reshape(count, 4 * rows * columns), (2 * rows + 1) * columns

    shapes = []
    for _ in range(_MOST_TRIES):
        if len(games) < _LEAST_GAMES:
            break
        cells, covered = [middle], games
        while len(covered) >= _LEAST_GAMES and is_refuted(shape_of(cells, width)):
            votes = covered.sum(axis=0)
            votes[cells] = -1
            cells.append(int(votes.argmax()))
            covered = covered[covered[:, cells[-1]]]
        if len(covered) >= _LEAST_GAMES:
            for cell in cells[1:]:  # an early one may have won its vote by chance
                fewer = [kept for kept in cells if kept != cell]
                if not is_refuted(shape_of(fewer, width)):
                    cells = fewer
            shapes.append(shape_of(cells, width))
        games = games[~games[:, cells[: None if len(covered) else -1]].all(axis=1)]
    return list(dict.fromkeys(shapes))
