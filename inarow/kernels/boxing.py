"""Hands a kernel's result to Python without running Python code, in which Ctrl-C could raise.

Numba unpickles the class of each array that it returns, and does not expect that to fail. A signal
that came during the kernel would then end in a `SystemError`, or a crash, and nothing be saved.
"""

from functools import partial
from typing import Any

from numba.core.compiler import Compiler
from numba.core.pythonapi import PythonAPI


class InterruptibleCompiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        context = self.state.targetctx  # a copy, so a user's own Numba code is left alone
        context.get_python_api = partial(_Api, context)


class _Api(PythonAPI):
    def from_native_return(self, kind: Any, value: Any, environment: Any) -> Any:
        return _Boxing(self, environment).from_native_return(kind, value, environment)


class _Boxing(PythonAPI):
    """Keeps the classes among the kernel's constants, where Numba keeps the arrays' dtypes."""

    def __init__(self, api: PythonAPI, environment: Any) -> None:
        super().__init__(api.context, api.builder)
        self._environment = environment

    def serialize_object(self, constant: object) -> Any:
        return self._environment.add_const(constant)

    def unserialize(self, index: int) -> Any:
        constant = self._environment.read_const(index)
        self.incref(constant)
        return constant
