"""Gradient steps for a network: AdamW, or Muon for the matrices of its body."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from inarow.agents.learners.exploration import between
from inarow.agents.learners.neural.muon import Muon
from inarow.agents.learners.neural.settings import NeuralSettings
from inarow.agents.named_arrays import Arrays, nested, unnested


class Optimiser:
    def __init__(self, network: nn.Module, settings: NeuralSettings) -> None:
        self._settings, decay = settings, settings.weight_decay
        matrices = [
            weight
            for name, weight in network.named_parameters()
            if settings.optimiser == "muon" and weight.ndim > 1 and "body" in name.split(".")
        ]
        self._parts: dict[str, torch.optim.Optimizer] = {}
        if others := [weight for weight in network.parameters() if weight not in set(matrices)]:
            self._parts["adam"] = torch.optim.AdamW(others, weight_decay=decay, fused=True)
        if matrices:
            self._parts["muon"] = Muon(matrices, decay)

    def descend(self, loss: Tensor, progress: float) -> None:
        settings = self._settings
        decayed = 1 - (1 - progress) ** settings.decay_power
        learning_rate = between(settings.learning_rate, settings.final_learning_rate, decayed)
        with _without_denormals():
            loss.backward()
            for part in self._parts.values():
                part.param_groups[0]["lr"] = learning_rate
                part.step()
                part.zero_grad()

    def state(self) -> Arrays:
        state: Arrays = {}
        for name, part in self._parts.items():
            for number, moments in part.state_dict()["state"].items():
                state |= nested(f"{name}/{number}", arrays_of(moments))
        return state

    def load_state(self, state: Arrays) -> None:
        for name, part in self._parts.items():
            fresh = part.state_dict()
            for number in fresh["param_groups"][0]["params"]:
                if moments := unnested(f"{name}/{number}", state):
                    fresh["state"][number] = tensors_of(moments)
            part.load_state_dict(fresh)


def arrays_of(tensors: dict[str, Tensor]) -> Arrays:
    return {name: tensor.cpu().contiguous().numpy() for name, tensor in tensors.items()}


def tensors_of(arrays: Arrays) -> dict[str, Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}


@contextmanager
def _without_denormals() -> Iterator[None]:
    """An idle unit's momentum decays into numbers so small that CPUs take a slow path for them."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
