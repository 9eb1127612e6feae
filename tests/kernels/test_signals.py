"""A signal raises its handler's exception, wherever in a kernel's life it comes."""

import signal
import sys
from typing import NamedTuple

import numba
import numpy as np
import pytest
from llvmlite.binding import ExecutionEngine

from inarow.interrupts import Interrupted, Interrupts, signals_postponed
from inarow.kernels.jit import kernel

raise_signal = numba.types.ExternalFunction("raise", numba.int32(numba.int32))


class Named(NamedTuple):
    first: np.ndarray
    second: np.ndarray


def an_array(number):
    raise_signal(number)
    return np.ones((2, 1))


def two_arrays(number):
    raise_signal(number)
    return np.ones(1), np.ones(1)


def named_arrays(number):
    raise_signal(number)
    return Named(np.ones(1), np.ones(1))


def double(number):
    return 2 * number


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


@pytest.fixture
def ctrl_c_in_llvm(monkeypatch):
    """Arms one Ctrl-C, for the next time that LLVM calls back about a module's machine code."""
    find, armed = ExecutionEngine._find_module_ptr, []

    def find_after_a_signal(*arguments):
        if armed:
            signal.raise_signal(armed.pop())
        return find(*arguments)

    monkeypatch.setattr(ExecutionEngine, "_find_module_ptr", find_after_a_signal)
    return lambda: armed.append(signal.SIGINT)


@pytest.mark.parametrize("function", [an_array, two_arrays, named_arrays])
def test_a_signal_during_a_kernel_that_returns_arrays(function):
    for hits in 0, 1:
        compiled = kernel(function)
        for number in signal.SIGINT, signal.SIGTERM:
            with pytest.raises(Interrupted) as stop, Interrupts().listening():
                compiled(int(number))
            assert stop.value.signal_number == number
        assert np.array_equal(compiled(0), [[1], [1]])
        assert sum(compiled.stats.cache_hits.values()) == hits


def test_returning_arrays_keeps_the_count_of_references_to_their_class():
    compiled = kernel(named_arrays)
    compiled(0)
    before = sys.getrefcount(Named)
    for _ in range(100):
        compiled(0)
    after = sys.getrefcount(Named)
    assert after == before


def test_ctrl_c_while_a_kernel_is_compiled_or_loaded(ctrl_c_in_llvm):
    for hits in 0, 1:
        compiled = kernel(double)
        ctrl_c_in_llvm()
        with pytest.raises(KeyboardInterrupt):
            compiled(1)
        assert compiled(2) == 4
        assert sum(compiled.stats.cache_hits.values()) == hits


def test_a_signal_waits_only_for_the_next_block_to_end():
    """A kernel's compiling includes that of all that it calls, which may take a minute."""
    reached, before = [], signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt), signals_postponed():  # noqa: PT012
        signal.raise_signal(signal.SIGINT)
        with signals_postponed():
            reached.append("inner")
        reached.append("outer")
    assert reached == ["inner"]
    assert signal.getsignal(signal.SIGINT) is before


def test_a_signal_during_compiling_still_waits_for_a_save(ctrl_c_in_llvm):
    interrupts, results = Interrupts(), []
    ctrl_c_in_llvm()
    with pytest.raises(Interrupted), interrupts.listening(), interrupts.held():
        results.append(kernel(double)(1))
    assert results == [2]
