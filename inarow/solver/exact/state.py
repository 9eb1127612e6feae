"""What one thread of the search keeps: its switches, its node count and its scratch space."""

from enum import IntFlag, auto
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import MAX_SMALL_PATTERNS
from inarow.game.rules import RuleSet
from inarow.kernels.bits import WORD, bitboard_of


class Technique(IntFlag):
    """What the search adds to plain alpha-beta. None of them changes a score."""

    ordering = auto()
    table = auto()
    symmetry = auto()
    blocks = auto()
    forks = auto()
    dead_cells = auto()
    potential = auto()
    pairing = auto()
    cells_below = auto()
    threat_ordering = auto()
    children = auto()
    short_search = auto()
    claimeven = auto()


ALL_TECHNIQUES = ~Technique(0)
_NEED_FREE_CHOICE = Technique.dead_cells | Technique.potential | Technique.pairing
_NEED_GRAVITY = (
    Technique.cells_below
    | Technique.threat_ordering
    | Technique.children
    | Technique.short_search
    | Technique.claimeven
)
# The others assume that a mark never harms its owner.
_SOUND_UNDER_MISERE = (
    Technique.ordering
    | Technique.table
    | Technique.symmetry
    | Technique.children
    | Technique.short_search
)

#: One side's live patterns in one position: a record of `SIDE_LAYOUT`.
Side: TypeAlias = Any
SIDE_LAYOUT = np.dtype(
    [
        ("count", np.int64),
        ("cells", np.int64),  # all cells of the live patterns, marked or free
        ("completing", np.int64),  # the cells that complete a pattern
        ("potential", np.int64),  # the sum of the weights
        ("patterns", np.int64, (MAX_SMALL_PATTERNS + 1,)),
        ("missing_cells", np.int64, (MAX_SMALL_PATTERNS + 1,)),  # by pattern
    ],
    align=True,
)

#: One record of `STATE_LAYOUT`, which kernels receive as a plain pointer.
SearchState: TypeAlias = Any
STATE_LAYOUT = np.dtype(
    [
        *((name, np.bool_) for name in Technique.__members__),
        ("stopped", np.bool_),  # set from another thread
        ("stoppable", np.bool_),
        ("helper", np.int64),  # from 1 for the threads that help with another's position
        ("root_marks", np.int64),
        ("nodes", np.int64),
        ("node_limit", np.int64),
        ("symmetry_count", np.int64),
        ("symmetries", np.int64, (8, WORD)),
        ("upper_rows", np.int64),  # the top row, and every second one from it
        ("sides", SIDE_LAYOUT, (WORD + 2, 2)),  # by 1 + the marks on the board, then by seat
        ("uncovered", np.int64, (MAX_SMALL_PATTERNS + 1,)),  # patterns that a defence has to meet
        ("claimed_patterns", np.int64, (MAX_SMALL_PATTERNS + 1,)),  # those that claimeven completes
        ("pairs", np.int64, (MAX_SMALL_PATTERNS + 1,)),  # the mover's that are missing two cells
        ("threats_after", np.int64, (WORD,)),  # by move: the mover's completing cells
        ("keys_after", np.int64, (WORD, 2)),  # by move: the key's two bitboards
        ("dominators", np.int64, (WORD,)),
        ("priorities", np.int64, (WORD + 1, WORD)),  # by depth (0: the root), then cell
    ],
    align=True,
)


def make_states(
    rules: RuleSet, techniques: Technique = ALL_TECHNIQUES, threads: int = 1
) -> NDArray[SearchState]:
    """A state for each thread, with those of `techniques` on that are sound under `rules`."""
    techniques &= ~(_NEED_FREE_CHOICE if rules.gravity else _NEED_GRAVITY)
    if rules.misere:
        techniques &= _SOUND_UNDER_MISERE
    if Technique.blocks not in techniques:  # forks are read from the moves that these two leave
        techniques &= ~(Technique.cells_below | Technique.forks)
    if rules.gravity and Technique.cells_below not in techniques:
        techniques &= ~Technique.forks
    cells, columns, symmetries = rules.cells, rules.columns, rules.symmetries
    states = np.zeros(threads, STATE_LAYOUT)
    for name, technique in Technique.__members__.items():
        states[name] = technique in techniques
    states["symmetry_count"] = count = len(symmetries)
    states["symmetries"][:, :count, :cells] = symmetries
    upper_rows = (cell for cell in range(cells) if cell // columns % 2 == 0)
    states["upper_rows"] = bitboard_of(upper_rows)
    return states
