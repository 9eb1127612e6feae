"""A player's exact chances, against random moves or a best response, by backward induction."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import BasePlayer, checked_by_cell
from inarow.errors import InputError
from inarow.evaluation.audit.failures import Watch
from inarow.evaluation.audit.ledger import OutOfCallsError
from inarow.game import batch
from inarow.game.arrays import (
    FORFEIT,
    LOSS,
    ONGOING,
    RESULT_NAMES,
    SEATS,
    WIN,
    Bitboards,
    Masks,
    Positions,
    Probabilities,
    ResultName,
    Seat,
)
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.encoding import bitboards_of
from inarow.game.index import PositionIndex
from inarow.game.playout import moves_or_forfeits
from inarow.game.tree.walk import expand

Chances: TypeAlias = dict[ResultName, float]

_RESULTS = np.array([*RESULT_NAMES])
_BATCH = 2048
#: Probabilities may miss a sum of 1 by this much, as those in half precision do.
_ROUNDING = 1e-2
#: Of lines that are equally likely, this makes the shortest cost least.
_COST_OF_A_MOVE = 1e-9


class _Ply(NamedTuple):
    """The moves from one ply's positions, those of each position together."""

    counts: NDArray[np.int8]  #: for each position
    moves: NDArray[np.int8]
    #: Where each leads: one of `_RESULTS` or, counting on from those, a position of the next ply.
    targets: NDArray[np.int32]
    chances: Probabilities  #: empty at the opponent's turn

    @property
    def firsts(self) -> NDArray[np.int64]:
        return self.counts.cumsum(dtype=np.int64) - self.counts

    def least(self, costs: NDArray[np.float64]) -> NDArray[np.int64]:
        """For each position, its first move of the least cost."""
        firsts = self.firsts
        ties = np.flatnonzero(costs == np.minimum.reduceat(costs, firsts).repeat(self.counts))
        return ties[ties.searchsorted(firsts)]


class PolicyTree:
    """Every position that a player can come to, with the chance of each move that it may make."""

    def __init__(self, plies: list[_Ply]) -> None:
        self._plies = plies
        self.positions = sum(len(ply.counts) for ply in plies if len(ply.chances))  #: its own
        ends = np.concatenate([ply.targets[ply.targets < len(_RESULTS)] for ply in plies])
        self.worst = int(_RESULTS[ends].min())

    def against_random(self) -> Chances:
        return self._odds(
            lambda ply, after: np.add.reduceat(after, ply.firsts) / ply.counts[:, None]
        )

    def against_best_response(self, value: int) -> Chances:
        # Counted from the value, a rare failure is not lost in the rounding of a number near 1.
        return self._odds(lambda ply, after: after[ply.least(after @ (_RESULTS - value))])

    def likeliest_line(self, goal: int) -> tuple[list[int], float]:
        """Of the games that end short of `goal`, and the chance that the player goes along."""
        ends, costs, choices = np.where(goal > _RESULTS, 0, np.inf), np.empty(0), []
        for ply in reversed(self._plies):
            after = np.concatenate([ends, costs])[ply.targets] + _COST_OF_A_MOVE
            after -= np.log(ply.chances) if len(ply.chances) else 0
            choices.append(ply.least(after))
            costs = after[choices[-1]]
        line, chance, position = [], 1.0, 0
        for ply, chosen in zip(self._plies, reversed(choices), strict=True):
            line.append(int(ply.moves[move := chosen[position]]))
            chance *= float(ply.chances[move]) if len(ply.chances) else 1
            if (position := ply.targets[move] - len(_RESULTS)) < 0:
                break
        return line, chance

    def _odds(self, reply: Callable[[_Ply, Any], Any]) -> Chances:
        ends, odds = np.eye(len(_RESULTS)), np.empty((0, len(_RESULTS)))
        for ply in reversed(self._plies):
            after = np.concatenate([ends, odds]).take(ply.targets, axis=0)
            if len(ply.chances):
                odds = np.add.reduceat(after * ply.chances[:, None], ply.firsts)
            else:
                odds = reply(ply, after)
        # The sum is 1 but for rounding, which would spoil a certain result.
        return dict(zip(RESULT_NAMES.values(), (odds[0] / odds[0].sum()).tolist(), strict=True))


