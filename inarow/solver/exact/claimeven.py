"""Proofs, without search, that under gravity the side that has just moved cannot lose.

The rules are Victor Allis's, from "A Knowledge-based Approach of Connect-Four" (1988). The defender
answers each move in the same column, and so *claims* every other free cell up to the top:

    d d d .     column 1, claimeven: of each two free cells the attacker (a) gets the lower, and
    a a a D       the defender (d) the upper
    d ? ? a     columns 2 and 3, baseinverse: odd columns pair up, and each side gets one base (?)
    a # # #     column 4, odd threat: one odd column may be left if the defender wins in it (D)

A pattern of the attacker's fails if it needs a claimed cell or both bases of a pair, or if a whole
pattern of claimed cells lies below it (aftereven).
"""

from inarow.game.rules import Rules, legal_moves
from inarow.kernels.bits import count_cells, lowest_cell, without_lowest
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.gravity import all_above, all_below
from inarow.solver.exact.state import SearchState, Side
from inarow.solver.scores import WON


@no_alloc_kernel
def claimeven_cutoff(
    rules: Rules, state: SearchState, mine: Side, theirs: Side, occupied: int, moves: int, beta: int
) -> int:
    """A lower bound on the mover's score that reaches `beta` if a move proves one, else -WON."""
    while moves != 0:
        cell, moves = lowest_cell(moves), without_lowest(moves)
        bound = _bound_after(rules, state, mine, theirs, occupied, cell)
        if bound >= beta:
            return bound
    return -WON


@no_alloc_kernel
def _bound_after(
    rules: Rules, state: SearchState, defender: Side, attacker: Side, occupied: int, cell: int
) -> int:
    move, threats = 1 << cell, state.threats_after[cell]
    free = rules.board & ~(occupied | move)
    bases = legal_moves(rules, occupied | move) & state.upper_rows  # of the odd columns
    claimed = free & state.upper_rows & ~bases
    if count_cells(bases) % 2 == 1:
        odd_threats = threats & ~state.upper_rows & all_above(rules, bases)
        if odd_threats == 0:
            return -WON
        threat = 1 << lowest_cell(odd_threats)
        column = (threat | all_above(rules, threat) | all_below(rules, threat)) & free
        bases, claimed = bases & ~column, claimed & ~column | column & ~state.upper_rows

    wins = 0  # the defender's patterns of claimed cells
    for index in range(defender.count):
        missing = state.claimed_patterns[wins] = defender.missing_cells[index] & ~move
        wins += missing & ~claimed == 0
    for index in range(attacker.count):
        missing = attacker.missing_cells[index]
        if missing & (claimed | move) != 0 or _comes_too_late(rules, state, wins, missing):
            continue
        if count_cells(missing & bases) != 2:
            return -WON
        bases = bases & ~missing or bases  # these two are now a pair; the last two always are
    if wins == 0:
        return 0
    return WON - 1 - count_cells(free) + _never_played(rules, state, wins, threats & claimed)


@no_alloc_kernel
def _comes_too_late(rules: Rules, state: SearchState, wins: int, missing: int) -> bool:
    """Whether the defender completes a pattern before all of `missing` can be played."""
    if wins == 0:
        return False
    below, too_late = all_below(rules, missing), False
    for index in range(wins):
        too_late |= state.claimed_patterns[index] & ~below == 0
    return too_late


@no_alloc_kernel
def _never_played(rules: Rules, state: SearchState, wins: int, threats: int) -> int:
    """How many cells are still free, at least, when the defender wins.

    They are those above its `threats`, and above whichever cell of a pattern comes last.
    """
    most = 0
    for index in range(wins):
        missing, least = state.claimed_patterns[index], rules.cells
        while missing != 0:
            last, missing = 1 << lowest_cell(missing), without_lowest(missing)
            least = min(least, count_cells(all_above(rules, threats | last)))
        most = max(most, least)
    return most
