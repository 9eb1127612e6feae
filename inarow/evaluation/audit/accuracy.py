"""How often a player keeps a position's value, also far from the lines that it plays itself."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.minimax import MinimaxPlayer
from inarow.agents.players.protocol import Player
from inarow.game.arrays import LOSS, TIE, WIN, Positions
from inarow.game.definition import Game
from inarow.game.playout import moves_of
from inarow.game.walk import Walk, shuffled
from inarow.solver import ILLEGAL, UNKNOWN, Solver

#: Thirds of the longest possible game.
STAGES = ("opening", "middle", "end")

_SMALL_GAME = 100_000
_SAMPLE = 5000
# A sample shares the solver's budget for one position among this many, as most need far less.
_POSITIONS_PER_BUDGET, _LEAST_POSITIONS = 3000, 150


@dataclass(frozen=True)
class Accuracy:
    """Shares of value-keeping moves, None where no position allows a mistake.

    For `random` these are expected values, so its counts need not be whole.
    """

    overall: float | None
    stages: dict[str, float | None]
    thrown_wins: float
    thrown_ties: float


@dataclass(frozen=True)
class AccuracyReport:
    """The positions that accuracy was measured on, and how the player and two yardsticks did."""

    positions: int  #: those in which a mistake is possible
    won: int  #: how many of them are won for the side to move
    tied: int
    exhaustive: bool  #: whether they are all such positions, rather than a sample
    unsolved: int  #: positions left out because they were past the solver's budget
    player: Accuracy
    baselines: dict[str, Accuracy]


class AccuracyTest:
    """Positions with the solver's answers, made once to measure any number of players.

    A game with more than `sample` positions is sampled. By default, one with more than 100,000
    gets a sample of 5,000.
    """

    def __init__(self, game: Game, sample: int | None, max_nodes: int, seed: int) -> None:
        self._game, self._seed = game, seed
        whole = _all_positions(game, sample or _SMALL_GAME)
        plies = whole or _sampled_positions(game, sample or _SAMPLE, np.random.default_rng(seed))
        values = _move_values(game, plies, max_nodes)
        legal, solved = values != ILLEGAL, (values != UNKNOWN).all(axis=1)
        best = np.where(legal, values, LOSS).max(axis=1)
        keeps = values == best[:, None]
        at_stake = solved & (legal & ~keeps).any(axis=1)
        ply = np.repeat(np.arange(len(plies)), [len(positions) for positions in plies])

        self._positions = np.concatenate(plies)[at_stake]
        self._legal, self._keeps, self._best = legal[at_stake], keeps[at_stake], best[at_stake]
        self._stages = ply[at_stake] * len(STAGES) // game.cells
        self._unsolved = int(np.sum(~solved))
        self._exhaustive = whole is not None and not self._unsolved

    def measure(self, player: Player) -> AccuracyReport:
        """Ask `player` once for each position; one that is not deterministic is seeded."""
        return AccuracyReport(
            positions=len(self._positions),
            won=int(np.sum(self._best == WIN)),
            tied=int(np.sum(self._best == TIE)),
            exhaustive=self._exhaustive,
            unsolved=self._unsolved,
            player=self._accuracy_of(player),
            baselines=self._baselines,
        )

    @cached_property
    def _baselines(self) -> dict[str, Accuracy]:
        return {
            "random": self._summary(self._keeps.sum(axis=1) / self._legal.sum(axis=1)),
            "minimax:depth=2": self._accuracy_of(MinimaxPlayer(self._game, depth=2)),
        }

    def _accuracy_of(self, player: Player) -> Accuracy:
        rng = np.random.default_rng(self._seed)
        moves = moves_of(self._game, player.act, self._positions, rng)
        return self._summary(self._keeps[np.arange(len(moves)), moves].astype(np.int64))

    def _summary(self, kept: NDArray[np.number]) -> Accuracy:
        return Accuracy(
            overall=_mean(kept),
            stages={name: _mean(kept[self._stages == stage]) for stage, name in enumerate(STAGES)},
            thrown_wins=np.sum(1 - kept[self._best == WIN]).item(),
            thrown_ties=np.sum(1 - kept[self._best == TIE]).item(),
        )


def _all_positions(game: Game, limit: int) -> list[Positions] | None:
    """Every unfinished position, by ply, or None if there are more than `limit`."""
    walk, plies = Walk(game), []
    while walk:
        plies.append(walk.open.positions)
        if not walk.advance(limit=limit - sum(map(len, plies))):
            return None
    return plies


def _sampled_positions(game: Game, size: int, rng: np.random.Generator) -> list[Positions]:
    """Unfinished positions by ply, each an equal sample of all that follow the ply before."""
    walk, plies = Walk(game), []
    while walk:
        walk.narrow(max(1, size // game.cells), shuffled(rng))
        plies.append(walk.open.positions)
        walk.advance()
    return plies


def _move_values(game: Game, plies: list[Positions], max_nodes: int) -> NDArray[np.int8]:
    """Every move's value, as far as the budget goes. Late plies are cheap, so they come first.

    Each ply may spend an equal share of the nodes that are left, and then stays UNKNOWN.
    """
    solver = Solver(game, max_nodes=max(1, max_nodes // game.cells))  # its moves share a budget
    values = [np.full((len(ply), game.cells), UNKNOWN, np.int8) for ply in plies]
    budget = max_nodes * max(_LEAST_POSITIONS, sum(map(len, plies))) // _POSITIONS_PER_BUDGET
    for ply in reversed(range(len(plies))):
        limit, done = solver.nodes + (budget - solver.nodes) // (ply + 1), 0
        while done < len(plies[ply]) and solver.nodes < limit:
            some = slice(done, done + 1 + done // 4)
            values[ply][some], done = solver.move_values(plies[ply][some]), some.stop
    return np.concatenate(values)


def _mean(kept: NDArray[np.number]) -> float | None:
    return float(kept.mean()) if len(kept) else None
