"""Makes the opening books anew: `python -m inarow.agents.minimax.make_books [GAME ...]`."""

import os
import sys
from itertools import islice

import numpy as np

from inarow.agents.minimax.book import BOOK_GAMES, BOOK_MARKS, Book, book_path
from inarow.agents.minimax.engine import UNLIMITED_NODES
from inarow.agents.minimax.solver import Solver
from inarow.agents.minimax.tree import plies
from inarow.envs.arrays import ONGOING
from inarow.envs.game import Game
from inarow.envs.notation import parse_game


def make_book(game: Game, threads: int = 1) -> Book:
    """Solve every position of up to `BOOK_MARKS` marks."""
    early = [ply.positions[ply.results == ONGOING] for ply in islice(plies(game), BOOK_MARKS + 1)]
    positions = np.concatenate(early[::-1])  # the later ones fill the table for the earlier
    solver = Solver(game, book=False, table_mb=1024, threads=threads, max_nodes=UNLIMITED_NODES)
    book = np.column_stack([positions, solver.values(positions)])
    return book[np.lexsort((book[:, 1], book[:, 0]))]


if __name__ == "__main__":
    for name in sys.argv[1:] or BOOK_GAMES:
        made = make_book(parse_game(name), os.cpu_count() or 1)
        np.savez_compressed(book_path(name), columns=made.T.copy())  # columns compress better
        print(f"{book_path(name)}: {len(made):,} positions")
