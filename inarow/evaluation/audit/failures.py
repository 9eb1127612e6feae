"""Follows a deterministic player through every reply, to the games that end short of its goal."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inarow import threads
from inarow.agents.players.protocol import BasePlayer, Player, as_player, checked_by_cell
from inarow.evaluation.audit.ledger import OutOfCallsError
from inarow.game import batch
from inarow.game.arrays import (
    FORFEIT,
    LOSS,
    ONGOING,
    SEATS,
    WIN,
    Actions,
    Bitboards,
    Lines,
    Masks,
    Positions,
    Results,
    Scores,
    Seat,
)
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.encoding import bitboards_of
from inarow.game.moves import best_moves
from inarow.game.playout import moves_or_forfeits
from inarow.game.tree.children import Edges, may_fail
from inarow.game.tree.equivalence import Equivalence
from inarow.game.tree.walk import MAX_PLY_SIZE, Walk, shuffled
from inarow.inputs.defaults import BUDGET, TOLERANCE
from inarow.kernels.bits import cell_counts, single_cells
from inarow.kernels.jit import kernel

#: Called for each batch with the ply and the number of positions scored so far.
WalkProgress = Callable[[int, int], None]
#: Called for each batch with the player's positions and the moves that are followed from them.
Watch = Callable[[Positions, Bitboards], None]


class FailureWalk(Walk):
    """Keeps only the positions from which `player`, in `seat`, may get less than `goal`.

    It follows the player's move, and every move scored within `tolerance` of its best.
    """

    def __init__(
        self,
        game: Game,
        player: Player,
        seat: Seat,
        goal: int,
        tolerance: float,
        equivalence: Equivalence | None = None,
        progress: WalkProgress | None = None,
        *,
        start: Board | None = None,
        watch: Watch | None = None,
    ) -> None:
        self._start = start or Board(game)
        super().__init__(game, self._start.positions, equivalence=equivalence)
        self._player, self._seat, self._goal = as_player(player), seat, goal
        self._tolerance, self._progress, self._watch = float(tolerance), progress, watch
        self.scored = self._scored_before = 0
        #: From the positions in which it has just forfeited. Their moves only hold the place.
        self.forfeits: Edges = self.ended.edges

    @property
    def players_turn(self) -> bool:
        return SEATS[(self._start.ply + self.ply) % 2] == self._seat

    def step(self, limit: int = MAX_PLY_SIZE) -> bool:
        """Advance a ply, as `advance` does. The games in `ended` are then failures."""
        self.forfeits, self._scored_before = self.forfeits[:0], self.scored
        if not self.players_turn:
            return self.advance(None, self._wanted, limit)
        # Other threads ask the player ahead, while this one plays the moves that are there.
        in_any_order = self._player.is_thread_safe and self._player.deterministic
        with closing(threads.spread_lazily(self._ask, self.batches, in_any_order)) as answers:
            return self.advance(lambda some: self._noted(some, next(answers)), self._wanted, limit)

    def _wanted(self, children: Positions, results: Results) -> NDArray[np.bool_]:
        if self._progress:
            self._progress(self.ply, self.scored)
        # `may_fail` reads one word, and knows nothing of forfeits.
        if not self.game.fits_one_word or self._player.may_forfeit:
            return (results == ONGOING) | (
                (results if self.players_turn else -results) < self._goal
            )
        return may_fail(self.game.compiled, children, results, self.players_turn, self._goal)

    def _ask(self, positions: Positions) -> Bitboards:
        return followed_moves(self.game, self._player, positions, self._tolerance)

    def _noted(self, positions: Positions, moves: Bitboards) -> Bitboards:
        if self._player.may_forfeit:
            numbers = self.scored - self._scored_before + np.flatnonzero(cell_counts(moves) == 0)
            self.forfeits = np.append(self.forfeits, (numbers * self.game.cells).astype(np.uint32))
        self.scored += len(positions)
        if self._watch:
            self._watch(positions, moves)
        return moves


def followed_moves(
    game: Game, player: BasePlayer, positions: Positions, tolerance: float
) -> Bitboards:
    """The player's move and those scored within `tolerance` of its best; none where it forfeits."""
    if tolerance == 0 or not player.score_kind:
        return _played(game, player, positions)
    observations, masks = batch.observe(game, positions)
    given = checked_by_cell("scores", player.scores(observations, masks), masks)
    scores = np.ascontiguousarray(given, np.float32)
    near = bitboards_of(_near_best(scores, masks, best_moves(scores, masks), tolerance))
    if player.plays_best_score:
        return near
    played = _played(game, player, positions)
    near[cell_counts(played) == 0] = 0
    return near | played


