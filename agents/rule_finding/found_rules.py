"""The rules of a game, as far as a learner has worked them out."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from inarow.agents.named_arrays import Arrays
from inarow.game.arrays import Bitboards
from inarow.game.rules import RuleSet
from inarow.kernels.bits import bitboards_holding, cells_of

_PATTERNS, _SWITCHES = "rules/patterns", "rules/switches"
_MOST_DRAWN = 32

#: The row and column of each cell of a pattern that is moved to the top left corner.
Shape: TypeAlias = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class FoundRules(RuleSet):
    """What best explains the games that a learner was shown. It may be incomplete, or wrong.

    As a `Game` does, it has a `shape`, its `patterns` as tuples of cells, the switches `misere`
    and `gravity`, and the `symmetries` that follow from those.
    """

    @cached_property
    def bitboards(self) -> Bitboards:
        """In as many words as they need."""
        return bitboards_holding(self.patterns, 1 + max(map(max, self.patterns), default=0))

    @cached_property
    def marks_in_a_threat(self) -> int:
        """The fewest, but at least 1. A higher `min_marks` could leave out a winning cell."""
        return max(min(map(len, self.patterns), default=0) - 1, 1)

    def arrays(self) -> Arrays:
        """As they lie among a checkpoint's weights."""
        return {_PATTERNS: self.bitboards, _SWITCHES: np.array([self.misere, self.gravity])}

    @classmethod
    def among(cls, weights: Arrays, shape: tuple[int, int]) -> "FoundRules":
        misere, gravity = map(bool, weights[_SWITCHES])
        return cls(*shape, tuple(sorted(map(cells_of, weights[_PATTERNS]))), misere, gravity)


def shape_of(pattern: Sequence[int], columns: int) -> Shape:
    top, left = min(pattern) // columns, min(cell % columns for cell in pattern)
    return tuple((cell // columns - top, cell % columns - left) for cell in sorted(pattern))


def shapes_of(patterns: Iterable[Sequence[int]], columns: int) -> Counter[Shape]:
    """How many of the patterns have each shape."""
    return Counter(shape_of(pattern, columns) for pattern in patterns)


def places_of(shapes: Iterable[Shape], grid: tuple[int, int]) -> list[tuple[int, ...]]:
    """`shapes` as patterns, at every place where they fit."""
    rows, columns = grid
    return [
        tuple((top + down) * columns + left + across for down, across in shape)
        for shape in shapes
        for top in range(rows - max(down for down, _ in shape))
        for left in range(columns - max(across for _, across in shape))
    ]


def examples_of(patterns: Sequence[Sequence[int]], columns: int) -> list[tuple[Sequence[int], int]]:
    """Those to draw: the first of each of the commonest shapes, with how many have that shape."""
    firsts = {shape_of(pattern, columns): pattern for pattern in reversed(patterns)}
    commonest = shapes_of(patterns, columns).most_common(_MOST_DRAWN)
    return [(firsts[shape], count) for shape, count in commonest]


def holds_rules(names_of_weights: Container[str]) -> bool:
    return _PATTERNS in names_of_weights


def holds_plain_rules(weights: Arrays) -> bool:
    """With neither misere nor gravity."""
    return _SWITCHES in weights and not weights[_SWITCHES].any()


def without_rules(weights: Arrays) -> Arrays:
    return {name: array for name, array in weights.items() if name not in (_PATTERNS, _SWITCHES)}
