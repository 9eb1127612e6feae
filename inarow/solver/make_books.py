"""Makes the opening books anew: `python -m inarow.solver.make_books [GAME ...]`."""

import os
import sys

import numpy as np

from inarow.game.batch import empty_positions
from inarow.game.definition import Game
from inarow.game.symmetry import canonical_forms
from inarow.game.text.notation import parse_game
from inarow.game.tree.equivalence import Equivalence
from inarow.game.tree.walk import Walk
from inarow.solver.exact.book import BOOK_GAMES, BOOK_MARKS, Book, book_path
from inarow.solver.limits import UNLIMITED_NODES
from inarow.solver.solver import Solver


def make_book(game: Game, threads: int = 1) -> Book:
    """Solve every position of up to `BOOK_MARKS` marks."""
    walk, early = Walk(game, equivalence=Equivalence(game.symmetries)), [empty_positions(1)]
    while walk.ply < BOOK_MARKS and walk.advance():
        early.append(canonical_forms(game.symmetries, walk.open.positions)[0])
    positions = np.concatenate(early[::-1])  # the later ones fill the table for the earlier
    solver = Solver(game, book=False, table_mb=1024, threads=threads, max_nodes=UNLIMITED_NODES)
    book = np.column_stack([positions, solver.values(positions)])
    return book[np.lexsort((book[:, 1], book[:, 0]))]


if __name__ == "__main__":
    for name in sys.argv[1:] or BOOK_GAMES:
        made = make_book(parse_game(name), os.cpu_count() or 1)
        np.savez_compressed(book_path(name), columns=made.T.copy())  # columns compress better
        print(f"{book_path(name)}: {len(made):,} positions")
