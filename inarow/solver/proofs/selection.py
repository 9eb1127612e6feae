"""Which move of a node to work on. Nothing here can make a proof wrong.

It is PUCT on the logarithm of the guide's doubt, so that it stays with a move that is nearly sure.
The attacker also prefers small proof numbers, and gives the other moves a share of the time.
"""

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import NO_MOVE
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.proofs.strategies import PASS
from inarow.solver.proofs.table import NO_PASS, PASS_NOW, WIDTH, Node
from inarow.solver.proofs.zones import OPEN, Zone

_ATTACKERS_EXPLORATION, _DEFENDERS_EXPLORATION = 1.5, 3.0
#: Less doubt than this means nothing.
_LEAST_DOUBT = 0.005
#: What a unit of cost, and of the logarithm of its visits, take from an attacker's move.
_THRIFT, _IMPATIENCE = 0.3, 0.25
#: The defender would rather finish a reply, as its proof is then a model for the others.
_PERSISTENCE = 0.25
#: For each thread that is on a reply. Threads that meet below would only queue for the lock.
_BUSY = 10
#: A new position's proof number is its replies times (1 + this * its doubt), to that power.
_DOUBT_SCALE, _COST_POWER = 10, 1.5
#: The options stand for the replies that wait for a place, which cost less: by this power.
_WAITING_REPLIES = 0.75
#: A visit to a reply that is proven counts so many times towards the attack's success.
_WEIGHT_OF_PROOF = 2
_ATTACKERS_TEMPERATURE = 1.2
#: Of the moves that take a place once the guide's favourites are settled.
_LATE_PRIOR = 1e-4
_LEAST_PRIOR = np.float32(1e-12)


@no_alloc_kernel
def take_advice(
    node: Node, zone: Zone, attacking: bool, priors: NDArray[np.float32], value: float
) -> None:
    """Give a new node its options. The `priors` are by cell, of any sum, and are overwritten.

    Numbers that make no sense, NaN among them, count as 0.
    """
    whole, count, value = 0.0, 0, value if -1 <= value <= 1 else 0.0
    power = np.float32(1 / _ATTACKERS_TEMPERATURE if attacking else 1)
    for cell in range(len(zone)):
        prior = priors[cell] if _LEAST_PRIOR < priors[cell] < 1 / _LEAST_PRIOR else _LEAST_PRIOR
        priors[cell] = prior**power if zone[cell] == OPEN else 0
        whole, count = whole + priors[cell], count + (zone[cell] == OPEN)
    first = int(node.passing != NO_PASS)
    _set_option(node, 0, PASS, 0.0)
    for place in range(first, min(first + count, WIDTH)):
        best = 0
        for cell in range(len(zone)):
            if priors[cell] > priors[best]:
                best = cell
        _set_option(node, place, best, priors[best] / whole)
        priors[best] = 0
    node.doubt = node.guessed_doubt = (1 - value if attacking else 1 + value) / 2
    replies = 1 if attacking else count
    node.cost = node.guessed_cost = _COST_POWER * np.log(replies * (1 + _DOUBT_SCALE * node.doubt))


@no_alloc_kernel
def refill(node: Node, zone: Zone) -> bool:
    """Replace the options that are settled with other open moves. True if any is left."""
    cell, is_any_left = 0, False
    for place in range(WIDTH):
        option = node.options[place]
        if option.move >= 0 and zone[option.move] != OPEN:
            option.move = NO_MOVE
        while option.move == NO_MOVE and cell < len(zone):
            if zone[cell] == OPEN and not _is_option(node, cell):
                _set_option(node, place, cell, _LATE_PRIOR)
            cell += 1
        is_any_left |= option.move != NO_MOVE
    return is_any_left


@no_alloc_kernel
def choose(node: Node, attacking: bool) -> int:
    """The place of the option to follow. The defender passes only once a true reply is proven."""
    if node.passing == PASS_NOW or np.isnan(node.doubt):
        return 0
    visits, priors = 0, 0.0
    for place in range(WIDTH):
        if node.options[place].move >= 0:
            visits, priors = visits + node.options[place].visits, priors + node.options[place].prior
    exploration = _ATTACKERS_EXPLORATION if attacking else _DEFENDERS_EXPLORATION
    best, highest = 0, -np.inf
    for place in range(WIDTH):
        option = node.options[place]
        if option.move < 0:
            continue
        prior, paths = option.prior / priors, option.visits + option.pending
        doubt, cost = option.doubt, option.cost
        if np.isnan(doubt):
            doubt, cost = node.doubt, node.guessed_cost - np.log(prior + 1e-30)
        merit = exploration * np.sqrt(1 + visits) * prior / (1 + paths)
        if attacking:
            merit -= np.log(doubt + _LEAST_DOUBT) + _THRIFT * cost + _IMPATIENCE * np.log(1 + paths)
        else:
            merit += np.log(doubt + _LEAST_DOUBT) + _PERSISTENCE * np.log(1 + paths)
            merit -= _BUSY * option.pending
        if merit > highest:
            best, highest = place, merit
    return best


@no_alloc_kernel
def revalue(node: Node, zone: Zone, attacking: bool) -> None:
    """Doubt is a mean over the visits. Proof numbers are the attacker's least, or else a sum."""
    doubts, weight = (0.0, 0.0) if np.isnan(node.guessed_doubt) else (node.guessed_doubt + 0.0, 1.0)
    weight += _WEIGHT_OF_PROOF * node.proven_visits
    least, whole, priors, best_untried = np.inf, 1.0, 1e-30, 0.0
    for place in range(WIDTH):
        option = node.options[place]
        if option.move == NO_MOVE:
            continue
        priors += option.prior
        if np.isnan(option.doubt):
            best_untried = max(best_untried, option.prior)
            whole += np.exp(node.guessed_cost) * option.prior
        else:
            share = max(option.visits, 1)
            doubts, weight = doubts + share * option.doubt, weight + share
            least, whole = min(least, option.cost), whole + np.exp(option.cost)
    if not weight:
        return
    node.doubt = doubts / weight
    if attacking:
        node.cost = min(least, node.guessed_cost - np.log(best_untried / priors + 1e-30))
    else:
        replies = 0
        for level in zone:
            replies += level == OPEN
        node.cost = np.log(whole) + _WAITING_REPLIES * np.log(max(replies / WIDTH, 1))


@no_alloc_kernel
def _set_option(node: Node, place: int, move: int, prior: float) -> None:
    option = node.options[place]
    option.move, option.prior, option.visits, option.pending = move, prior, 0, 0
    option.doubt = np.nan


@no_alloc_kernel
def _is_option(node: Node, cell: int) -> bool:
    found = False
    for place in range(WIDTH):
        found |= node.options[place].move == cell
    return found
