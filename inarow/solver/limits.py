"""What ends a search early: its depth, its budget of nodes, a stop from outside, or Ctrl-C."""

from typing import Any, TypeAlias

from inarow.kernels.intrinsics import check_signals
from inarow.kernels.jit import no_alloc_kernel

#: A search's record, with the fields `nodes`, `node_limit`, `stopped` and `stoppable`.
Limited: TypeAlias = Any

UNLIMITED_NODES = 10**18
TO_THE_END = 200  # as a depth
#: A search of up to this depth ignores a stop, so that a stopped player has a sensible move.
INSTANT_DEPTH = 3
_NODES_BETWEEN_SIGNAL_CHECKS = 1 << 15


@no_alloc_kernel
def count_node(state: Limited) -> None:
    state.nodes += 1
    if state.nodes % _NODES_BETWEEN_SIGNAL_CHECKS == 0:
        check_signals()


@no_alloc_kernel
def gave_up(state: Limited) -> bool:
    """Whether the search must unwind. Scores returned from now on mean nothing."""
    return state.stopped & state.stoppable | (state.nodes > state.node_limit)
