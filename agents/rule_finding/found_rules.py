"""The rules of a game, as far as a learner has worked them out."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inarow.agents.named_arrays import Arrays
from inarow.game.arrays import Bitboards
from inarow.kernels.bits import bitboard_of, cells_of

_PATTERNS, _SWITCHES = "rules/patterns", "rules/switches"


@dataclass(frozen=True)
class FoundRules:
    """What best explains the games that a learner was shown. It may be incomplete, or wrong."""

    patterns: tuple[tuple[int, ...], ...] = ()  #: the sets of actions that end a game, sorted
    misere: bool = False  #: completing a pattern loses
    gravity: bool = False  #: the masks show that a move opens the cell above it

    @cached_property
    def bitboards(self) -> Bitboards:
        return np.array([*map(bitboard_of, self.patterns)], np.int64)

    def arrays(self) -> Arrays:
        """As they lie among a checkpoint's weights."""
        return {_PATTERNS: self.bitboards, _SWITCHES: np.array([self.misere, self.gravity])}

    @classmethod
    def among(cls, weights: Arrays) -> "FoundRules":
        misere, gravity = map(bool, weights[_SWITCHES])
        return cls(tuple(sorted(map(cells_of, weights[_PATTERNS]))), misere, gravity)


def holds_rules(names_of_weights: Container[str]) -> bool:
    return _PATTERNS in names_of_weights


def without_rules(weights: Arrays) -> Arrays:
    return {name: array for name, array in weights.items() if name not in (_PATTERNS, _SWITCHES)}
