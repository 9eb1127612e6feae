"""A user's own network, named in a config as `py:module:Net`."""

import copy
from typing import Self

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
        if any(tensor.dtype == torch.bfloat16 for tensor in self.state_dict().values()):
            raise InputError(
                f"{name} must keep its weights in float32. For bfloat16, use autocast."
            )
        self._shape = shape
        self.eval()
        if fault := self._fault():
            sizes = f"(n, {shape[0]}, {shape[1]}, {PLANES}) to (n, {outputs})"
            raise InputError(f"{name} must take planes {sizes}, but {fault}")

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.body(planes).to(planes.dtype)
        return outputs[:, :-1], outputs[:, -1]

    def batch_invariant(self) -> Self:
        """One that insists on single precision takes its positions one at a time."""
        twin = super().batch_invariant()
        if twin._fault():
            twin = copy.deepcopy(self)
            twin.inference_batch = 1
        return twin

    @torch.no_grad()
    def _fault(self) -> str | None:
        """What goes wrong when it is shown empty boards, if anything does."""
        rows, columns = self._shape
        empty_cell = next(self.parameters()).new_tensor([0, 0, 1], dtype=self.precision)
        for count in 2, 1:
            try:
                given = self.body(empty_cell.repeat(count, rows, columns, 1))
            except Exception as error:
                return f"for n = {count} it failed: {error}"
            if not (isinstance(given, Tensor) and given.shape == (count, rows * columns + 1)):
                kind = tuple(given.shape) if isinstance(given, Tensor) else type(given).__name__
                return f"for n = {count} it gave {kind}."
        return None
