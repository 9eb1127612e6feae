"""Sets of cells as 64-bit words, for use inside kernels.

Cell `row * columns + column` is the bit of that number, so on 3x3:

    0 1 2
    3 4 5       the main diagonal is 0b100_010_001
    6 7 8

Words are signed, because Numba turns a mix of unsigned words and plain numbers into floats. That
makes cell 63 the sign bit: test words with `!= 0`, never `> 0`, and use these helpers in place of
`>>` and `- 1`.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from inarow.jit import lean_kernel

MAX_CELLS = 64


@intrinsic
def count_cells(_typing: Any, _word: Any) -> Any:
    """The number of cells in a word."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def lowest_cell(_typing: Any, _word: Any) -> Any:
    """The lowest cell in a word, or 64 if it is empty."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), emit


@intrinsic
def without_lowest(_typing: Any, _word: Any) -> Any:
    """A word less its lowest cell."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.and_(args[0], builder.sub(args[0], args[0].type(1)))

    return types.int64(types.int64), emit


@intrinsic
def shift_down(_typing: Any, _word: Any, _count: Any) -> Any:
    """A word with each cell lowered by `count % 64`; the sign bit does not spread."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.lshr(args[0], builder.and_(args[1], args[1].type(63)))

    return types.int64(types.int64, types.int64), emit


@lean_kernel
def has_cell(word: int, cell: int) -> bool:
    return word & (1 << cell) != 0


@lean_kernel
def nth_cell(word: int, n: int) -> int:
    """The cell of `word` that has `n` lower ones."""
    cell = 0
    for width in 32, 16, 8, 4, 2, 1:  # bisects without a branch, as `n` is too random to predict
        lower = count_cells(word & (1 << width) - 1)
        upper_half = shift_down(word, width), cell + width, n - lower
        word, cell, n = upper_half if n >= lower else (word, cell, n)
    return cell


@lean_kernel
def random_cell(word: int, draw: float) -> int:
    """The cell of `word` that a uniform `draw` from [0, 1) picks; 0 if the word is empty."""
    n = np.int32(draw * np.int32(count_cells(word)))  # AVX2 converts no 64-bit integers
    return nth_cell(word, int(n)) * (word != 0)


def word_of(cells: Iterable[int]) -> int:
    """The signed word that holds `cells`. For Python code, not for kernels.

    >>> word_of([0, 2]), word_of([63]) < 0
    (5, True)
    """
    word = sum(1 << int(cell) for cell in set(cells))
    return word - (1 << MAX_CELLS) if word >> (MAX_CELLS - 1) else word


def cells_of(word: int) -> tuple[int, ...]:
    """The cells of `word`, lowest first. For Python code, not for kernels.

    >>> cells_of(5)
    (0, 2)
    """
    return tuple(cell for cell in range(MAX_CELLS) if int(word) >> cell & 1)
