"""What one thread of the search keeps: its switches, its node count and its scratch space."""

from enum import IntFlag, auto
from typing import Any, TypeAlias

import numpy as np

from inarow.game.definition import Game
from inarow.game.rules import MAX_PATTERNS
from inarow.kernels.bits import MAX_CELLS
from inarow.kernels.jit import no_alloc_kernel
from inarow.kernels.signals import check_signals

_NODES_BETWEEN_SIGNAL_CHECKS = 1 << 15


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


ALL_TECHNIQUES = ~Technique(0)
# These assume that a mark never harms its owner, and that any free cell can be taken.
_NEED_PLAIN_RULES = Technique.forks | Technique.dead_cells | Technique.potential | Technique.pairing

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
        ("symmetries", np.int64, (8, MAX_CELLS)),
        ("missing_cells", np.int64, (2, MAX_PATTERNS + 1)),  # by side, then live pattern
        ("uncovered", np.int64, (MAX_PATTERNS + 1,)),  # the patterns that a defence must yet meet
        ("dominators", np.int64, (MAX_CELLS,)),
        ("priorities", np.int64, (MAX_CELLS + 1, MAX_CELLS)),  # by depth (0: the root), then cell
    ],
    align=True,
)


def make_state(game: Game, techniques: Technique) -> SearchState:
    """A state with those of `techniques` that are sound in `game` switched on."""
    if game.misere or game.gravity:
        techniques &= ~_NEED_PLAIN_RULES
    if game.misere:
        techniques &= ~Technique.blocks
    state = np.zeros(1, STATE_LAYOUT)[0]
    for name, technique in Technique.__members__.items():
        state[name] = technique in techniques
    state["symmetry_count"] = count = len(game.symmetries)
    state["symmetries"][:count, : game.cells] = game.symmetries
    return state


@no_alloc_kernel
def count_node(state: SearchState) -> None:
    state.nodes += 1
    if state.nodes % _NODES_BETWEEN_SIGNAL_CHECKS == 0:
        check_signals()


@no_alloc_kernel
def gave_up(state: SearchState) -> bool:
    """Whether the search must unwind. Scores returned from now on mean nothing."""
    return state.stopped & state.stoppable | (state.nodes > state.node_limit)
