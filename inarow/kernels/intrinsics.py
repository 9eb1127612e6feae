"""What the search needs and Numba lacks: prefetching, and letting Ctrl-C in."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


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
    """Run Python's signal handlers, so that Ctrl-C raises KeyboardInterrupt out of the kernel."""

    def emit(context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        python = context.get_python_api(builder)
        check = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(ir.IntType(32), []), "PyErr_CheckSignals"
        )
        lock = python.gil_ensure()
        status = builder.call(check, [])
        python.gil_release(lock)
        with builder.if_then(cgutils.is_not_null(builder, status), likely=False):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(), emit
