"""Moves cells between bitboards and bytes 16 at a time, with the processor's vector instructions.

The bytes are a flat, contiguous int8 array, and nothing here checks its bounds. With one plane a
chunk is 16 bytes, one for each cell. With two it is 32, and the planes alternate:

    cell    0    1    2   ...  15
    plane  0 1  0 1  0 1  ...  0 1
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

CHUNK = 16

_BYTE = ir.IntType(8)


@intrinsic
def write_chunk(_typing: Any, flat: Any, _start: Any, bitboards: Any) -> Any:
    """Write the lowest cells of a tuple of one or two bitboards as 0 and 1, a plane for each."""
    planes = len(bitboards)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        first, last = (_bytes(builder, builder.extract_value(args[2], i)) for i in (0, planes - 1))
        places = [(cell, plane) for cell in range(CHUNK) for plane in range(planes)]
        # Each place gets the byte that holds its cell, and then keeps only that cell's bit.
        order = _indices([plane * 8 + cell // 8 for cell, plane in places])
        holders = builder.shuffle_vector(first, last, order)
        bits = builder.and_(holders, holders.type([1 << cell % 8 for cell, _ in places]))
        chunk = builder.zext(builder.icmp_unsigned("!=", bits, bits.type(None)), bits.type)
        builder.store(chunk, _address(context, builder, flat, args, planes), align=1)
        return context.get_dummy_value()

    return types.void(flat, types.int64, types.UniTuple(types.int64, planes)), emit


@intrinsic(prefer_literal=True)
def read_chunk(_typing: Any, flat: Any, _start: Any, planes: Any) -> Any:
    """For each of a constant number of `planes`, the cells whose bytes are not 0."""
    count = planes.literal_value
    bitboards = types.UniTuple(types.int64, count)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        chunk = builder.load(_address(context, builder, flat, args, count), align=1)
        orders = (_indices(list(range(plane, CHUNK * count, count))) for plane in range(count))
        apart = (builder.shuffle_vector(chunk, chunk, order) for order in orders)
        return context.make_tuple(
            builder, bitboards, [_bitboard(builder, plane) for plane in apart]
        )

    return bitboards(flat, types.int64, planes), emit


def _bytes(builder: Any, bitboard: Any) -> Any:
    return builder.bitcast(bitboard, ir.VectorType(_BYTE, 8))


def _bitboard(builder: Any, plane: Any) -> Any:
    bits = builder.icmp_unsigned("!=", plane, plane.type(None))
    return builder.zext(builder.bitcast(bits, ir.IntType(CHUNK)), ir.IntType(64))


def _indices(order: list[int]) -> Any:
    return ir.VectorType(ir.IntType(32), len(order))(order)


def _address(context: Any, builder: Any, flat: Any, args: Any, planes: int) -> Any:
    data = context.make_array(flat)(context, builder, args[0]).data
    chunk_pointer = ir.VectorType(_BYTE, CHUNK * planes).as_pointer()
    return builder.bitcast(builder.gep(data, [args[1]]), chunk_pointer)
