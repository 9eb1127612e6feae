"""The rules of a game, as far as a learner has worked them out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import Bitboards
from inarow.kernels.bits import bitboard_of, cells_of

#: As many as a game can have.
MAX_PATTERNS = 500


@dataclass(frozen=True)
class FoundRules:
    """What best explains the games that a learner was shown. It may be incomplete, or wrong."""

    patterns: tuple[tuple[int, ...], ...] = ()  #: the sets of actions that end a game, sorted
    misere: bool = False  #: completing a pattern loses
    gravity: bool = False  #: the masks show that a move opens the cell above it

    @cached_property
    def bitboards(self) -> Bitboards:
        return np.array([*map(bitboard_of, self.patterns)], np.int64)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"patterns": self.bitboards, "switches": np.array([self.misere, self.gravity])}

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> "FoundRules":
        misere, gravity = map(bool, arrays["switches"])
        return cls(tuple(sorted(map(cells_of, arrays["patterns"]))), misere, gravity)
