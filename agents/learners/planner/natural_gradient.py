"""The direction that lowers a loss most for the least change in a policy (Amari, 1998).

As in Shampoo (Gupta and others, 2018), a weight's Fisher matrix is taken to be the Kronecker
product of one for its rows and one for its columns.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

_DAMPING = 0.02
#: A weight that the sample's moves depend on less than this is left alone.
_LEAST_FISHER = 1e-6
#: No step changes a typical position's policy by more than about this KL divergence.
_MOST_DIVERGENCE = 0.1


class NaturalGradient:
    """`logits` are the network's, for some batches of typical positions."""

    def __init__(
        self, network: nn.Module, logits: Iterable[Tensor], rng: np.random.Generator
    ) -> None:
        weights, self._positions = [w for w in network.parameters() if w.requires_grad], 0
        rows, columns = (defaultdict[nn.Parameter, Tensor](lambda: torch.tensor(0)) for _ in "rc")
        for batch in logits:
            self._positions += len(batch)
            for weight, draw in zip(weights, _random_gradients(batch, weights, rng), strict=True):
                rows[weight] = rows[weight] + draw @ draw.T
                columns[weight] = columns[weight] + draw.T @ draw
        self._inverses = {
            weight: (_damped_inverse(rows[weight] / size), _damped_inverse(columns[weight]))
            for weight in weights
            if (size := rows[weight].trace()) > _LEAST_FISHER
        }

    def descend(self, loss: Tensor, gain: float) -> None:
        """Step as far as would lower `loss` by `gain`, if it were linear (Polyak, 1969)."""
        gradients = _gradients(loss, [*self._inverses])
        directions = [
            rows @ gradient @ columns
            for gradient, (rows, columns) in zip(gradients, self._inverses.values(), strict=True)
        ]
        slope = sum(float((g * d).sum()) for g, d in zip(gradients, directions, strict=True))
        if slope > 0:
            size = min(gain / slope, np.sqrt(2 * _MOST_DIVERGENCE * self._positions / slope))
            for weight, direction in zip(self._inverses, directions, strict=True):
                weight.detach().sub_(direction.view_as(weight), alpha=size)


def _random_gradients(
    logits: Tensor, weights: list[nn.Parameter], rng: np.random.Generator
) -> list[Tensor]:
    """A draw from the distribution whose covariance is the Fisher matrix."""
    noise = logits.new_tensor(rng.standard_normal(logits.shape))
    spread = logits.detach().softmax(1).sqrt()
    return _gradients((logits.log_softmax(1) * spread * noise).sum(), weights)


def _gradients(loss: Tensor, weights: list[nn.Parameter]) -> list[Tensor]:
    """Each as a matrix."""
    gradients = torch.autograd.grad(loss, weights, materialize_grads=True) if weights else ()
    return [torch.atleast_2d(gradient).flatten(1) for gradient in gradients]


def _damped_inverse(matrix: Tensor) -> Tensor:
    diagonal = matrix.diagonal()
    return (matrix + torch.diag(_DAMPING * diagonal.mean().expand_as(diagonal))).inverse()
