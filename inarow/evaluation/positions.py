"""Positions of a game, all of them or a sample, and their moves' values within a node budget."""

import numpy as np
from numpy.typing import NDArray

from inarow.errors import check_range
from inarow.evaluation.wording import Status, silent
from inarow.game import batch
from inarow.game.arrays import Positions
from inarow.game.batch import plies_of
from inarow.game.definition import Game
from inarow.game.tree.walk import Walk, shuffled
from inarow.solver.limits import UNLIMITED_NODES
from inarow.solver.solver import UNKNOWN, Solver

MAX_POSITIONS = 10_000_000

_BATCH = 20_000
# A sample shares the solver's budget for one position among this many, as most need far less.
_POSITIONS_PER_BUDGET, _LEAST_POSITIONS = 3000, 150
# The first pass gets at most this many nodes a move, and this share of the whole budget.
_QUICK_NODES, _QUICK_SHARE = 2000, 0.5


def all_positions(game: Game, limit: int) -> Positions | None:
    """Every unfinished position, ply by ply, or None if there are more than `limit`."""
    walk, plies = Walk(game), []
    while walk:
        plies.append(walk.open.positions)
        if not walk.advance(limit=limit - sum(map(len, plies))):
            return None
    return np.concatenate(plies)


def sampled_positions(game: Game, width: int, rng: np.random.Generator) -> Positions:
    """Up to `width` unfinished positions of each ply, drawn from all that follow the ply before."""
    walk, plies = Walk(game), []
    while walk:
        walk.narrow(width, shuffled(rng))
        plies.append(walk.open.positions)
        walk.advance()
    return np.concatenate(plies)


def sample_nodes(size: int, max_nodes: int) -> int:
    """The most nodes that solving a sample of `size` positions takes."""
    return max_nodes * max(_LEAST_POSITIONS, size) // _POSITIONS_PER_BUDGET


def solve_moves(
    game: Game, positions: Positions, move_nodes: int, nodes: int, status: Status = silent
) -> NDArray[np.int8]:
    """`Solver.move_values`, with at most `move_nodes` nodes for a move and `nodes` in all.

    A quick pass solves most moves. Then the plies share what is left, the late and cheap ones
    first, and a position is given up at its first move that stays UNKNOWN.
    """
    check_range("The node budget", move_nodes, 1, UNLIMITED_NODES)
    share = int(nodes * _QUICK_SHARE) // max(1, len(positions) * game.cells)
    solver = Solver(game, max_nodes=max(1, min(move_nodes, _QUICK_NODES, share)))
    values = solve_moves_quickly(solver, positions, status)

    hard = np.flatnonzero((values == UNKNOWN).any(axis=1))
    waiting = np.ones(len(hard), np.bool_)
    plies, left = plies_of(positions[hard]), len(hard)
    while left and solver.nodes < nodes:  # again, with what the early plies did not need
        for earlier, ply in reversed(list(enumerate(np.unique(plies[waiting])))):
            limit = solver.nodes + (nodes - solver.nodes) // (earlier + 1)
            for number in np.flatnonzero(waiting & (plies == ply)):
                status(f"solving {len(positions):,} positions: {left:,} hard ones to go")
                index = hard[number]
                if not _solve_rest(solver, positions[index], values[index], move_nodes, limit):
                    break
                waiting[number], left = False, left - 1
    return values


def solve_moves_quickly(solver: Solver, positions: Positions, status: Status) -> NDArray[np.int8]:
    """`Solver.move_values`, with one try at each move."""
    values = np.empty((len(positions), solver.game.cells), np.int8)
    for start in range(0, len(positions), _BATCH):
        status(f"solving {len(positions):,} positions: {start:,} tried")
        values[start : start + _BATCH] = solver.move_values(positions[start : start + _BATCH])
    return values


def _solve_rest(
    solver: Solver, position: Positions, values: NDArray[np.int8], move_nodes: int, limit: int
) -> bool:
    """Fill in one position's UNKNOWN `values`. False if the solver reached `limit` first."""
    for move in np.flatnonzero(values == UNKNOWN):
        if solver.nodes >= limit:
            return False
        solver.max_nodes, child = min(move_nodes, limit - solver.nodes), position[None].copy()
        batch.play(solver.game, child, [move])
        if (reply := solver.values(child)[0]) == UNKNOWN:
            return solver.max_nodes == move_nodes
        values[move] = -reply
    return True
