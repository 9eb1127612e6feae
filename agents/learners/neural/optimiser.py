"""Gradient steps for a network: AdamW, or Muon for the matrices of its body."""

import numpy as np
import torch
from torch import Tensor, nn

from inarow.agents.learners.exploration import between
from inarow.agents.learners.neural.muon import Muon
from inarow.agents.learners.neural.settings import NeuralSettings
from inarow.agents.named_arrays import Arrays, nested, unnested
from inarow.agents.networks.sharding import without_denormals


class Optimiser:
    def __init__(self, network: nn.Module, settings: NeuralSettings) -> None:
        self._settings, decay = settings, settings.weight_decay
        self._steps = 0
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
        if settings.decay_steps:
            learning_rate /= 1 + self._steps / settings.decay_steps
        self._steps += 1
        with without_denormals():
            loss.backward()
            for part in self._parts.values():
                part.param_groups[0]["lr"] = learning_rate
                part.step()
                part.zero_grad()

    def state(self) -> Arrays:
        state: Arrays = {"gradient_steps": np.array(self._steps)}
        for name, part in self._parts.items():
            for number, moments in part.state_dict()["state"].items():
                state |= nested(f"{name}/{number}", arrays_of(moments))
        return state

    def load_state(self, state: Arrays) -> None:
        self._steps = int(state["gradient_steps"])
        for name, part in self._parts.items():
            fresh = part.state_dict()
            for number, weight in enumerate(part.param_groups[0]["params"]):
                if moments := tensors_of(unnested(f"{name}/{number}", state)):
                    fresh["state"][number] = {k: _laid_out(v, weight) for k, v in moments.items()}
            part.load_state_dict(fresh)


def arrays_of(tensors: dict[str, Tensor]) -> Arrays:
    return {name: tensor.cpu().contiguous().numpy() for name, tensor in tensors.items()}


def tensors_of(arrays: Arrays) -> dict[str, Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}


def _laid_out(moment: Tensor, weight: Tensor) -> Tensor:
    """Fused Adam takes a weight's strides for its moments' too, as with `channels_last`."""
    return torch.empty_like(weight).copy_(moment) if moment.shape == weight.shape else moment
