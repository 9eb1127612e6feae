"""A clock for timing work, which must not depend on whether its kernels were compiled before."""

import time

from numba.core import event

_compiling = event.TimingListener()
event.register("numba:compiler_lock", _compiling)


def compiling_seconds() -> float:
    """What this process has spent on compiling kernels, and on loading them from the cache."""
    return _compiling.duration if _compiling.done else 0.0


def working_seconds() -> float:
    """As `time.perf_counter`, but it stands still while a kernel is compiled or loaded."""
    return time.perf_counter() - compiling_seconds()
