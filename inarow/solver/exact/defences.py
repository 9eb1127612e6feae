"""Proofs, without search, that one side (the attacker) can never complete a pattern."""

from inarow.kernels.bits import count_cells, lowest_cell, without_lowest
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.patterns import FULL_WEIGHT, weight_of
from inarow.solver.exact.state import SearchState, Side

_TOO_HEAVY_TO_PAIR = 2 * FULL_WEIGHT  # above this, trying costs more than it finds


@no_alloc_kernel
def cannot_complete(state: SearchState, attacker: Side, plies: int, on_turn: bool) -> bool:
    """Whether the attacker can be kept from completing a pattern within `plies`."""
    if not state.potential:
        return False
    moves_left = (plies + on_turn) // 2
    count, potential = 0, 0
    for index in range(attacker.count):
        missing = attacker.missing_cells[index]
        in_reach = count_cells(missing) <= moves_left
        state.uncovered[count] = missing
        count += in_reach
        potential += weight_of(missing) if in_reach else 0
    # Erdős and Selfridge: a defender who always takes the heaviest cell never lets the potential
    # grow, and a complete pattern alone would weigh more.
    if potential < FULL_WEIGHT >> on_turn:
        return True
    return state.pairing and on_turn and potential < _TOO_HEAVY_TO_PAIR and _can_pair(state, count)


@no_alloc_kernel
def _can_pair(state: SearchState, count: int) -> bool:
    """Look for disjoint pairs of cells such that every uncovered pattern is missing a whole pair.

    The defender then answers each move with its partner. This is greedy, so it may miss a pairing.
    """
    missing_cells = state.uncovered
    while count > 0:
        tightest = missing_cells[0]
        for index in range(count):
            if count_cells(missing_cells[index]) < count_cells(tightest):
                tightest = missing_cells[index]
        if count_cells(tightest) < 2:
            return False
        pair, kept = _best_pair(state, count, tightest), 0
        for index in range(count):
            missing = missing_cells[index]
            missing_cells[kept] = missing & ~pair
            kept += missing & pair != pair
        count = kept
    return True


@no_alloc_kernel
def _best_pair(state: SearchState, count: int, cells: int) -> int:
    """The two of `cells` that cover the most patterns and take the least from the others."""
    best, best_merit = 0, -(1 << 62)
    while cells != 0:
        first, cells = 1 << lowest_cell(cells), without_lowest(cells)
        rest = cells
        while rest != 0:
            pair, rest = first | 1 << lowest_cell(rest), without_lowest(rest)
            merit = 0
            for index in range(count):
                missing = state.uncovered[index]
                shared = missing & pair
                merit += 0 if shared == 0 else weight_of(missing) * (2 if shared == pair else -1)
            if merit > best_merit:
                best, best_merit = pair, merit
    return best
