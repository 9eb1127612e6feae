"""What the search's numbers mean. A score is always for the side to move:

    WON - n                 it wins, and the game ends n plies from here
    -GUESS_LIMIT..LIMIT     0 is a tie; at a depth limit, all of these are the heuristic's guesses
    n - WON                 it loses, n plies from here

Distances count from the position itself, so a score kept in the table is right at any ply.
"""

from inarow.kernels.jit import no_alloc_kernel

WON = 1 << 20
GUESS_LIMIT = WON - 1000
#: A win that is proven but not timed; no game lasts this long.
WON_SOMETIME = WON - 100
#: No answer: the search was stopped or ran out of nodes.
UNFINISHED = 2 * WON


@no_alloc_kernel
def for_parent(score: int) -> int:
    """A score as the side that has just moved saw it, one ply earlier."""
    return -score + (score > GUESS_LIMIT) - (score < -GUESS_LIMIT)


@no_alloc_kernel
def for_child(score: int) -> int:
    """The inverse of `for_parent`."""
    return -score - (score > GUESS_LIMIT) + (score < -GUESS_LIMIT)
