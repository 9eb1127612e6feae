"""A user's own network, named in a config as `py:module:Net`."""

import torch
from torch import Tensor, nn

from inarow.agents.networks.layers import PLANES, Network
from inarow.errors import InputError
from inarow.inputs import plugins


class OwnNetwork(Network):
    """`Net(shape, outputs)` gives a score for each cell, and then the grid's."""

    def __init__(self, name: str, shape: tuple[int, int]) -> None:
        super().__init__()
        found, outputs = plugins.import_named(name), shape[0] * shape[1] + 1
        try:
            self.body = found(shape, outputs)
        except TypeError as error:
            raise InputError(f"Cannot make {name} as Net(shape, outputs): {error}.") from error
        if not (isinstance(self.body, nn.Module) and list(self.body.parameters())):
            raise InputError(f"{name} must be a torch.nn.Module that has weights.")
        wanted = f"{name} must take planes (n, {shape[0]}, {shape[1]}, {PLANES}) to (n, {outputs})"
        try:
            with torch.no_grad():
                given = self.body.eval()(torch.zeros(2, *shape, PLANES))
        except RuntimeError as error:
            raise InputError(f"{wanted}, but it failed: {error}") from error
        if not (isinstance(given, Tensor) and given.shape == (2, outputs)):
            kind = tuple(given.shape) if isinstance(given, Tensor) else type(given).__name__
            raise InputError(f"{wanted}, but for n = 2 it gave {kind}.")

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.body(planes)
        return outputs[:, :-1], outputs[:, -1]
