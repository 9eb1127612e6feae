"""Compiles hot loops with Numba, and keeps the compiled code between runs.

Numba's own cache watches only the file that defines a function, so it would serve stale code after
a change to a function called from another file. Ours watches every file that imports this module
or Numba: keep kernels, and the constants that they read, in such files.
"""

import contextlib
import hashlib
import os
import pickle
import re
import uuid
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

import inarow
from inarow.errors import InputError
from inarow.interrupts import signals_postponed
from inarow.kernels.boxing import InterruptibleCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

#: In a kernel, `int` keeps a narrow field's type, and what it calls is compiled anew for each type.
wide = cast(Callable[[Any], int], np.int64)

_MARK_OF_COMPILED_SOURCE = re.compile(rb"^from (inarow\.kernels\.jit|numba)\b", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile `function` on first use. It releases the GIL and ignores Ctrl-C until it returns."""
    return _compile(function)


def no_alloc_kernel(function: Function) -> Function:
    """A kernel that makes and returns no array, so that it can skip reference counting."""
    return _compile(function, _nrt=False)


def view_kernel(function: Function) -> Function:
    """A kernel that returns a view into a record. That has no count, so any kernel may call it."""
    return _compile(function, _nrt=True, forceinline=True)


def _compile(function: Function, **options: Any) -> Function:
    if numba.config.DISABLE_JIT:
        raise InputError("Unset NUMBA_DISABLE_JIT: inarow's kernels use processor instructions.")
    shared = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Function, _Kernel(function, shared | options))


class _Cached(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=InterruptibleCompiler)
        with contextlib.suppress(RuntimeError):  # no writable folder: compile in every process
            self._cache = _WholeSourceCache(function, type(self).__name__)

    def compile(self, signature: Any) -> Any:
        """LLVM calls back into Python, where an exception would be lost, and the code with it."""
        with signals_postponed():
            return super().compile(signature)


class _Kernel(_Cached):
    """As Python calls it. Most kernels are called only by others, and so never need this form."""

    @cached_property
    def _inner(self) -> "_Inner":
        return _Inner(self.py_func, self.targetoptions | {"no_cpython_wrapper": True})

    @property
    def _numba_type_(self) -> Any:
        return self._inner._numba_type_


class _Inner(_Cached):
    """As kernels call it: with no code to unpack Python's objects, which is slow to compile."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Constants are typed as plain numbers.

        Numba would compile a copy for each constant, and such a copy of a recursive kernel crashes
        when it is loaded from the cache.
        """
        return super().get_call_template([*map(numba.types.unliteral, args)], kws)


class _WholeSourceCache(FunctionCache):
    def __init__(self, function: Callable[..., Any], form: str) -> None:
        super().__init__(function)
        self._cache_file = _CacheFiles(Path(self._cache_path), self._impl.filename_base + form)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import all that it can compile, which slows every command's start."""
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


class _CacheFiles:
    """One file for each signature of a function, which begins with the hash of the source.

    Numba's files are numbered through an index, so processes that compile at the same time, as a
    sweep's do, can be served one another's signatures or the code from before a change.
    """

    def __init__(self, folder: Path, function_name: str) -> None:
        self._folder, self._function_name = folder, function_name
        self._stamp = _compiled_source_hash()  # now, as the files may change while we run

    def load(self, key: object) -> Any:
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
            content = self._path(key).read_bytes()
            if content.startswith(self._stamp):
                return pickle.loads(content[len(self._stamp) :])
        return None

    def save(self, key: object, compiled: object) -> None:
        partial = self._folder / f"{uuid.uuid4().hex}.partial"
        try:
            partial.write_bytes(self._stamp + dumps(compiled))
            partial.replace(self._path(key))
        except OSError:  # a full disk only costs the next process some time
            with contextlib.suppress(OSError):
                partial.unlink()

    def _path(self, key: object) -> Path:
        digest = hashlib.sha256(repr(key).encode()).hexdigest()
        return self._folder / f"{self._function_name}.{digest[:16]}.nbc"


@cache
def _compiled_source_hash() -> bytes:
    package = Path(inarow.__file__).parent
    linked = [Path(root, name) for root in inarow.__path__ for name in ("envs", "agents")]
    files = {
        Path(folder, name).resolve()
        for top in (package, *linked)
        for folder, _, names in os.walk(top)
        for name in names
        if name.endswith(".py")
    }
    sources = sorted(file.read_bytes() for file in files)
    compiled = b"".join(filter(_MARK_OF_COMPILED_SOURCE.search, sources))
    return hashlib.sha256(numba.__version__.encode() + compiled).digest()