def policy_tree(
    start: Board, player: BasePlayer, seat: Seat, budget: int, watch: Watch | None = None
) -> PolicyTree | None:
    """None if the player's chances are not known, or it has more than `budget` positions."""
    if not (player.deterministic or player.gives_probabilities):
        return None
    positions, plies = start.positions, list[_Ply]()
    while len(positions):
        own = SEATS[(start.ply + len(plies)) % 2] == seat
        budget, reached, parts = budget - own * len(positions), PositionIndex(), []
        # Scoring is the costly part, so it stops as soon as the next ply to score is too large.
        to_score = PositionIndex() if own else reached
        may_overflow = len(positions) * start.game.cells > budget
        for first in range(0, len(positions), _BATCH):
            some, known = positions[first : first + _BATCH], len(reached)
            try:
                parts.append(_moves_from(start.game, some, player if own else None, reached, watch))
            except OutOfCallsError:
                return None
            if own and may_overflow:
                replies, results, _ = expand(start.game, reached.positions[known:])
                to_score.add(replies[results == ONGOING])
            if len(to_score) > budget or len(reached) > 4 * (budget + _BATCH):
                return None
        plies.append(_Ply(*map(np.concatenate, zip(*parts, strict=True))))
        positions = reached.positions
    return PolicyTree(plies)


def _moves_from(
    game: Game,
    positions: Positions,
    player: BasePlayer | None,
    reached: PositionIndex,
    watch: Watch | None,
) -> _Ply:
    """The player's moves or, with no player, all. The positions after them join `reached`."""
    followed, chances, forfeits = _choices(game, player, positions) if player else _ALL_MOVES
    if watch and followed is not None:
        watch(positions, followed)
    children, results, edges = expand(game, positions, followed)
    results[forfeits] = LOSS
    targets, going_on = WIN - (results if player else -results).astype(np.int32), results == ONGOING
    targets[going_on] = len(_RESULTS) + reached.add(children[going_on])
    parents, moves = np.divmod(edges, game.cells)
    return _Ply(np.bincount(parents).astype(np.int8), moves.astype(np.int8), targets, chances)


_ALL_MOVES = None, np.empty(0), np.empty(0, np.int64)


def _choices(
    game: Game, player: BasePlayer, positions: Positions
) -> tuple[Bitboards, Probabilities, NDArray[np.int64]]:
    """The moves that it may make, their chances, and which of them only stand in for a forfeit."""
    if player.deterministic:
        moves = moves_or_forfeits(game, player.act, positions)
        legal = batch.legal_bitboards(game.compiled, positions)
        played = np.where(moves == FORFEIT, legal & -legal, 1 << moves)
        return played, np.ones(len(moves)), np.flatnonzero(moves == FORFEIT)
    observations, masks = batch.observe(game, positions)
    given = checked_probabilities(game, positions, masks, player.probabilities(observations, masks))
    return (
        bitboards_of((given > 0).view(np.int8)),
        (given / given.sum(axis=1, dtype=np.float64)[:, None])[given > 0],
        _ALL_MOVES[2],
    )


def checked_probabilities(
    game: Game, positions: Positions, masks: Masks, answer: Any
) -> Probabilities:
    given = checked_by_cell("probabilities", answer, masks)
    sums = given.sum(axis=1, dtype=np.float64)
    sound = (abs(sums - 1) < _ROUNDING) & np.where(masks, given >= 0, given == 0).all(axis=1)
    for index in np.flatnonzero(~sound)[:1]:
        raise InputError(
            "A player's probabilities must be 0 where its mask is, and sum to 1. In "
            f"{Board.at(game, positions[index])} they are {given[index].round(3).tolist()}."
        )
    return given
