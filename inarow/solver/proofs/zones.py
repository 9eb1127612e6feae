"""Relevance zones (after Wu and Lin, 2010): which extra marks of the defender a proof survives.

A zone gives each cell a level. The attacker's moves have level 1, and a cell of the defender's
patterns has the number of extra marks that might complete one in time. One extra mark does no harm
above level 1. So the proof against one reply, or against a pass, also answers all such replies,
and pays for that with a level everywhere.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import NO_MOVE
from inarow.game.rules import Rules, members_of
from inarow.game.symmetry import Symmetries
from inarow.game.tally import FREE, Tally, close_patterns, completing_moves
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.proofs.strategies import END, LIKEWISE, PASS, Strategies, with_branch

#: (cells,)
Zone: TypeAlias = NDArray[np.int8]
#: Until a position is proven, the level of each move that is yet to be dealt with.
OPEN = 0
_HIGHEST = 4
#: For fewer replies than this, proofs of their own cost less than a level.
_WORTH_A_LEVEL = 4


@no_alloc_kernel
def open_the_block(rules: Rules, tally: Tally, zone: Zone) -> int:
    """For a defender who is threatened and cannot win at once. Against two threats, NO_MOVE."""
    attacker, missing, zone[:] = 1 - tally.turn, tally.missing[tally.turn], _HIGHEST
    for pattern in range(rules.pattern_count):
        if missing[pattern] <= _HIGHEST:
            level = missing[pattern] - 1
            for cell in members_of(rules, pattern):
                zone[cell] = min(zone[cell], level)
    for pattern in close_patterns(tally, attacker):
        if tally.missing[attacker, pattern] == 1:
            for cell in members_of(rules, pattern):
                zone[cell] = 1
    block, second_block = completing_moves(rules, tally, attacker)
    if second_block != NO_MOVE:
        return NO_MOVE
    zone[block] = OPEN
    return block


@no_alloc_kernel
def open_free_cells(tally: Tally, zone: Zone) -> None:
    for cell in range(len(zone)):
        zone[cell] = tally.marks[cell] != FREE


@no_alloc_kernel
def close_mirror_images(symmetries: Symmetries, tally: Tally, zone: Zone) -> bool:
    """Of the moves that lead to the same position, leave the first. True if it is symmetric."""
    is_symmetric = False
    for moved in symmetries[1:]:
        for cell in range(len(zone)):
            if tally.marks[moved[cell]] != tally.marks[cell]:
                break
        else:
            is_symmetric = True
            for cell in range(len(zone)):
                zone[cell] |= moved[cell] < cell
    return is_symmetric


@no_alloc_kernel
def answer(
    strategies: Strategies, zone: Zone, step: int, reply: int, move: int, then: int, after: Zone
) -> int:
    """Add the proof against an open reply to `step`, and its zone, `after`, to `zone`.

    A pass must come first. Returns the longer step.
    """
    step = with_branch(strategies, reply, move, then, step)
    if reply == PASS:
        for cell in range(len(zone)):
            zone[cell] = max(np.int8(after[cell] - 1), zone[cell])
        return step
    zone[reply], harmless = 1, 0
    for cell in range(len(zone)):
        harmless += (zone[cell] == OPEN) & (after[cell] > 1)
    price = np.int8(harmless >= _WORTH_A_LEVEL)
    for cell in range(len(zone) if price else 0):
        if zone[cell] == OPEN and after[cell] > 1:
            zone[cell], step = 1, with_branch(strategies, cell, LIKEWISE, END, step)
    for cell in range(len(zone)):
        zone[cell] = min(zone[cell], max(np.int8(after[cell] - price), np.int8(1)))
    return step


@no_alloc_kernel
def copy_zone(zone: Zone, into: Zone) -> None:
    for cell in range(len(zone)):
        into[cell] = zone[cell]
