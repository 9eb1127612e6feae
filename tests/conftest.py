import gc
import signal
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from inarow.cli import main
from inarow.evaluation.audit import determinism

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# A background job starts deaf to Ctrl-C, and so would the processes that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# A full collection is slow once torch and Numba are loaded, and compiling would set off many.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()  # so that no collection looks through the modules again


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs `inarow ARGUMENTS...` in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="module")
def brief_determinism_test():
    """For modules that prove players; test_determinism.py runs the test at its full length."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(determinism, "SINGLY", 20)
        patch.setattr(determinism, "IN_BATCHES", 400)
        yield
