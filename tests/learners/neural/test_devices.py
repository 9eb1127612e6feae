"""With a mocked GPU: none of this has run on a real one."""

import pytest
import torch

from inarow import InputError
from inarow.agents.learners.neural.devices import choose_device
from inarow.errors import Notice


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    return lambda ones: monkeypatch.setattr(torch, "ones", ones)


def test_auto_takes_a_gpu_that_works(gpu):
    gpu(lambda size, device: torch.zeros(size))
    assert [choose_device(name).type for name in ("auto", "cuda", "cpu")] == ["cuda", "cuda", "cpu"]


def test_a_gpu_that_torch_has_no_kernels_for_is_passed_over_or_refused(gpu):
    def fail(size, device):
        raise RuntimeError("CUDA error: no kernel image is available\nMore advice")

    gpu(fail)
    with pytest.warns(Notice, match="on the CPU.*no kernel image"):
        assert choose_device("auto").type == "cpu"
    with pytest.raises(InputError, match="no kernel image"):
        choose_device("cuda")
