"""The pattern network's links in plain torch operations, for export, input gradients and GPUs.

Every cell and every pattern has a row, and those that the quick form leaves out have the weight 0.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from inarow.agents.networks.patterns.graph import MAX_MISSING, PATTERN_STATES
from inarow.agents.networks.patterns.links import SLOTS, Links, Stacks
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.kernels.bits import WORD

_Map = Callable[[Tensor], Tensor]


class _Linear(NamedTuple):
    sum: _Map
    back: _Map | None = None

    @property
    def transposed(self) -> "_Linear":
        assert self.back
        return _Linear(self.back, self.sum)


class DenseLinks(nn.Module):
    """Has no weights, only tables that follow from the rules."""

    members: Tensor  #: (patterns, cells): 1 where the pattern has the cell
    listed: Tensor  #: (patterns, longest): its cells, and then as padding one past the last cell
    states: Tensor  #: (patterns, 2 * (longest + 1), states), by side and by the cells that it lacks

    def __init__(self, rules: FoundRules) -> None:
        super().__init__()
        self._rules, cells = rules, rules.cells
        patterns: Sequence[Sequence[int]] = rules.patterns or [()]  # ONNX has no empty products
        longest = max(1, *map(len, patterns))
        listed = torch.tensor([[*one, *[cells] * (longest - len(one))] for one in patterns])
        states = torch.zeros(len(patterns), 2, longest + 1, PATTERN_STATES)
        for number, size in enumerate(map(len, patterns)):
            for missing in range(1, size + 1):
                nobodys = 3 * (min(missing, MAX_MISSING) - 1)
                if missing == size:
                    states[number, 0, missing, nobodys] = 1
                else:
                    states[number, [0, 1], missing, [nobodys + 1, nobodys + 2]] = 1
        members = torch.zeros(len(patterns), cells + 1).scatter_(1, listed, 1)[:, :-1].contiguous()
        tables = {"members": members, "listed": listed, "states": states.flatten(1, 2)}
        for name, table in tables.items():
            self.register_buffer(name, table, persistent=False)

    def forward(self, planes: Tensor, min_marks: int) -> Links:
        marks = planes[..., :2].flatten(1, 2)
        present, cells = 1 - marks.sum(2), marks.shape[1]
        states, empty_counts = self._states_of(marks, present), torch.zeros_like(present)
        if min_marks:
            is_nobodys = (torch.arange(PATTERN_STATES, device=planes.device) % 3 == 0).to(
                marks.dtype
            )
            held = states @ (1 - is_nobodys) * (marks.sum(2) @ self.members.T)
            near = (held @ self.members * present > min_marks - 0.5).to(marks.dtype)
            any_near = near.amax(1, keepdim=True)  # if not, nothing is left out
            empty_counts = any_near * (states @ is_nobodys @ self.members)
            states = states * (1 - any_near[..., None] * is_nobodys)
            present = present * (near + 1 - any_near)

        def by_position(rows: Tensor) -> Tensor:
            return rows.reshape(-1, cells, rows.shape[-1]) * present[..., None]

        free = present.sum(1, keepdim=True).round().long().expand_as(present)
        counted = self._rules.misere or self._rules.gravity
        return Links(
            states=_Linear(lambda table: states @ table),
            members=_Linear(
                lambda rows: self.members @ by_position(rows),
                lambda rows: (self.members.T @ rows).flatten(0, 1),
            ),
            position=_Linear(
                lambda rows: rows.repeat(1, cells).view(-1, rows.shape[1]),
                lambda rows: by_position(rows).sum(1),
            ),
            empty_counts=empty_counts.flatten(),
            free=_picks(torch.minimum(free, WORD - free % 2)) if counted else None,
            stacks=_stacks(present.view_as(planes[..., 0]), free) if self._rules.gravity else None,
            largest=lambda rows: by_position(rows).amax(1).relu(),
            on_grids=lambda scores, other: torch.where(
                present > 0.5, scores.view(-1, cells), other
            ),
        )

    def _states_of(self, marks: Tensor, free: Tensor) -> Tensor:
        """(n, patterns, states): 1 for each live pattern's state.

        Over a pattern's cells, the product of (held + free * z) has 1 at the power of z that a side
        lacks. That is linear in each mark, so a mark's gradient is what placing it would change.
        """
        held = pad(marks, (0, 0, 0, 1), value=1)[:, self.listed, :, None]
        lacking = pad(free, (0, 1))[:, self.listed, None, None]
        powers = torch.ones_like(held[:, :, 0])
        for one_held, one_lacking in zip(held.unbind(2), lacking.unbind(2), strict=True):
            powers = pad(powers * one_held, (0, 1)) + pad(powers * one_lacking, (1, 0))
        return torch.einsum("npk,pks->nps", powers.flatten(2), self.states)


def _picks(indexes: Tensor) -> _Linear:
    return _Linear(lambda table: embedding(indexes.flatten(), table))


def _stacks(free: Tensor, counts: Tensor) -> Stacks:
    """`free` is (n, rows, columns), and `counts` has the number of free cells for each cell."""
    _, rows, columns = free.shape
    depths = (free.sum(1, keepdim=True) - free.cumsum(1)).round().long()
    heights = torch.arange(rows, device=free.device)[:, None].expand_as(depths)
    in_slot = depths.clamp(max=SLOTS - 1)[..., None] == torch.arange(SLOTS, device=free.device)

    def grids(cells: Tensor) -> Tensor:
        return cells.reshape(-1, rows, columns, cells.shape[-1]) * free[..., None]

    def into_slots(cells: Tensor) -> Tensor:
        return torch.einsum("nrcs,nrcw->ncsw", in_slot.to(cells.dtype), grids(cells)).flatten(0, 2)

    return Stacks(
        below=_Linear(
            lambda cells: pad(grids(cells), (0, 0, 0, 0, 0, 1))[:, 1:].flatten(0, 2),
            lambda cells: pad(grids(cells), (0, 0, 0, 0, 1, 0))[:, :-1].flatten(0, 2),
        ),
        depths=_picks(depths),
        heights=_picks(heights),
        parities=_picks(4 * (depths % 2) + 2 * (heights % 2) + counts.reshape_as(depths) % 2),
        slots=_Linear(into_slots),
    )
