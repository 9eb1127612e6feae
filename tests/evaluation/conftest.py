import pytest

from inarow.evaluation.audit import determinism


@pytest.fixture(scope="module")
def brief_determinism_test():
    """For modules that prove many players; test_determinism.py runs the test at its full length."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(determinism, "SINGLY", 20)
        patch.setattr(determinism, "IN_BATCHES", 400)
        yield
