"""Products of the first `count` of some `Rows` with a small square matrix.

Rows are taken a tile at a time: as many as keep the processor's multipliers busy, with their sums
in its registers. So an array needs room for `SPARE_ROWS` more, whose contents do not matter.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from inarow.kernels.jit import no_alloc_kernel
from inarow.kernels.vectors import (
    Row,
    Rows,
    address_of,
    everywhere,
    lane,
    larger,
    load,
    store,
    width_of,
    zeros,
)

SPARE_ROWS = 7
_FLOAT, _INDEX = ir.FloatType(), ir.IntType(64)
_FUSED = ("contract",)


@intrinsic
def add_product(_typing: Any, rows: Any, matrix: Any, _count: Any, out: Any) -> Any:
    """`out += rows @ matrix`"""
    return types.void(rows, matrix, types.int64, out), partial(_emit_product, False)


@intrinsic
def add_outer_products(_typing: Any, rows: Any, others: Any, _count: Any, out: Any) -> Any:
    """`out += rows.T @ others`, for a width that is a multiple of 8."""
    return types.void(rows, others, types.int64, out), partial(_emit_product, True)


@no_alloc_kernel
def times(rows: Rows, index: int, matrix: Rows) -> Row:
    """`rows[index] @ matrix`"""
    product = zeros(matrix)
    for column in range(width_of(rows)):
        product += load(matrix, column) * lane(rows, index, column)
    return product


@no_alloc_kernel
def fill(rows: Rows, count: int, row: Row) -> None:
    for index in range(count):
        store(rows, index, row)


@no_alloc_kernel
def add_to(rows: Rows, index: int, row: Row) -> None:
    store(rows, index, load(rows, index) + row)


@no_alloc_kernel
def largest(rows: Rows, count: int) -> Row:
    """Each column's maximum, and at least 0."""
    most = zeros(rows)
    for index in range(count):
        most = larger(load(rows, index), most)
    return most


@no_alloc_kernel
def sum_of(rows: Rows, count: int) -> Row:
    whole = zeros(rows)
    for index in range(count):
        whole += load(rows, index)
    return whole


def _emit_product(transposed: bool, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """To each row `i` of `out`, add each row `k` of `right`, times that entry of `left`."""
    left, right, _, out = zip(signature.args, args, strict=True)
    width = signature.args[3].dtype.size // 4
    height, depth = (_INDEX(width), args[2]) if transposed else (args[2], _INDEX(width))

    def address(typed_array: Any, index: Any) -> Any:
        kind, array = typed_array
        return address_of(context, builder, kind, (array, index))

    def factor(i: Any, k: Any) -> Any:
        row, column = (k, i) if transposed else (i, k)
        first = builder.bitcast(address(left, row), _FLOAT.as_pointer())
        return everywhere(builder, builder.load(builder.gep(first, [column])), width)

    with _tiles(context, builder, height, width) as tile:
        before = (builder.load(address(out, i), align=4) for i in tile)
        sums = [cgutils.alloca_once_value(builder, row) for row in before]
        with cgutils.for_range(builder, depth) as loop:
            row = builder.load(address(right, loop.index), align=4)
            for i, running in zip(tile, sums, strict=True):
                product = builder.fmul(row, factor(i, loop.index), flags=_FUSED)
                builder.store(builder.fadd(builder.load(running), product, flags=_FUSED), running)
        for i, running in zip(tile, sums, strict=True):
            builder.store(builder.load(running), address(out, i), align=4)
    return context.get_dummy_value()


@contextmanager
def _tiles(context: Any, builder: Any, count: Any, width: int) -> Iterator[list[Any]]:
    """A loop that gives the indexes of each tile. Its height does not change the results."""
    _, _, features = context.codegen().magic_tuple()
    half_the_registers = 256 if "+avx512f" in features else 64  # in floats
    height = min(max(half_the_registers // width, 1), SPARE_ROWS + 1)
    with cgutils.for_range_slice(builder, _INDEX(0), count, _INDEX(height)) as (first, _):
        yield [builder.add(first, _INDEX(row)) for row in range(height)]
