"""Compiles hot loops with Numba, and keeps the compiled code between runs.

Numba's own cache watches only the file that defines a function, so it would serve stale code after
a change to a function called from another file. Ours watches every file that imports this module
or Numba: keep kernels, and the constants that they read, in such files.
"""

import contextlib
import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile

import inarow

Function = TypeVar("Function", bound=Callable[..., Any])

_MARK_OF_COMPILED_SOURCE = re.compile(rb"^from (inarow\.jit|numba)\b", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile `function` on first use. It releases the GIL and ignores Ctrl-C until it returns."""
    return _compile(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that makes and returns no array, so that it can skip reference counting."""
    return _compile(function, _nrt=False)


def _compile(function: Function, **options: Any) -> Function:
    compiled = numba.njit(function, nogil=True, error_model="numpy", **options)
    if compiled is not function:  # NUMBA_DISABLE_JIT=1 leaves it as Python, for debugging
        with contextlib.suppress(RuntimeError):  # no writable folder: compile in every process
            compiled._cache = _WholeSourceCache(function)
    return compiled


class _WholeSourceCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = IndexDataCacheFile(
            self._cache_path, self._impl.filename_base, _compiled_source_hash()
        )


@cache
def _compiled_source_hash() -> str:
    package = Path(inarow.__file__).parent
    linked = [Path(root, name) for root in inarow.__path__ for name in ("envs", "agents")]
    files = {
        Path(folder, name).resolve()
        for top in (package, *linked)
        for folder, _, names in os.walk(top)
        for name in names
        if name.endswith(".py")
    }
    sources = (file.read_bytes() for file in sorted(files))
    return hashlib.sha256(b"".join(filter(_MARK_OF_COMPILED_SOURCE.search, sources))).hexdigest()
