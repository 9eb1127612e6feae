"""A strategy that lists every reply, from anything that chooses moves. For a board of one word."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.certificates.writing import Claim
from inarow.errors import InputError
from inarow.game import batch
from inarow.game.arrays import NO_MOVE, ONGOING, WIN, Actions, Positions, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.index import MISSING, PositionIndex
from inarow.game.tree.children import may_fail
from inarow.game.tree.walk import expand
from inarow.kernels.jit import no_alloc_kernel, wide
from inarow.solver.proofs.strategies import END, PASS, Strategies, make_strategies, with_branch

#: In which the seat is to move.
MAX_POSITIONS = 30_000_000


class _Ply(NamedTuple):
    """The branches of the steps of one ply."""

    steps: int
    parents: NDArray[np.int32]
    replies: NDArray[np.int16]
    moves: NDArray[np.int16]
    children: NDArray[np.int32]  #: among the steps of the next; MISSING if nothing need follow


def list_replies(
    start: Board,
    seat: Seat,
    goal: int,
    choose: Callable[[Positions], Actions],
    status: Callable[[str], None],
) -> Claim:
    """How `seat` gets its `goal` from `start`, with the moves that it is to `choose`."""
    game, defending, plies, asked = start.game, start.positions, list[_Ply](), 0
    while len(defending):
        if start.seat == seat and not plies:
            attacking, parents, replies = defending, np.zeros(1), np.full(1, PASS)
        else:
            attacking, results, edges = expand(game, defending)
            _check(game, attacking, results, False, goal)
            attacking, edges = attacking[results == ONGOING], edges[results == ONGOING]
            parents, replies = np.divmod(edges, game.cells)
        distinct, following = PositionIndex(), PositionIndex()
        numbers, after = distinct.add(attacking), distinct.positions.copy()
        if (asked := asked + len(after)) > MAX_POSITIONS:
            raise InputError(f"A certificate takes at most {MAX_POSITIONS:,} positions.")
        status(f"making the certificate for {seat}: {asked:,} positions")
        moves = choose(after)
        results, children = batch.play(game, after, moves), np.full(len(after), MISSING)
        going_on = _check(game, after, results, True, goal)
        children[going_on] = following.add(after[going_on])
        listed = (results[numbers] != WIN) | (replies == PASS)
        numbers = numbers[listed]
        plies.append(
            _Ply(
                steps=len(defending),
                parents=parents[listed].astype(np.int32),
                replies=replies[listed].astype(np.int16),
                moves=moves[numbers].astype(np.int16),
                children=children[numbers].astype(np.int32),
            )
        )
        defending = following.positions

    strategies, steps = make_strategies(sum(len(ply.moves) for ply in plies)), np.empty(0, np.int64)
    for ply in reversed(plies):
        steps, later = np.full(ply.steps, END), steps
        _link(strategies, ply, later, steps)
    if start.seat != seat:
        return Claim(seat, goal, NO_MOVE, int(steps[0]), strategies.branches)
    first = strategies.branches[steps[0]]
    return Claim(seat, goal, int(first["move"]), int(first["then"]), strategies.branches)


def _check(
    game: Game, positions: Positions, results: NDArray[np.int8], seat_moved: bool, goal: int
) -> NDArray[np.bool_]:
    """Which positions need more moves. A player that was proven may have changed its mind."""
    in_doubt = may_fail(game.compiled, positions, results, seat_moved, goal)
    if (in_doubt & (results != ONGOING)).any():
        raise InputError("There is no certificate: asked again, the player made a move that fails.")
    return in_doubt


@no_alloc_kernel
def _link(
    strategies: Strategies, ply: _Ply, later: NDArray[np.int64], steps: NDArray[np.int64]
) -> None:
    for index, parent in enumerate(ply.parents):
        then = END if ply.children[index] == MISSING else later[ply.children[index]]
        reply, move = wide(ply.replies[index]), wide(ply.moves[index])
        steps[parent] = with_branch(strategies, reply, move, then, steps[parent])
