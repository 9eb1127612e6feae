"""What the search needs and Numba lacks: prefetching, locks, and letting Ctrl-C in."""

import os
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from inarow.threads import check_abandoned

_WORD = ir.IntType(64)
_MOST_SPINS = 20_000  # some tens of microseconds


@intrinsic
def prefetch(_typing: Any, array: Any, _index: Any) -> Any:
    """Start to bring a contiguous array's item at a flat index into the processor's cache."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        for_reading, into_every_level, as_data = map(cgutils.int32_t, (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, for_reading, into_every_level, as_data])
        return context.get_dummy_value()

    return types.void(array, types.int64), emit


@intrinsic
def check_signals(_typing: Any) -> Any:
    """Let Ctrl-C raise its exception out of the kernel, on whichever thread that runs."""

    def emit(context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        # Python runs the main thread's signal handlers as it enters any function.
        check = python.unserialize(python.serialize_object(check_abandoned))
        outcome = python.call_function_objargs(check, [])
        python.decref(check)
        python.decref(outcome)
        python.gil_release(lock)
        with builder.if_then(cgutils.is_null(builder, outcome), likely=False):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(), emit


@intrinsic
def lock(_typing: Any, array: Any) -> Any:
    """Spin until the first 64 bits of an array are 0, and make them 1.

    A long wait means that the holder has no core, so then it offers its own, where the system can.
    """

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        word, (free, held) = _first_word(context, builder, array, args[0]), map(_WORD, (0, 1))
        waiting, pausing, trying, done = (builder.append_basic_block() for _ in range(4))
        spins = cgutils.alloca_once_value(builder, _WORD(0))
        builder.branch(waiting)
        with builder.goto_block(waiting):  # only reading, so as not to slow the holder
            seen = builder.load_atomic(word, "monotonic", align=8)
            builder.cbranch(builder.icmp_signed("==", seen, free), trying, pausing)
        with builder.goto_block(pausing):
            builder.store(count := builder.add(builder.load(spins), _WORD(1)), spins)
            if hasattr(os, "sched_yield"):
                with builder.if_then(builder.icmp_signed(">", count, _WORD(_MOST_SPINS))):
                    kind = ir.FunctionType(cgutils.int32_t, [])
                    builder.call(
                        cgutils.get_or_insert_function(builder.module, kind, "sched_yield"), []
                    )
            builder.branch(waiting)
        with builder.goto_block(trying):
            seen = builder.atomic_rmw("xchg", word, held, "acquire")
            builder.cbranch(builder.icmp_signed("==", seen, free), done, waiting)
        builder.position_at_end(done)
        return context.get_dummy_value()

    return types.void(array), emit


@intrinsic
def unlock(_typing: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        word = _first_word(context, builder, array, args[0])
        builder.store_atomic(_WORD(0), word, "release", align=8)
        return context.get_dummy_value()

    return types.void(array), emit


def _first_word(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return builder.bitcast(
        context.make_array(kind)(context, builder, array).data, _WORD.as_pointer()
    )
