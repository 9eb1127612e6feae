"""Where it cannot walk, the audit plays: on a large board, and against a player that varies."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from inarow.agents.players.minimax import MinimaxPlayer
from inarow.agents.players.minimax_text import LEVELS
from inarow.agents.players.protocol import BasePlayer
from inarow.evaluation.audit.failures import WalkProgress
from inarow.evaluation.audit.ledger import affordable
from inarow.evaluation.intervals import wilson_interval
from inarow.game import batch
from inarow.game.arrays import (
    FORFEIT,
    LOSS,
    TIE,
    WIN,
    Actions,
    Lines,
    Masks,
    Observations,
    Results,
    Seat,
)
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.encoding import positions_of
from inarow.game.moves import best_moves, nearby_moves
from inarow.game.playout import Policy, play_out
from inarow.solver.proofs.solver import ProofSolver
from inarow.solver.solver import UNKNOWN, Solver

#: On a large board: each attacker's level, and its games. The quick one goes first.
_LEVELS = ("medium", 100), ("hard", 20), ("hard", 80)
#: There, an attacker moves at random while there are fewer marks than this, so that games differ.
_RANDOM_UNTIL = 4
GAMES = sum(games for _, games in _LEVELS)
PROVER_GAMES = 10
_NODES_A_MOVE = 10_000


@dataclass(frozen=True)
class Measured:
    """How far one opponent held a player below the value. A best response does at least as well."""

    estimate: float
    interval: tuple[float, float]  #: 95%
    games: int


class _Games(NamedTuple):
    lines: Lines
    results: Results  #: the player's
    forfeited: np.ndarray

    def worst_below(self, goal: int) -> list[int] | None:
        """The shortest game with the worst result. One played out goes before a forfeit."""
        lengths = batch.lengths_of(self.lines)
        for index in np.lexsort([lengths, self.forfeited, self.results])[:1]:
            if self.results[index] < goal:
                line = self.lines[index, : lengths[index]].tolist()
                return line + [FORFEIT] * int(self.forfeited[index])
        return None


def affordable_games(start: Board, player: BasePlayer, wanted: int) -> int:
    most_moves = (start.game.cells - start.ply + 1) // 2
    return affordable(player, wanted * most_moves, "some games against an attacker") // most_moves


def lost_game(
    start: Board,
    player: BasePlayer,
    seat: Seat,
    progress: WalkProgress | None = None,
    games: int = GAMES,
    value: int | None = None,
    prover: Policy | None = None,
) -> list[int] | None:
    """The moves from `start` of a game that `player` loses, or fails to win if that is its `value`.

    It meets minimax, and last the `prover`, which alone plays a seat that is lost anyway.
    """
    rng, asked = np.random.default_rng(0), 0

    def opponent(
        attacker: Policy, observations: Observations, masks: Masks, rng: np.random.Generator
    ) -> Actions:
        nonlocal asked
        asked, marks = asked + len(masks), int(observations[0].sum())
        if progress:
            progress(marks, asked)
        is_random = marks < _RANDOM_UNTIL and value != LOSS
        return (nearby_moves if is_random else attacker)(observations, masks, rng)

    attackers: list[tuple[Policy, int]] = [
        (MinimaxPlayer(start.game, LEVELS[level]).act, most) for level, most in _LEVELS
    ]
    if prover:
        attackers = [(prover, 1)] if value == LOSS else attackers + [(prover, 1)] * PROVER_GAMES
    for attacker, most in attackers:
        played = _play(start, player, seat, partial(opponent, attacker), min(most, games), rng)
        if line := played.worst_below(WIN if value == WIN else TIE):
            return line
        games -= min(most, games)
    return None


def proving_attacker(proofs: ProofSolver, max_nodes: int) -> Policy:
    """It takes any win that it proves. Otherwise it follows the guide's search, or minimax."""
    minimax = MinimaxPlayer(proofs.game, LEVELS["hard"])

    def act(observations: Observations, masks: Masks, rng: np.random.Generator) -> Actions:
        moves = minimax.act(observations, masks, rng)
        for index, position in enumerate(positions_of(observations)):
            value, line, _ = proofs.settle(Board.at(proofs.game, position), max_nodes)
            if line and (value or proofs.guide):
                moves[index] = line[0]
        return moves

    return act


def attack(
    start: Board, player: BasePlayer, seat: Seat, value: int | None, games: int, seed: int
) -> tuple[list[int] | None, Measured | None]:
    """Study `player` for `games` games, measure it in as many more, and give its worst game."""
    attacker, rng = _Attacker(start.game), np.random.default_rng(seed)
    studied = _play(start, player, seat, attacker.act, games, rng)
    attacker.study(start, studied)
    tested = _play(start, player, seat, attacker.act, games, rng)
    both = _Games._make(np.concatenate([studied[part], tested[part]]) for part in range(3))
    if value is None:
        return both.worst_below(TIE), None
    # Wilson's interval is wide enough for any mean within known bounds. These are the results'.
    best = WIN if attacker.guessed else value
    span, mean = best - LOSS, float(tested.results.mean())
    low, high = (value - best + span * end for end in wilson_interval((best - mean) / span, games))
    return both.worst_below(value), Measured(
        max(0, value - mean), (max(0, low), max(0, high)), games
    )


class _Attacker:
    """Keeps the value as far as a short search tells, and prefers the moves that paid before."""

    def __init__(self, game: Game) -> None:
        self._solver, self.guessed = Solver(game, max_nodes=_NODES_A_MOVE), False
        #: For a position and each move there, the sum of the player's results, and their number.
        self._seen = defaultdict[bytes, np.ndarray](lambda: np.zeros((2, game.cells)))

    def act(self, observations: Observations, masks: Masks, rng: np.random.Generator) -> Actions:
        positions = positions_of(observations)
        values = self._solver.move_values(positions)
        self.guessed |= UNKNOWN in values
        values = np.where(values == UNKNOWN, -0.5, values)
        totals, counts = np.stack([self._seen[one.tobytes()] for one in positions], axis=1)
        paid = np.where(counts, -totals / counts.clip(min=1), values)
        preference = 10 * values + paid + 1e-3 * rng.random(masks.shape)
        return best_moves(preference.astype(np.float32), masks)

    def study(self, start: Board, games: _Games) -> None:
        positions, moves = batch.replay(start.positions.repeat(len(games.lines), 0), games.lines)
        results = games.results.repeat(batch.lengths_of(games.lines))
        for position, move, result in zip(positions, moves, results, strict=True):
            self._seen[position.tobytes()][:, move] += result, 1


def _play(
    start: Board,
    player: BasePlayer,
    seat: Seat,
    attacker: Policy,
    games: int,
    rng: np.random.Generator,
) -> _Games:
    first = int(start.seat != seat)
    starts, sides = start.positions.repeat(games, 0), np.tile([first, 1 - first], (games, 1))
    lines, results, forfeited = play_out(start.game, starts, [player.act, attacker], sides, rng)
    moved_last = (first + batch.lengths_of(lines)) % 2
    return _Games(lines, np.where(moved_last, results, -results), forfeited)
