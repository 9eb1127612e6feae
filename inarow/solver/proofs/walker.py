"""One thread's position in a proof, in which the defender may pass, and its room to work in."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import MAX_CELLS, NO_MOVE, ONGOING
from inarow.game.index import position_hash
from inarow.game.rules import Rules, RuleSet
from inarow.game.symmetry import Symmetries
from inarow.game.tally import Tally, make_tally, play, take_back
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.proofs.strategies import PASS, Strategies
from inarow.solver.proofs.table import Table
from inarow.solver.threats.forcing import MAX_PLIES, Forcing, forced_win, make_forcing
from inarow.solver.threats.threes import Threes, make_threes

#: The attacker's moves in one line of a strategy that is reused.
MAX_DEPTH = 128
#: For each search of forcing moves.
FORCING_NODES = 100

#: One record of `PATH_LAYOUT`: a way from the root to a leaf.
Path: TypeAlias = Any
PATH_LAYOUT = np.dtype(
    [
        ("attacker", np.int64),
        ("attack_key", np.int64),  # a hash of its moves alone
        ("reused", np.int64),  # the positions that strategies were tried on
        ("reuse_limit", np.int64),
        ("depth", np.int64),
        ("nodes", np.int32, (2 * MAX_CELLS + 1,)),
        ("places", np.int16, (2 * MAX_CELLS,)),  # of its moves, among their nodes' options
        ("moves", np.int16, (2 * MAX_CELLS,)),
    ],
    align=True,
)


class Walker(NamedTuple):
    rules: Rules
    symmetries: Symmetries
    tally: Tally
    forcing: Forcing  #: it counts all of this thread's nodes
    threes: Threes
    path: Path
    zones: NDArray[np.int8]  #: by depth in a strategy that is reused
    agendas: NDArray[np.int32]  #: the same: replies, each with the branch to try against it
    table: Table
    strategies: Strategies


def make_walker(rules: RuleSet, table: Table, strategies: Strategies) -> Walker:
    return Walker(
        rules=rules.compiled,
        symmetries=rules.symmetries,
        tally=make_tally(),
        forcing=make_forcing(),
        threes=make_threes(),
        path=np.zeros(1, PATH_LAYOUT)[0],
        zones=np.empty((MAX_DEPTH + 1, rules.cells), np.int8),
        agendas=np.empty((MAX_DEPTH + 1, 2 * (rules.cells + 1), 2), np.int32),
        table=table,
        strategies=strategies,
    )


@no_alloc_kernel
def make(rules: Rules, tally: Tally, path: Path, move: int) -> int:
    """As `play`, for a pass too."""
    if move == PASS:
        tally.turn = 1 - tally.turn
        return ONGOING
    if tally.turn == path.attacker:
        path.attack_key ^= position_hash(0, move)
    return play(rules, tally, move)


@no_alloc_kernel
def unmake(rules: Rules, tally: Tally, path: Path, move: int) -> None:
    if move == PASS:
        tally.turn = 1 - tally.turn
    else:
        take_back(rules, tally, move)
    if tally.turn == path.attacker:
        path.attack_key ^= position_hash(0, move)


@no_alloc_kernel
def key_of(tally: Tally, path: Path) -> int:
    """After a pass, the marks do not tell who is to move."""
    return tally.key ^ position_hash(3 + tally.turn, path.attacker)


@no_alloc_kernel
def forcing_move(rules: Rules, tally: Tally, forcing: Forcing) -> int:
    """The first of a win by forcing moves for the side to move, or NO_MOVE."""
    forcing.node_limit = forcing.nodes + FORCING_NODES
    return forcing.move if forced_win(rules, tally, forcing, MAX_PLIES) else NO_MOVE
