"""Names for the arrays that pass between the parts, and for results and seats."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.kernels.bits import WORD
from inarow.kernels.jit import no_alloc_kernel

#: (n, rows, columns, 2): the observer's marks in plane 0, the other side's in plane 1.
Observations: TypeAlias = NDArray[np.int8]
#: (n, cells): 1 where a move is legal.
Masks: TypeAlias = NDArray[np.int8]
#: (n,): cells, each `row * columns + column`.
Actions: TypeAlias = NDArray[np.int64]
#: (n, cells): higher is better; the values of masked-out cells mean nothing.
Scores: TypeAlias = NDArray[np.float32]
#: From positions to the probabilities of their moves, and their values for the side to move.
Model: TypeAlias = Callable[[Observations, Masks], tuple[Scores, NDArray[np.float32]]]
#: (n, cells): the chance of each move, 0 for those that are masked out.
Probabilities: TypeAlias = NDArray[np.float64]
#: (n,), or on a large board (n, words): sets of cells, a bit for each; see `kernels.bits`.
Bitboards: TypeAlias = NDArray[np.int64]
#: (n, 2) or (n, 2, words): two bitboards, the marks of the side to move and then the other side's.
Positions: TypeAlias = NDArray[np.int64]
#: (n,): WIN, TIE, LOSS or ONGOING.
Results: TypeAlias = NDArray[np.int8]
#: (n, cells): the moves of games in order, padded with NO_MOVE.
Lines: TypeAlias = NDArray[np.int16]

#: Of a large board, which is one of more than 64 cells. Each column has a letter.
MAX_SIDE = 26
MAX_CELLS = MAX_SIDE**2
MAX_PATTERNS, MAX_SMALL_PATTERNS = 4000, 500
#: The cells of all patterns, each counted as often as it occurs.
MAX_MEMBERS = 32_000
NO_MOVE = -1
#: In place of a move: the player gives the game up.
FORFEIT = -(2**15)
WIN, TIE, LOSS = 1, 0, -1
ONGOING = 2
ResultName: TypeAlias = Literal["win", "tie", "loss"]
RESULT_NAMES: dict[int, ResultName] = {WIN: "win", TIE: "tie", LOSS: "loss"}
RESULTS_BY_NAME: dict[str, int] = {name: result for result, name in RESULT_NAMES.items()}

#: x moves first, so the seat to move is `SEATS[ply % 2]`.
Seat: TypeAlias = Literal["x", "o"]
SEATS: tuple[Seat, Seat] = ("x", "o")


def most_patterns(cells: int) -> int:
    return MAX_PATTERNS if cells > WORD else MAX_SMALL_PATTERNS


@no_alloc_kernel
def for_other_side(result: int) -> int:
    """A result as the other side sees it."""
    return result if result == ONGOING else -result
