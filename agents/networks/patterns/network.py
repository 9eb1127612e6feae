"""A graph network over the patterns that a learner found.

No weight belongs to a cell or to a pattern. So the same weights fit any board, and positions that
the found rules cannot tell apart get the same scores, mirror images among them.
"""

import copy
from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn

from inarow.agents.networks.layers import Head, Network
from inarow.agents.networks.patterns.columns import ColumnNet
from inarow.agents.networks.patterns.dense import DenseLinks
from inarow.agents.networks.patterns.graph import PATTERN_STATES
from inarow.agents.networks.patterns.links import Links, Sums, sparse_links
from inarow.agents.networks.patterns.weights import DISTANT_SCALE, TYPICAL_CELLS
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.game.tree.automorphisms import automorphisms
from inarow.game.tree.equivalence import Equivalence
from inarow.kernels.bits import WORD


class PatternNet(Network):
    """Each free cell has a vector. In each layer, it hears from its patterns and from the board."""

    def __init__(
        self,
        shape: tuple[int, int],
        width: int,
        layers: int,
        column_widths: Sequence[int] = (),
        nearby: bool = False,
        min_marks: int = 1,
    ) -> None:
        super().__init__()
        self.shape, self.nearby, self.min_marks = shape, nearby, min_marks
        self.dense: DenseLinks | None = None
        self.use_rules(FoundRules(*shape))
        self.inference_batch = 512 if self.rules.fits_one_word else 32
        self.states = nn.Parameter(0.3 * torch.randn(PATTERN_STATES, width))
        self.blank = nn.Parameter(0.5 * torch.randn(width))
        # Under misere and gravity a move can hurt its maker, so it matters how many are left:
        # on the board, under a cell, and above it.
        self.free = nn.Parameter(torch.zeros(WORD + 1, width))
        self.free_below = nn.Parameter(0.5 * torch.randn(WORD, width))
        self.free_above = nn.Parameter(0.5 * torch.randn(WORD, width))
        self.body = nn.ModuleList(_Layer(width, number == 0, nearby) for number in range(layers))
        self.cell_head, self.grid_head = Head(width, 1), Head(width, 1)
        self.columns = ColumnNet(width, column_widths) if column_widths else None
        if nearby:
            #: For each pattern with no mark that a cell is in, and the score of a distant cell.
            self.empty = nn.Parameter(0.1 * torch.randn(width))
            self.distant = nn.Parameter(torch.tensor(-1.0))

    def shard_size(self, shape: tuple[int, int]) -> int:
        return 256 if self.rules.fits_one_word else 32

    def use_rules(self, rules: FoundRules) -> None:
        self.rules = rules
        if self.dense:
            self._make_dense()

    def portable(self) -> Self:
        twin = copy.deepcopy(self)
        twin._make_dense()
        return twin

    def _make_dense(self) -> None:
        self.dense = DenseLinks(self.rules).to(self.blank)

    @property
    def is_plain(self) -> bool:
        """Whether it has found neither misere nor gravity, under which every free cell matters."""
        return not (self.rules.misere or self.rules.gravity)

    @property
    def equivalence(self) -> Equivalence | None:
        """It sees nothing but free cells and live patterns."""
        shape, rules = self.shape, self.rules
        if not rules.fits_one_word:
            return None
        if rules.gravity:
            return Equivalence(rules.symmetries, rules.bitboards, True)
        return Equivalence(automorphisms(shape, rules.patterns), rules.bitboards)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        leaves_out = self.nearby and self.is_plain
        min_marks = min(self.min_marks, self.rules.marks_in_a_threat) if leaves_out else 0
        if self.dense:
            links = self.dense(planes, min_marks)
        else:
            links = sparse_links(self.rules.compiled, planes, min_marks)
        patterns = links.states.sum(self.states)
        pattern_sums = links.members.transposed.sum(patterns)
        cells = pattern_sums + self.blank
        if self.nearby:
            cells.addr_(links.empty_counts.to(cells.dtype), self.empty)
        if links.free:
            cells += links.free.sum(self.free)
        if stacks := links.stacks:
            cells += stacks.depths.sum(self.free_below) + stacks.heights.sum(self.free_above)
            if self.columns:
                cells += stacks.parities.sum(self.columns.parities)

        for layer in self.body:
            cells = layer(cells, patterns, pattern_sums, links)
        distant = DISTANT_SCALE * self.distant if self.nearby else 0.0
        scores = links.on_grids(self.cell_head(cells)[:, 0], distant)
        grid_scores = self.grid_head(links.largest(cells))[:, 0]
        if stacks and self.columns:
            column_scores, from_columns = self.columns(cells, stacks, self.shape[1])
            return scores + column_scores.repeat(1, self.shape[0]), grid_scores + from_columns
        return scores, grid_scores


class _Layer(nn.Module):
    def __init__(self, width: int, first: bool, nearby: bool) -> None:
        super().__init__()
        # The first layer's cells are already the sums of their patterns.
        self.gate = None if first else nn.Linear(width, width, bias=False)
        self.norm = nn.LayerNorm(width)
        self.board = nn.Linear(width, width)
        self.itself, self.below, self.above, self.output = (
            nn.Linear(width, width, bias=False) for _ in range(4)
        )
        self.nearby = nearby
        if nearby:
            self.total = nn.Linear(width, width, bias=False)

    def forward(
        self, cells: Tensor, patterns: Tensor, pattern_sums: Tensor, links: Links
    ) -> Tensor:
        if self.gate is not None:
            cells = self._heard(cells, patterns, pattern_sums, links.members).add_(cells)
        cells = self.norm(cells)
        board = self.board(links.largest(cells))
        if self.nearby:  # a maximum cannot count threats
            board += self.total(links.position.transposed.sum(cells) / TYPICAL_CELLS)
        hidden = links.position.sum(board)
        hidden.addmm_(cells, self.itself.weight.T)
        if links.stacks:
            hidden.addmm_(links.stacks.below.sum(cells), self.below.weight.T)
            hidden.addmm_(links.stacks.below.transposed.sum(cells), self.above.weight.T)
        active = hidden.relu_().square() / 2 if self.nearby else hidden.relu_()
        return torch.addmm(cells, active, self.output.weight.T)

    def _heard(
        self, cells: Tensor, patterns: Tensor, pattern_sums: Tensor, members: Sums
    ) -> Tensor:
        assert self.gate
        if not self.nearby:
            return members.transposed.sum(patterns * self.gate(members.sum(cells)))
        gated = self.gate(cells)
        heard = members.transposed.sum(patterns * members.sum(gated))
        return heard.addcmul_(pattern_sums, gated, value=-1)  # less its own echo
