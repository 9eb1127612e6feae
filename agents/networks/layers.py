"""What a network is, and what the built-in ones are made of."""

import copy
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.game.arrays import Masks, Observations
from inarow.game.tree.equivalence import Equivalence

PLANES = 3
#: Beside so many multiplications, the calls to torch for one more shard cost little.
_SHARD_PRODUCTS, _LEAST_SHARD = 100_000_000, 32


class Network(nn.Module):
    """Maps planes to a score for each cell, and one for the grid."""

    #: Positions scored at once: few enough for the activations to stay in cache.
    inference_batch = 256
    precision = torch.float32  #: of its input

    def shard_size(self, shape: tuple[int, int]) -> int:
        """How many positions are worth a thread of their own. A power of 2, as batches are."""
        cells = shape[0] * shape[1]
        products = sum(w.numel() * (cells if w.ndim == 4 else 1) for w in self.parameters())
        return max(_LEAST_SHARD, 1 << (_SHARD_PRODUCTS // products).bit_length())

    def batch_invariant(self) -> Self:
        """A copy whose outputs do not depend on the batch, once they are rounded to single."""
        twin = copy.deepcopy(self).double()
        twin.precision = torch.float64
        return twin

    def portable(self) -> Self:
        """Itself, or else a copy, in plain torch operations: they export, and run on any device."""
        return self

    def load_weights(self, weights: dict[str, Tensor]) -> None:
        """They may come from a user's bare module, and from one that was or was not compiled."""
        names = {name.replace("_orig_mod.", ""): name for name in self.state_dict()}
        given = {name.replace("_orig_mod.", ""): weight for name, weight in weights.items()}
        if not given.keys() & names.keys():
            names = {name.removeprefix("body."): own for name, own in names.items()}
        self.load_state_dict({names.get(name, name): weight for name, weight in given.items()})

    def use_rules(self, rules: FoundRules) -> None:
        """Called whenever its learner's found rules change."""

    @property
    def equivalence(self) -> Equivalence | None:
        """The positions that it cannot tell apart, whatever its weights."""
        return None


def planes_of(observations: Observations, masks: Masks) -> Tensor:
    """(n, rows, columns, 3): the mover's marks, the other side's and the legal-move mask."""
    planes = np.empty((*observations.shape[:3], PLANES), np.float32)
    planes[..., 0], planes[..., 1] = observations[..., 0], observations[..., 1]
    planes[..., 2] = masks.reshape(planes.shape[:3])
    return torch.from_numpy(planes)


class Block(nn.Module):
    """A layer, LayerNorm and a squared ReLU, with a skip connection between equal widths.

    Squaring multiplies inputs together, so that "this and that" takes fewer units to learn.
    """

    def __init__(self, layer: nn.Module, inputs: int, outputs: int) -> None:
        super().__init__()
        self.layer = layer
        self.norm = nn.LayerNorm(outputs)
        self.skip = inputs == outputs

    def forward(self, features: Tensor) -> Tensor:
        active = self.norm(self.layer(features)).relu_()
        return features.addcmul(active, active, value=0.5) if self.skip else active * active / 2


class Head(nn.Linear):
    """Scaled down by its width. Otherwise the step size that suits the layers shakes the scores."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input) * self.in_features**-0.5
