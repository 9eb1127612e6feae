"""Bitboards: sets of cells as 64-bit integers, for use inside kernels.

Cell `row * columns + column` is the bit of that number, so on 3x3:

    0 1 2
    3 4 5       the main diagonal is 0b100_010_001
    6 7 8

They are signed, because Numba turns a mix of unsigned and plain integers into floats. That makes
cell 63 the sign bit: test with `!= 0`, never `> 0`, and use these helpers for `>>` and `- 1`.

On a large board, of more than 64 cells, a bitboard is several such words, with a cell in word
`cell // 64`. An array of them then has one more axis, the last.
"""

from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy.typing import ArrayLike, NDArray

from inarow.kernels.jit import no_alloc_kernel

WORD = 64  #: cells

_, _PROCESSOR, _FEATURES = cpu_target.target_context.codegen().magic_tuple()
# AMD's processors before Zen 3 have the instruction, but take hundreds of cycles over it.
_FAST_DEPOSIT = "+bmi2" in _FEATURES and _PROCESSOR not in ("bdver4", "znver1", "znver2")


@intrinsic
def count_cells(_typing: Any, _bitboard: Any) -> Any:
    """The number of cells in a bitboard."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def lowest_cell(_typing: Any, _bitboard: Any) -> Any:
    """The lowest cell in a bitboard, or 64 if it is empty."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), emit


@intrinsic
def without_lowest(_typing: Any, _bitboard: Any) -> Any:
    """A bitboard less its lowest cell."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.and_(args[0], builder.sub(args[0], args[0].type(1)))

    return types.int64(types.int64), emit


@intrinsic
def shift_down(_typing: Any, _bitboard: Any, _count: Any) -> Any:
    """A bitboard with each cell lowered by `count % 64`; the sign bit does not spread."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.lshr(args[0], builder.and_(args[1], args[1].type(63)))

    return types.int64(types.int64, types.int64), emit


@intrinsic
def _deposit(_typing: Any, _bits: Any, _bitboard: Any) -> Any:
    """x86's PDEP: the lowest `bits`, spread over the cells of `bitboard`."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        signature = ir.FunctionType(args[0].type, [args[0].type] * 2)
        pdep = builder.module.declare_intrinsic("llvm.x86.bmi.pdep.64", fnty=signature)
        return builder.call(pdep, args)

    return types.int64(types.int64, types.int64), emit


@no_alloc_kernel
def has_cell(bitboard: int, cell: int) -> bool:
    return bitboard & (1 << cell) != 0


@no_alloc_kernel
def word_with(bitboards: NDArray[Any], index: int, cell: int) -> int:
    """Of one of `bitboards`, the word that holds `cell`."""
    if bitboards.ndim == 1:
        return bitboards[index]
    return bitboards[index, cell >> 6]


@no_alloc_kernel
def nth_cell(bitboard: int, n: int) -> int:
    """The cell of `bitboard` that has `n` lower ones."""
    if _FAST_DEPOSIT:
        return lowest_cell(_deposit(1 << n, bitboard))
    return _bisect_cells(bitboard, n)


@no_alloc_kernel
def _bisect_cells(bitboard: int, n: int) -> int:
    cell = 0
    for width in 32, 16, 8, 4, 2, 1:  # without a branch, as `n` is too random to predict
        lower = count_cells(bitboard & (1 << width) - 1)
        upper_half = shift_down(bitboard, width), cell + width, n - lower
        bitboard, cell, n = upper_half if n >= lower else (bitboard, cell, n)
    return cell


@no_alloc_kernel
def random_cell(bitboard: int, draw: float) -> int:
    """The cell of `bitboard` that a uniform `draw` from [0, 1) picks; 0 if it is empty."""
    n = np.int32(draw * np.int32(count_cells(bitboard)))  # AVX2 converts no 64-bit integers
    return nth_cell(bitboard, int(n)) * (bitboard != 0)


def bitboard_of(cells: Iterable[int]) -> int:
    """The signed bitboard that holds `cells`. For Python code, not for kernels.

    >>> bitboard_of([0, 2]), bitboard_of([63]) < 0
    (5, True)
    """
    bitboard = sum(1 << int(cell) for cell in set(cells))
    return bitboard - (1 << WORD) if bitboard >> (WORD - 1) else bitboard


def cells_of(bitboard: ArrayLike) -> tuple[int, ...]:
    """The cells of a bitboard of one word or several, lowest first. For Python code.

    >>> cells_of(5), cells_of([0, 5])
    ((0, 2), (64, 66))
    """
    bytes_ = np.array(bitboard, "<i8", ndmin=1).view(np.uint8)
    return tuple(np.unpackbits(bytes_, bitorder="little").nonzero()[0].tolist())


@cache
def word_axis(cells: int) -> tuple[int, ...]:
    """The shape of one bitboard, on a board of so many cells.

    >>> word_axis(64), word_axis(225)
    ((), (4,))
    """
    return () if cells <= WORD else (-(-cells // WORD),)


def as_words(bitboards: NDArray[np.int64]) -> NDArray[np.int64]:
    """(n, words): a view that has the axis of words even if there is only one."""
    return bitboards[:, None] if bitboards.ndim == 1 else bitboards


def bitboards_holding(sets: Collection[Iterable[int]], cells: int) -> NDArray[np.int64]:
    """A bitboard for each set of cells."""
    shape = word_axis(cells)
    numbers = (sum(1 << int(cell) for cell in set(members)) for members in sets)
    bytes_ = b"".join(number.to_bytes(8 * max(shape, default=1), "little") for number in numbers)
    return np.frombuffer(bytes_, "<i8").astype(np.int64).reshape(len(sets), *shape)


def single_cells(moves: NDArray[np.int64], cells: int) -> NDArray[np.int64]:
    """A bitboard for each move, with only its cell."""
    if not (shape := word_axis(cells)):
        return 1 << moves
    return (1 << moves % WORD)[:, None] * (np.arange(*shape) == moves[:, None] // WORD)


def cell_counts(bitboards: NDArray[np.int64]) -> NDArray[np.int64]:
    """The number of cells in each bitboard."""
    return np.bitwise_count(as_words(bitboards).view(np.uint64)).sum(axis=1, dtype=np.int64)