def _played(game: Game, player: BasePlayer, positions: Positions) -> Bitboards:
    moves = moves_or_forfeits(game, player.act, positions)
    played = single_cells(moves, game.cells)
    played[moves == FORFEIT] = 0
    return played


@dataclass(frozen=True)
class Failures:
    """What a search found. It is a proof if it is `complete` and has no `failures`."""

    complete: bool  #: whether it followed every line to its end
    plies: int  #: it found a failure of up to this many moves if there is one
    positions: int  #: how many the player scored
    failures: int  #: distinct end positions short of the goal
    worst: int | None  #: the player's worst result among them
    lines: Lines  #: to the failures, shortest first; a sample always holds one of the shortest
    out_of_calls: bool = False


def find_failures(
    game: Game,
    player: Player,
    seat: Seat,
    goal: int,
    *,
    tolerance: float = TOLERANCE,
    budget: int = BUDGET,
    stop_at_failure: bool = False,
    max_lines: int = 64,
    width: int | None = None,
    rng: np.random.Generator | None = None,
    progress: WalkProgress | None = None,
    start: Board | None = None,
    equivalence: Equivalence | None = None,
    watch: Watch | None = None,
) -> Failures:
    """Find the ways in which `player`, in `seat`, can get less than `goal` (WIN or TIE).

    Args:
        budget: The most positions to score. A ply that would not fit is not begun.
        stop_at_failure: Stop after the first ply that has a failure.
        max_lines: If there are more failures, return the lines to a random sample of them.
        width: Keep a random sample of at most this many positions from each ply.
        rng: Draws both samples; by default it is seeded with 0.
        start: Where the lines begin, by default on the empty board.
        equivalence: Merge equivalent positions, in the count of failures too.
    """
    rng = rng or np.random.default_rng(0)
    walk = FailureWalk(
        game, player, seat, goal, tolerance, equivalence, progress, start=start, watch=watch
    )
    whole, plies, worst, failed = True, 0, WIN, [walk.ended.edges]
    forfeits, out_of_calls = [0], False
    while walk and not (stop_at_failure and worst < WIN):
        own, room = walk.players_turn, budget - walk.scored
        if own and len(walk.open.positions) > room:
            break
        try:
            fits = walk.step(MAX_PLY_SIZE if own or width else room)
        except OutOfCallsError:
            out_of_calls = True
            break
        failed.append(np.concatenate([walk.forfeits, walk.ended.edges[::-1]]))
        forfeits.append(len(walk.forfeits))
        worst = LOSS if forfeits[-1] else worst
        worst = int((walk.ended.results if own else -walk.ended.results).min(initial=worst))
        plies += whole
        whole &= fits and not (width and walk.narrow(width, shuffled(rng)))
    return Failures(
        complete=whole and not walk,
        plies=plies,
        positions=walk.scored,
        failures=sum(map(len, failed)),
        worst=worst if worst < WIN else None,
        lines=_sampled_lines(walk, failed, forfeits, max_lines, rng),
        out_of_calls=out_of_calls,
    )


def _sampled_lines(
    walk: Walk, failed: list[Edges], forfeits: list[int], limit: int, rng: np.random.Generator
) -> Lines:
    """`failed` has the edges to the failures of each ply, of which the first are `forfeits`."""
    edges = np.concatenate(failed)
    if not (len(edges) and limit):
        return walk.lines(edges[:0])
    others = 1 + rng.choice(len(edges) - 1, min(limit, len(edges)) - 1, replace=False)
    chosen = np.concatenate([[0], np.sort(others)])
    ends = np.cumsum([*map(len, failed)])
    plies = np.searchsorted(ends, chosen, side="right")
    lines = np.concatenate([walk.lines(edges[chosen[plies == p]], p) for p in np.unique(plies)])
    forfeited = chosen - ends[plies - 1] < np.take(forfeits, plies)
    lines[forfeited, plies[forfeited] - 1] = FORFEIT
    return lines


@kernel
def _near_best(scores: Scores, masks: Masks, best: Actions, tolerance: float) -> Masks:
    near = np.empty_like(masks)
    for index in range(len(masks)):
        least = scores[index, best[index]] - tolerance
        for cell in range(masks.shape[1]):  # written so that a NaN is followed too
            near[index, cell] = (masks[index, cell] != 0) & (1 - (scores[index, cell] < least))
    return near
