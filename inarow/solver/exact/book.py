"""Opening books: the results of early positions, which are the slowest to search."""

from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.definition import Game
from inarow.game.symmetry import canonical_form
from inarow.game.text.notation import parse_game
from inarow.kernels.bits import count_cells
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.state import SearchState

#: (n, 3), sorted: the two bitboards of a position's canonical form, and its result for the mover.
Book: TypeAlias = NDArray[np.int64]

BOOK_GAMES = ("4x4", "5x5", "6x6")
#: A book holds every position with at most this many marks.
BOOK_MARKS = 4
NO_BOOK: Book = np.empty((0, 3), np.int64)
NOT_IN_BOOK = 2


def book_path(name: str) -> Path:
    return Path(__file__).parent / "books" / f"{name}.npz"


@lru_cache
def load_book(game: Game) -> Book:
    """The book that ships for `game`, or an empty one."""
    name = f"{game.rows}x{game.columns}"
    if name not in BOOK_GAMES or game != parse_game(name):
        return NO_BOOK
    with np.load(book_path(name)) as file:
        return np.ascontiguousarray(file["columns"].T)


@no_alloc_kernel
def book_result(book: Book, state: SearchState, own: int, other: int) -> int:
    if len(book) == 0 or count_cells(own | other) > BOOK_MARKS:
        return NOT_IN_BOOK
    first, second, _ = canonical_form(state.symmetries[: state.symmetry_count], own, other)
    low, high = 0, len(book) - 1
    while low < high:
        middle = (low + high) // 2
        if (book[middle, 0], book[middle, 1]) < (first, second):
            low = middle + 1
        else:
            high = middle
    return book[low, 2] if (book[low, 0], book[low, 1]) == (first, second) else NOT_IN_BOOK
