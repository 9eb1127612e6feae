"""Without gravity, any reordering of the cells that keeps the patterns is a symmetry of a game."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, islice

import numpy as np

from inarow.game.symmetry import Symmetries, keeps_patterns, symmetries_of

#: With more, finding a canonical form costs more than merging saves.
_MOST = 32
_MOST_STEPS = 5000


@lru_cache(maxsize=8)
def automorphisms(shape: tuple[int, int], patterns: Sequence[tuple[int, ...]]) -> Symmetries:
    """All such reorderings; or, if they are too many or too hard to find, those of the grid.

    >>> from inarow.game.text.notation import parse_game
    >>> [len(automorphisms(g.shape, g.patterns)) for g in map(parse_game, ["3x3", "4x4", "4x5"])]
    [8, 32, 4]
    """
    cells, steps = shape[0] * shape[1], count()
    members = np.zeros((len(patterns), cells), np.int64)
    for row, pattern in zip(members, patterns, strict=True):
        row[[*pattern]] = 1
    shared = members.T @ members  # the patterns that hold both of two cells
    profiles = np.sort(shared, axis=1)

    def extensions(moved: list[int]) -> Iterator[list[int]]:
        """Backtracking: a cell must share as many patterns with each other as its image does."""
        if (cell := len(moved)) == cells:
            yield from [moved] * keeps_patterns(moved, patterns)
        elif next(steps) < _MOST_STEPS:
            fits = (profiles == profiles[cell]).all(axis=1)
            fits &= (shared[:, moved] == shared[cell, :cell]).all(axis=1)
            fits[moved] = False
            for image in np.flatnonzero(fits).tolist():
                yield from extensions([*moved, image])

    found = [*islice(extensions([]), _MOST + 1)]
    if len(found) > _MOST or next(steps) > _MOST_STEPS:
        return symmetries_of(shape, patterns, gravity=False)
    return np.array(found, np.int64)
