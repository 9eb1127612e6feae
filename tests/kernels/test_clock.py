import time

import numba
import pytest
from numba.core.compiler_lock import global_compiler_lock

import inarow
from inarow.kernels.clock import compiling_seconds
from inarow.training.opponents.mix import TrainingOpponents
from inarow.training.recording.monitor import Monitor
from tests.training.tiny import tiny


def test_only_the_first_call_of_a_kernel_counts_as_compiling():
    double, before = numba.njit(lambda value: 2 * value), compiling_seconds()
    double(1)
    compiled = compiling_seconds()
    double(2)
    assert before < compiled == compiling_seconds()


@pytest.mark.slow
@pytest.mark.parametrize(("part", "work"), [(TrainingOpponents, "plan"), (Monitor, "measure")])
def test_a_kernel_that_is_first_needed_late_in_a_run_is_not_timed(
    part, work, monkeypatch, tmp_path
):
    original, real_clock, started, hours = getattr(part, work), time.perf_counter, set(), []

    def compiling_first(*arguments):
        if started and not hours:
            with global_compiler_lock:  # the clocks jump while the compiler is at work
                hours.append(3600)
        return original(*arguments)

    for clock in "time.perf_counter", "numba.core.event.timer":
        monkeypatch.setattr(clock, lambda: real_clock() + sum(hours))
    monkeypatch.setattr(part, work, compiling_first)
    run = inarow.train(tiny(), out=tmp_path, progress=lambda step, *_: started.add(step))
    assert run.last["time/total_seconds"] < 3600 < run.warm_up_seconds
