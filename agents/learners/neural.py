"""What the neural learners share: the network, its optimiser, and an average of its weights."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal, Self, TypeAlias, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field, model_validator
from torch import Tensor

from inarow.agents.learners.base import Arrays, Learner, LearnerSettings, nested, unnested
from inarow.agents.learners.exploration import between
from inarow.agents.networks.conv import ConvNet
from inarow.agents.networks.layers import PLANES
from inarow.agents.networks.mlp import Mlp
from inarow.agents.networks.muon import Muon
from inarow.agents.networks.tying import tie_weights
from inarow.errors import InputError
from inarow.game.arrays import Masks, Observations, Scores

#: From planes to a score for each cell, and one for the grid.
Network: TypeAlias = Callable[[Tensor], tuple[Tensor, Tensor]]

_MAX_PARAMETERS = 50_000_000
_INFERENCE_BATCH = {"mlp": 1024, "conv": 128}  # small enough for the activations to stay in cache


class NeuralSettings(LearnerSettings):
    network: Literal["mlp", "conv"] = "mlp"
    #: The width of each layer, or its channels.
    hidden: tuple[Annotated[int, Field(ge=1, le=4096)], ...] = Field(
        (128, 128), min_length=1, max_length=32
    )
    device: Literal["auto", "cpu", "cuda"] = "auto"
    #: Moves in each gradient step.
    batch_size: int = Field(256, ge=1, le=65_536)
    #: With `muon`, the layers' matrices train by Muon and all else by Adam.
    optimiser: Literal["adam", "muon"] = "adam"
    #: The step size at the start of the run, and at its end.
    learning_rate: float = Field(2e-3, gt=0)
    final_learning_rate: float = Field(0.0, ge=0)
    #: 1 goes from one to the other in a line; more leaves longer for small steps at the end.
    decay_power: float = Field(1.0, gt=0, le=100)
    weight_decay: float = Field(0.0, ge=0, le=10)
    #: Checkpoints hold a moving average of the weights, over about this many gradient steps.
    average_over: int = Field(1, ge=1, le=10**9)

    @model_validator(mode="after")
    def _refuse_huge_networks(self) -> Self:
        kernel = 9 if self.network == "conv" else 1
        if sum(kernel * a * b for a, b in pairwise(self.hidden)) > _MAX_PARAMETERS:
            raise ValueError(f"hidden gives more than {_MAX_PARAMETERS:,} weights")
        return self


OwnSettings = TypeVar("OwnSettings", bound=NeuralSettings)


class NeuralLearner(Learner[OwnSettings]):
    """`network` trains and explores; `average` follows it, and is what a checkpoint plays."""

    def __init__(self, shape: tuple[int, int], settings: OwnSettings, seed: int) -> None:
        super().__init__(shape, settings, seed)
        self.device = _choose_device(settings.device)
        with torch.random.fork_rng(devices=[]):  # leave the global generator as it was
            torch.default_generator.manual_seed(seed)
            self.network = (
                Mlp(shape[0] * shape[1], settings.hidden)
                if settings.network == "mlp"
                else ConvNet(settings.hidden)
            ).to(self.device)
        self.average = copy.deepcopy(self.network) if settings.average_over > 1 else self.network

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        return self.predict(self.average, observations, masks)[0]

    def use_symmetries(self, symmetries: NDArray[np.int64]) -> None:
        widths_fit = not any(width % len(symmetries) for width in self.settings.hidden)
        if isinstance(self.network, Mlp) and widths_fit:
            tie_weights(self.network, symmetries)
            self.average.load_state_dict(self.network.state_dict())

    def predict(
        self, network: Network, observations: Observations, masks: Masks
    ) -> tuple[Scores, NDArray[np.float32]]:
        """A network's cell scores and grid scores, without gradients."""
        cell_scores = np.empty(np.shape(masks), np.float32)
        grid_scores = np.empty(len(masks), np.float32)
        size = _INFERENCE_BATCH[self.settings.network]
        with torch.inference_mode():
            for start in range(0, len(masks), size):
                part = slice(start, start + size)
                cells, grid = network(self.planes(observations[part], masks[part]))
                cell_scores[part], grid_scores[part] = cells.cpu().numpy(), grid.cpu().numpy()
        return cell_scores, grid_scores

    def planes(self, observations: Observations, masks: Masks) -> Tensor:
        """The networks' input."""
        planes = np.empty((len(masks), *self.shape, PLANES), np.float32)
        planes[..., 0], planes[..., 1] = observations[..., 0], observations[..., 1]
        planes[..., 2] = masks.reshape(-1, *self.shape)
        return self.tensor(planes)

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def shuffled_batches(
        self, count: int, epochs: int, rng: np.random.Generator
    ) -> Iterator[Tensor]:
        """Indices into `count` examples, in batches that cover them `epochs` times."""
        for _ in range(epochs):
            order = self.tensor(rng.permutation(count))
            yield from order.tensor_split(max(1, round(count / self.settings.batch_size)))

    def descend(self, loss: Tensor, progress: float) -> None:
        """Take one gradient step."""
        settings = self.settings
        decayed = 1 - (1 - progress) ** settings.decay_power
        learning_rate = between(settings.learning_rate, settings.final_learning_rate, decayed)
        with _without_denormals():
            loss.backward()
            for optimiser in self._optimisers.values():
                optimiser.param_groups[0]["lr"] = learning_rate
                optimiser.step()
                optimiser.zero_grad()
        for averaged, current in self._averaged_pairs:
            averaged.lerp_(current, 1 / settings.average_over)

    def weights(self) -> Arrays:
        return _arrays(self.average.state_dict())

    def load_weights(self, weights: Arrays) -> None:
        self.average.load_state_dict(_tensors(weights))

    def training_state(self) -> Arrays:
        state = nested("network", _arrays(self.network.state_dict()))
        for name, optimiser in self._optimisers.items():
            for number, moments in optimiser.state_dict()["state"].items():
                state |= nested(f"{name}/{number}", _arrays(moments))
        return state

    def load_training_state(self, state: Arrays) -> None:
        self.network.load_state_dict(_tensors(unnested("network", state)))
        for name, optimiser in self._optimisers.items():
            fresh = optimiser.state_dict()
            for number in fresh["param_groups"][0]["params"]:
                if moments := unnested(f"{name}/{number}", state):
                    fresh["state"][number] = _tensors(moments)
            optimiser.load_state_dict(fresh)

    @cached_property
    def _optimisers(self) -> dict[str, torch.optim.Optimizer]:
        # Made on first use: they take a second to import, and a player never needs them.
        decay, by_muon = self.settings.weight_decay, self.settings.optimiser == "muon"
        matrices = [
            weight for weight in self.network.body.parameters() if weight.ndim > 1 and by_muon
        ]
        others = [weight for weight in self.network.parameters() if weight not in set(matrices)]
        adam = torch.optim.AdamW(others, weight_decay=decay, fused=True)
        return {"adam": adam, "muon": Muon(matrices, decay)} if by_muon else {"adam": adam}

    @cached_property
    def _averaged_pairs(self) -> list[tuple[Tensor, Tensor]]:
        pairs = zip(self.average.parameters(), self.network.parameters(), strict=True)
        return [(a.detach(), b.detach()) for a, b in pairs if a is not b]


def masked_log_softmax(logits: Tensor, masks: Tensor) -> Tensor:
    """Log probabilities over the legal moves. They stay finite, so that `p * log(p)` is 0."""
    return logits.masked_fill(masks == 0, torch.finfo(logits.dtype).min / 2).log_softmax(1)


@contextmanager
def _without_denormals() -> Iterator[None]:
    """An idle unit's momentum decays into numbers so small that CPUs take a slow path for them."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def _choose_device(name: str) -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise InputError("learner.device is cuda, but torch finds no CUDA device. Use auto or cpu.")
    return torch.device("cuda")


def _arrays(tensors: dict[str, Tensor]) -> Arrays:
    return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def _tensors(arrays: Arrays) -> dict[str, Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
