"""Products of the first `count` of some `Rows` with a small square matrix.

Rows are taken in pairs, which share their loads, so an array needs room for one more.
"""

from inarow.kernels.bits import lowest_cell, without_lowest
from inarow.kernels.jit import no_alloc_kernel
from inarow.kernels.vectors import (
    Row,
    Rows,
    lane,
    larger,
    load,
    positive_lanes,
    store,
    width_of,
    zeros,
)


@no_alloc_kernel
def multiply(rows: Rows, matrix: Rows, count: int, bias: Row, least: float, out: Rows) -> None:
    """`out = maximum(rows @ matrix + bias, least)`"""
    for index in range(0, count, 2):
        first, second = _products(rows, index, matrix, bias, bias)
        store(out, index, larger(first, least))
        store(out, index + 1, larger(second, least))


@no_alloc_kernel
def add_product(rows: Rows, matrix: Rows, count: int, out: Rows) -> None:
    """`out += rows @ matrix`"""
    for index in range(0, count, 2):
        first, second = _products(rows, index, matrix, load(out, index), load(out, index + 1))
        store(out, index, first)
        store(out, index + 1, second)


@no_alloc_kernel
def add_sparse_product(rows: Rows, matrix: Rows, count: int, out: Rows) -> None:
    """The same for rows that a ReLU has left mostly 0."""
    for index in range(0, count, 2):
        first, second = load(out, index), load(out, index + 1)
        columns = positive_lanes(load(rows, index) + load(rows, index + 1))
        while columns != 0:
            column, columns = lowest_cell(columns), without_lowest(columns)
            first += load(matrix, column) * lane(rows, index, column)
            second += load(matrix, column) * lane(rows, index + 1, column)
        store(out, index, first)
        store(out, index + 1, second)


@no_alloc_kernel
def add_outer_products(left: Rows, right: Rows, count: int, matrix: Rows) -> None:
    """`matrix += left.T @ right`, for an even width."""
    for column in range(0, width_of(left), 2):
        first, second = load(matrix, column), load(matrix, column + 1)
        for index in range(count):
            first += load(right, index) * lane(left, index, column)
            second += load(right, index) * lane(left, index, column + 1)
        store(matrix, column, first)
        store(matrix, column + 1, second)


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


@no_alloc_kernel
def _products(rows: Rows, index: int, matrix: Rows, first: Row, second: Row) -> tuple[Row, Row]:
    for column in range(width_of(rows)):
        first += load(matrix, column) * lane(rows, index, column)
        second += load(matrix, column) * lane(rows, index + 1, column)
    return first, second
