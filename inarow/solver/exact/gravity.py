"""Columns on a bitboard. Row 0 is the top, so the cell above another is `columns` bits lower."""

from inarow.game.rules import Rules
from inarow.kernels.bits import shift_down
from inarow.kernels.jit import no_alloc_kernel


@no_alloc_kernel
def just_above(rules: Rules, cells: int) -> int:
    return shift_down(shift_down(cells, 1), rules.columns - 1)  # one shift cannot go by 64


@no_alloc_kernel
def just_below(rules: Rules, cells: int) -> int:
    return cells << 1 << rules.columns - 1 & rules.board


@no_alloc_kernel
def all_above(rules: Rules, cells: int) -> int:
    """The cells that are above one of `cells` in its column."""
    above, step = just_above(rules, cells), rules.columns
    while step < rules.cells:
        above, step = above | shift_down(above, step), 2 * step
    return above


@no_alloc_kernel
def all_below(rules: Rules, cells: int) -> int:
    """The cells that are below one of `cells` in its column."""
    below, step = just_below(rules, cells), rules.columns
    while step < rules.cells:
        below, step = below | below << step, 2 * step
    return below & rules.board
