"""The exploiter's search: every reply to a policy, ply by ply, until the policy goes wrong."""

import numpy as np
from numpy.typing import NDArray

from inarow.agents.minimax import UNKNOWN, Solver
from inarow.agents.minimax.symmetry import least_images
from inarow.envs import batch
from inarow.envs.arrays import LOSS, TIE, WIN, Positions
from inarow.envs.bits import MAX_CELLS
from inarow.envs.index import PositionIndex
from inarow.envs.player import Player
from inarow.evaluation.expansion import Links, expand, followed_moves
from inarow.evaluation.matches import NO_MOVE
from inarow.storage.config import Config

#: (lines, cells): moves from the empty board, padded with NO_MOVE.
Lines = NDArray[np.int8]

_TABLE_MB = 16


class MistakeSearch:
    """Serves one search only: what a solver answers within its budget depends on its past."""

    def __init__(
        self, config: Config, policy: Player, progress: float, rng: np.random.Generator
    ) -> None:
        self._game, self._settings = config.game, config.exploiter
        self._width = self._settings.width_at(progress)
        self._policy, self._rng, self._merge_images = policy, rng, config.symmetry
        nodes = self._settings.solver_nodes
        self._solver = Solver(self._game, max_nodes=nodes, table_mb=_TABLE_MB) if nodes else None

    def lines(self, seat: int, value: int) -> Lines:
        """Lines on which the policy, in `seat` (0 for x), gets less than that seat's `value`.

        They end with the game or, if there is a solver, with the first mistake. A seat that is lost
        anyway is held to a win instead, after the first moves that hand it one.
        """
        game, settings = self._game, self._settings
        positions, goal = batch.empty_positions(1), WIN if value == LOSS else value
        lines = np.full((1, game.cells), NO_MOVE, np.int8)
        failed = [lines[:0]]
        if value == LOSS and not (seat and self._solver):
            return lines[:0]
        for ply in range(game.cells):
            own = ply % 2 == seat
            if own:
                moves = followed_moves(game, self._policy, positions, settings.tolerance)
            else:
                moves = ~(positions[:, 0] | positions[:, 1])
            children, links, open_end, failed_start, _ = expand(
                game.rules, positions, moves, 0, own, goal
            )
            ended = failed_start + self._distinct(children[failed_start:])
            going_on = self._distinct(children[:open_end])
            if own and self._solver:
                wrong = -_values(self._solver, children[going_on]) < goal
                ended, going_on = np.concatenate([ended, going_on[wrong]]), going_on[~wrong]
            elif ply == 0 and value == LOSS and self._solver:
                going_on = going_on[_values(self._solver, children[going_on]) == WIN]
            going_on = going_on[: self._width]
            failed.append(_extended(lines, links[ended], ply))
            positions, lines = children[going_on], _extended(lines, links[going_on], ply)
            if not len(positions):
                break
        return np.concatenate(failed)

    def _distinct(self, positions: Positions) -> NDArray[np.int64]:
        """The index of one of each of `positions`, in random order."""
        if self._merge_images:
            positions, _ = least_images(self._game.symmetries, positions)
        order, index = self._rng.permutation(len(positions)), PositionIndex()
        numbers = index.add(positions.take(order, 0))
        chosen = np.empty(len(index), np.int64)
        chosen[numbers] = order
        return chosen


def _values(solver: Solver, positions: Positions) -> NDArray[np.int8]:
    """For the side to move. What the solver cannot show to be won or lost counts as a tie."""
    values = solver.values(positions)
    values[values == UNKNOWN] = TIE
    return values


def _extended(lines: Lines, links: Links, ply: int) -> Lines:
    parents, moves = np.divmod(links, MAX_CELLS)
    longer = lines.take(parents, 0)
    longer[:, ply] = moves
    return longer
