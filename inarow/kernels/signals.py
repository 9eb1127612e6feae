"""Lets Ctrl-C into a kernel that runs for long."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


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
