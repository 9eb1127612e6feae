"""A second proof for games with gravity, which imports nothing of inarow's.

It has rules of its own, asks the player for nothing but its moves, and merges only transpositions.
A column takes `rows + 1` bits, from the bottom up; the spare one keeps lines from wrapping.
"""

import numpy as np

BATCH = 8192


def always_wins_as_x(player, rows, columns, in_a_row):
    """Whether `player` beats every opponent, and the positions that it was asked about."""
    height = rows + 1
    bottoms = 1 << height * np.arange(columns)
    cells = np.array([bottoms << row for row in reversed(range(rows))]).ravel()

    def has_line(marks):
        found = np.zeros(len(marks), bool)
        for step in 1, height - 1, height, height + 1:
            found |= np.bitwise_and.reduce([marks >> step * n for n in range(in_a_row)]) != 0
        return found

    def open_cells(x, o):
        return ((x | o) + bottoms.sum()) & cells.sum()

    def ask(x, o):
        x_plane, o_plane, mask = (
            (marks[:, None] & cells != 0).astype(np.int8) for marks in (x, o, open_cells(x, o))
        )
        grids = np.stack([x_plane, o_plane], axis=2).reshape(-1, rows, columns, 2)
        moves = cells[player.act(grids, mask)]
        assert (moves & open_cells(x, o)).all()
        return moves

    x, o, asked = np.zeros(1, np.int64), np.zeros(1, np.int64), 0
    while len(x):
        if not open_cells(x, o).all():
            return False, asked
        asked, parts = asked + len(x), [slice(at, at + BATCH) for at in range(0, len(x), BATCH)]
        x = x | np.concatenate([ask(x[part], o[part]) for part in parts])
        going_on = ~has_line(x)
        x, o = x[going_on], o[going_on]
        if not open_cells(x, o).all():
            return False, asked
        replies = open_cells(x, o)[:, None] & bottoms * (2**rows - 1)
        parents, column = replies.nonzero()
        x, o = x[parents], o[parents] | replies[parents, column]
        if has_line(o).any():
            return False, asked
        _, distinct = np.unique(x + (x | o), return_index=True)
        x, o = x[distinct], o[distinct]
    return True, asked
