"""One game at a time, for environments whose speed is set by the cost of calls from Python.

A `Board` says the same more clearly, but takes some twenty times as long over a move.
"""

import operator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.envs.arrays import ONGOING
from inarow.envs.bits import has_cell, random_cell, shift_down, word_of
from inarow.envs.board import Board
from inarow.envs.contract import NO_ACTION, Observation, outside_space
from inarow.envs.game import Game
from inarow.envs.index import position_hash
from inarow.envs.rules import legal_moves, move_result
from inarow.jit import lean_kernel

#: The words `mover`, `waiter` and `legal`, the last move, and the result for the side that made it.
#: `legal` is empty once the game is over.
State: TypeAlias = tuple[int, int, int, int, int]
MOVER, WAITER, LEGAL, LAST_MOVE, RESULT = range(5)

Bytes: TypeAlias = NDArray[np.int8]


def forfeited(state: State) -> State:
    """The same position with the game over, after a move that was not legal."""
    return state[MOVER], state[WAITER], 0, state[LAST_MOVE], state[RESULT]


class Referee:
    """Turns one game's states into the next, and into observations."""

    def __init__(self, game: Game) -> None:
        self._game, self._cells, self._grid_shape = game, game.cells, (*game.shape, 2)
        self._rules = np.array([game.rules])  # Numba takes an array sooner than a record

    def state_of(self, board: Board) -> State:
        return board.mover, board.waiter, word_of(board.legal_moves), NO_ACTION, ONGOING

    def board_of(self, state: State) -> Board:
        mover, waiter, _, last_move, _ = state
        return Board(self._game, mover, waiter, None if last_move == NO_ACTION else last_move)

    def cell_of(self, action: Any) -> int:
        """An action of any integer type as a Python int. One outside the action space raises."""
        try:
            cell = operator.index(action)
        except TypeError:
            cell = NO_ACTION
        if not 0 <= cell < self._cells:
            raise outside_space(action, self._cells)
        return cell

    def play(self, state: State, cell: int) -> State:
        """The state after a legal move."""
        return _play(self._rules, state[MOVER], state[WAITER], cell)

    def play_against_random(self, state: State, cell: int, seed: int) -> tuple[State, Observation]:
        """A legal move, a random reply, and what the move's maker then sees, all in one call.

        The reply is a hash of `seed` and the position, so one seed serves a whole game.
        """
        mover, waiter, _, _, _ = state
        grid, mask = np.empty(self._grid_shape, np.int8), np.empty(self._cells, np.int8)
        state = _play_against_random(self._rules, mover, waiter, cell, seed, grid, mask)
        return state, {"observation": grid, "action_mask": mask}

    def play_at_random(self, state: State, rng: np.random.Generator) -> State:
        return self.play(state, random_cell(state[LEGAL], rng.random()))

    def observe(self, own: int, other: int, legal: int) -> Observation:
        grid, mask = np.empty(self._grid_shape, np.int8), np.empty(self._cells, np.int8)
        _fill(grid, mask, own, other, legal)
        return {"observation": grid, "action_mask": mask}


@lean_kernel
def _play(rules: NDArray[np.void], mover: int, waiter: int, cell: int) -> State:
    result = move_result(rules[0], mover, waiter, cell)
    mover |= 1 << cell
    legal = legal_moves(rules[0], mover | waiter) if result == ONGOING else 0
    return waiter, mover, legal, cell, result


@lean_kernel
def _play_against_random(
    rules: NDArray[np.void], own: int, other: int, cell: int, seed: int, grid: Bytes, mask: Bytes
) -> State:
    other, own, legal, _, _ = state = _play(rules, own, other, cell)
    if legal != 0:
        draw = shift_down(position_hash(own ^ seed, other), 11) * 2.0**-53
        own, other, legal, _, _ = state = _play(rules, other, own, random_cell(legal, draw))
    _fill(grid, mask, own, other, legal)
    return state


@lean_kernel
def _fill(grid: Bytes, mask: Bytes, own: int, other: int, legal: int) -> None:
    rows, columns, _ = grid.shape
    for row in range(rows):
        for column in range(columns):
            cell = row * columns + column
            grid[row, column, 0], grid[row, column, 1] = has_cell(own, cell), has_cell(other, cell)
            mask[cell] = has_cell(legal, cell)
