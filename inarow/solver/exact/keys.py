"""The table's keys, which merge positions that must have the same score."""

from inarow.game.rules import Rules
from inarow.game.symmetry import canonical_form
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.state import SearchState, Side
from inarow.solver.exact.table import Key

_MIRRORED_UP_TO_MARKS = 8  # later positions seldom meet their own images


@no_alloc_kernel
def spent_cells(
    rules: Rules, state: SearchState, own: int, other: int, mine: Side, theirs: Side
) -> int:
    """The cells that no longer matter: marks in no live pattern, and free cells in none.

    A key gives them to both sides, which merges positions that differ only there.
    """
    spent = own & ~mine.cells | other & ~theirs.cells
    if state.dead_cells:
        spent |= rules.board & ~(mine.cells | theirs.cells)
    return spent


@no_alloc_kernel
def spent_marks_after(own: int, other: int, mine: Side, theirs: Side, move: int) -> int:
    """The marks that will be in no live pattern once the mover has played the bitboard `move`."""
    still_live = 0
    for index in range(theirs.count):
        still_live |= theirs.patterns[index] if theirs.patterns[index] & move == 0 else 0
    return (own | move) & ~mine.cells | other & ~still_live


@no_alloc_kernel
def canonical_key(state: SearchState, key: Key, marks: int) -> tuple[Key, int]:
    """The key that an early position shares with its images, and the symmetry that gives it."""
    if marks > _MIRRORED_UP_TO_MARKS or not state.symmetry:
        return key, 0
    symmetries = state.symmetries[: state.symmetry_count]
    first, second, symmetry = canonical_form(symmetries, key.first, key.second)
    return Key(first, second, key.depth), symmetry
