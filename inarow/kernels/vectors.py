"""Whole rows of floats in vector registers, for the layers of a small network.

Numba's own loops keep their sums in memory. Here a row is one value, which takes `+`, `-` and `*`
with another row or a number. An array of `Rows` has the width in its type, so each width compiles
to code of its own. Nothing checks bounds.
"""

import operator
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import ArrayLike, NDArray

Rows: TypeAlias = NDArray[np.void]
Row: TypeAlias = Any

_FLOAT, _ALIGNMENT = ir.FloatType(), 64
_FUSED = ("contract",)  # lets a product and a sum become one instruction


def rows_of(matrix: ArrayLike) -> Rows:
    """A copy of float32 rows that starts on a cache line, with the last axis folded into them."""
    floats = np.asarray(matrix, np.float32)
    room = np.empty(floats.nbytes + _ALIGNMENT, np.uint8)
    start = -room.ctypes.data % _ALIGNMENT
    aligned = room[start : start + floats.nbytes].view(np.float32).reshape(floats.shape)
    aligned[...] = floats
    return aligned.view([("lanes", np.float32, floats.shape[-1:])])[..., 0]


class _RowType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Row({width})")


@register_model(_RowType)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: _RowType) -> None:
        super().__init__(manager, row, ir.VectorType(_FLOAT, row.width))


@intrinsic
def width_of(_typing: Any, rows: Any) -> Any:
    return types.int64(rows), lambda *_: ir.IntType(64)(rows.dtype.size // 4)


@intrinsic
def load(_typing: Any, rows: Any, _index: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, rows, args), align=4)

    return _RowType(rows.dtype.size // 4)(rows, types.int64), emit


@intrinsic
def lane(_typing: Any, rows: Any, _index: Any, _column: Any) -> Any:
    """One float of a row that is in memory."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        first = builder.bitcast(_address(context, builder, rows, args), _FLOAT.as_pointer())
        return builder.load(builder.gep(first, [args[2]]))

    return types.float32(rows, types.int64, types.int64), emit


@intrinsic
def store(_typing: Any, rows: Any, _index: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, rows, args), align=4)
        return context.get_dummy_value()

    return types.void(rows, types.int64, row), emit


@intrinsic
def zeros(_typing: Any, rows: Any) -> Any:
    """A row as wide as those."""
    width = rows.dtype.size // 4
    return _RowType(width)(rows), lambda *_: ir.VectorType(_FLOAT, width)(None)


@intrinsic
def total(_typing: Any, row: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_FLOAT, [_FLOAT, args[0].type])
        name = f"llvm.vector.reduce.fadd.v{row.width}f32"
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(function, [_FLOAT(-0.0), args[0]], fastmath=("reassoc",))

    return types.float32(row), emit


@intrinsic
def positive_lanes(_typing: Any, row: Any) -> Any:
    """As a bitboard, for a row of up to 64."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        positive = builder.fcmp_ordered(">", args[0], args[0].type(None))
        return builder.zext(builder.bitcast(positive, ir.IntType(row.width)), ir.IntType(64))

    return types.int64(row), emit


def _by_lane(operation: Any) -> Any:
    """An intrinsic of a row and a row or a number."""

    def typed(_typing: Any, row: Any, second: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            left, right = args
            if second != row:
                single = builder.insert_element(left.type(None), right, cgutils.int32_t(0))
                everywhere = ir.VectorType(cgutils.int32_t, row.width)(None)
                right = builder.shuffle_vector(single, single, everywhere)
            return operation(builder, left, right)

        return row(row, row if second == row else types.float32), emit

    return intrinsic(typed)


def _overload(python_operator: Any, instruction: str) -> None:
    applied = _by_lane(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FUSED))

    overload(python_operator)(
        lambda a, b: (lambda a, b: applied(a, b)) if isinstance(a, _RowType) else None
    )


for _operator in operator.add, operator.iadd:
    _overload(_operator, "fadd")
_overload(operator.sub, "fsub")
_overload(operator.mul, "fmul")

larger = _by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
#: 1 in each lane in which the first is larger, and 0 in the others.
exceeds = _by_lane(lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(">", a, b), a.type))


def _address(context: Any, builder: Any, rows: Any, args: Any) -> Any:
    data = context.make_array(rows)(context, builder, args[0]).data
    row_pointer = ir.VectorType(_FLOAT, rows.dtype.size // 4).as_pointer()
    return builder.bitcast(builder.gep(data, [args[1]]), row_pointer)
