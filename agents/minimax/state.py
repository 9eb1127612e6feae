"""What one thread of the search keeps: its switches, its node count and its scratch space."""

from enum import IntFlag, auto
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from inarow.envs.bits import MAX_CELLS
from inarow.envs.game import Game
from inarow.envs.rules import MAX_PATTERNS
from inarow.jit import lean_kernel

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
State: TypeAlias = Any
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
        ("needs", np.int64, (2, MAX_PATTERNS + 1)),  # by side: what each live pattern lacks
        ("uncovered", np.int64, (MAX_PATTERNS + 1,)),  # the needs that a defence must yet meet
        ("companions", np.int64, (MAX_CELLS,)),
        ("priorities", np.int64, (MAX_CELLS + 1, MAX_CELLS)),  # by depth (0: the root), then cell
    ],
    align=True,
)


def make_state(game: Game, techniques: Technique) -> State:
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


@lean_kernel
def count_node(state: State) -> None:
    state.nodes += 1
    if state.nodes % _NODES_BETWEEN_SIGNAL_CHECKS == 0:
        _check_signals()


@lean_kernel
def gave_up(state: State) -> bool:
    """Whether the search must unwind. Scores returned from now on mean nothing."""
    return state.stopped & state.stoppable | (state.nodes > state.node_limit)


@intrinsic
def _check_signals(_typing: Any) -> Any:
    """Run Python's signal handlers, so that Ctrl-C raises KeyboardInterrupt out of the kernel."""

    def emit(context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        python = context.get_python_api(builder)
        check = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(ir.IntType(32), []), "PyErr_CheckSignals"
        )
        lock = python.gil_ensure()
        status = builder.call(check, [])
        python.gil_release(lock)
        with builder.if_then(cgutils.is_not_null(builder, status), likely=False):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(), emit
