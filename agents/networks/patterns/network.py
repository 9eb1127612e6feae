"""A graph network over the patterns that a learner found.

No weight belongs to a cell or to a pattern. So the same weights fit any board, and positions that
the found rules cannot tell apart get the same scores, mirror images among them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from inarow.agents.networks.layers import Head, Network
from inarow.agents.networks.patterns.columns import ColumnNet, stacks_of
from inarow.agents.networks.patterns.graph import PATTERN_STATES, Indexes, graph_of
from inarow.agents.networks.patterns.groups import Groups, largest, picks
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.game.automorphisms import automorphisms
from inarow.game.encoding import positions_of
from inarow.game.equivalence import Equivalence
from inarow.game.rules import make_rules
from inarow.game.symmetry import symmetries_of
from inarow.kernels.bits import WORD

#: Adam moves a weight little, and this one has far to go.
DISTANT_SCALE = 4


class _Links(NamedTuple):
    """How the free cells of a batch are connected."""

    members: Groups  #: for each pattern, its free cells
    position: Groups  #: for each cell, its position
    starts: Indexes  #: where each position's cells begin
    below: Groups | None  #: under gravity: for each cell, the free one under it


class PatternNet(Network):
    """Each free cell has a vector. In each layer, it hears from its patterns and from the board."""

    def __init__(
        self,
        shape: tuple[int, int],
        width: int,
        layers: int,
        column_widths: Sequence[int] = (),
        nearby: bool = False,
    ) -> None:
        super().__init__()
        self.shape, self.nearby, self._is_large = shape, nearby, shape[0] * shape[1] > WORD
        self.inference_batch = 32 if self._is_large else 512
        self.use_rules(FoundRules())
        self.states = nn.Parameter(0.3 * torch.randn(PATTERN_STATES, width))
        self.blank = nn.Parameter(0.5 * torch.randn(width))
        # Under misere and gravity a move can hurt its maker, so it matters how many are left:
        # on the board, under a cell, and above it.
        self.free = nn.Parameter(torch.zeros(WORD + 1, width))
        self.free_below = nn.Parameter(0.5 * torch.randn(WORD, width))
        self.free_above = nn.Parameter(0.5 * torch.randn(WORD, width))
        self.body = nn.ModuleList(_Layer(width, first=number == 0) for number in range(layers))
        self.cell_head, self.grid_head = Head(width, 1), Head(width, 1)
        self.columns = ColumnNet(width, column_widths) if column_widths else None
        if nearby:
            #: For each pattern with no mark that a cell is in, and the score of a distant cell.
            self.empty = nn.Parameter(0.1 * torch.randn(width))
            self.distant = nn.Parameter(torch.tensor(-1.0))

    def use_rules(self, rules: FoundRules) -> None:
        self.rules = rules
        self.layout = make_rules(*self.shape, rules.patterns, rules.misere, rules.gravity)

    @property
    def is_plain(self) -> bool:
        """Whether it has found neither misere nor gravity, under which every free cell matters."""
        return not (self.rules.misere or self.rules.gravity)

    @property
    def equivalence(self) -> Equivalence | None:
        """It sees nothing but free cells and live patterns."""
        shape, rules = self.shape, self.rules
        if self._is_large:
            return None
        if rules.gravity:
            return Equivalence(symmetries_of(shape, rules.patterns, True), rules.bitboards, True)
        return Equivalence(automorphisms(shape, rules.patterns), rules.bitboards)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        marks = planes.detach().numpy().astype(np.int8)[..., :2]
        graph = graph_of(self.layout, positions_of(marks), self.nearby and self.is_plain)
        count, rows, columns, _ = marks.shape
        places = graph.positions * (rows * columns) + graph.actions

        members = Groups(graph.members, graph.member_starts, len(places))
        patterns, free = _look_up(self.states, graph.states), np.diff(graph.cell_starts)
        cells = members.transposed.sum(patterns) + self.blank
        if self.nearby:
            cells.addr_(cells.new_tensor(graph.empty_counts), self.empty)
        if not self.is_plain:  # past a word's worth, only the parity is left
            cells += _look_up(self.free, np.minimum(free, WORD - free % 2)[graph.positions])
        stacks = stacks_of(graph, marks) if self.rules.gravity else None
        if stacks:
            above = graph.actions // columns
            cells += _look_up(self.free_below, stacks.depths) + _look_up(self.free_above, above)
            if self.columns:
                parities = 4 * (stacks.depths & 1) + 2 * (above & 1) + (free & 1)[graph.positions]
                cells += _look_up(self.columns.parities, parities)

        below = stacks.below if stacks else None
        links = _Links(members, picks(graph.positions, count), graph.cell_starts, below)
        for layer in self.body:
            cells = layer(cells, patterns, links)
        scores = cells.new_zeros(count * rows * columns)
        if self.nearby:
            scores += DISTANT_SCALE * self.distant
        scores[torch.from_numpy(places)] = self.cell_head(cells)[:, 0]
        scores = scores.view(count, rows * columns)
        grid_scores = self.grid_head(largest(cells, links.starts))[:, 0]
        if stacks and self.columns:
            column_scores, from_columns = self.columns(cells, stacks, (count, columns))
            return scores + column_scores.repeat(1, rows), grid_scores + from_columns
        return scores, grid_scores


class _Layer(nn.Module):
    def __init__(self, width: int, first: bool) -> None:
        super().__init__()
        # The first layer's cells are already the sums of their patterns.
        self.gate = None if first else nn.Linear(width, width, bias=False)
        self.norm = nn.LayerNorm(width)
        self.board = nn.Linear(width, width)
        self.itself, self.below, self.above, self.output = (
            nn.Linear(width, width, bias=False) for _ in range(4)
        )

    def forward(self, cells: Tensor, patterns: Tensor, links: _Links) -> Tensor:
        if self.gate is not None:
            messages = patterns * self.gate(links.members.sum(cells))
            cells = links.members.transposed.sum(messages).add_(cells)
        cells = self.norm(cells)
        hidden = links.position.sum(self.board(largest(cells, links.starts)))
        hidden.addmm_(cells, self.itself.weight.T)
        if links.below is not None:
            hidden.addmm_(links.below.sum(cells), self.below.weight.T)
            hidden.addmm_(links.below.transposed.sum(cells), self.above.weight.T)
        return torch.addmm(cells, hidden.relu_(), self.output.weight.T)


def _look_up(table: Tensor, indexes: Indexes) -> Tensor:
    return picks(indexes, len(table)).sum(table)
