"""One game at a time, for environments whose speed is set by the cost of calls from Python.

A `Board` says the same more clearly, but takes some twenty times as long over a move.
"""

import operator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.envs.contract import NO_ACTION, Observation, outside_space
from inarow.game.arrays import ONGOING
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.index import position_hash
from inarow.game.rules import legal_moves, move_result
from inarow.kernels.bits import bitboard_of, has_cell, random_cell, shift_down
from inarow.kernels.jit import no_alloc_kernel

#: The bitboards `own`, `other` and `legal`, the last move, and the result for its maker.
#: `legal` is empty once the game is over.
GameState: TypeAlias = tuple[int, int, int, int, int]
OWN, OTHER, LEGAL, LAST_MOVE, RESULT = range(5)

Bytes: TypeAlias = NDArray[np.int8]


def forfeited(state: GameState) -> GameState:
    """The same position with the game over, after a move that was not legal."""
    return state[OWN], state[OTHER], 0, state[LAST_MOVE], state[RESULT]


class Dynamics:
    """Turns one game's states into the next, and into observations."""

    def __init__(self, game: Game) -> None:
        self._game, self._cells, self._grid_shape = game, game.cells, (*game.shape, 2)
        self._rules = np.array([game.rules])  # Numba takes an array sooner than a record

    def state_of(self, board: Board) -> GameState:
        return board.own, board.other, bitboard_of(board.legal_moves), NO_ACTION, ONGOING

    def board_of(self, state: GameState) -> Board:
        own, other, _, last_move, _ = state
        return Board(self._game, own, other, None if last_move == NO_ACTION else last_move)

    def cell_of(self, action: Any) -> int:
        """An action of any integer type as a Python int. One outside the action space raises."""
        try:
            cell = operator.index(action)
        except TypeError:
            cell = NO_ACTION
        if not 0 <= cell < self._cells:
            raise outside_space(action, self._cells)
        return cell

    def play(self, state: GameState, cell: int) -> GameState:
        """The state after a legal move."""
        return _play(self._rules, state[OWN], state[OTHER], cell)

    def play_against_random(
        self, state: GameState, cell: int, seed: int
    ) -> tuple[GameState, Observation]:
        """A legal move, a random reply, and what the move's maker then sees, all in one call.

        The reply is a hash of `seed` and the position, so one seed serves a whole game.
        """
        own, other, _, _, _ = state
        grid, mask = np.empty(self._grid_shape, np.int8), np.empty(self._cells, np.int8)
        state = _play_against_random(self._rules, own, other, cell, seed, grid, mask)
        return state, {"observation": grid, "action_mask": mask}

    def play_at_random(self, state: GameState, rng: np.random.Generator) -> GameState:
        return self.play(state, random_cell(state[LEGAL], rng.random()))

    def observe(self, own: int, other: int, legal: int) -> Observation:
        grid, mask = np.empty(self._grid_shape, np.int8), np.empty(self._cells, np.int8)
        _fill(grid, mask, own, other, legal)
        return {"observation": grid, "action_mask": mask}


@no_alloc_kernel
def _play(rules: NDArray[np.void], own: int, other: int, cell: int) -> GameState:
    result = move_result(rules[0], own, other, cell)
    own |= 1 << cell
    legal = legal_moves(rules[0], own | other) if result == ONGOING else 0
    return other, own, legal, cell, result


@no_alloc_kernel
def _play_against_random(
    rules: NDArray[np.void], own: int, other: int, cell: int, seed: int, grid: Bytes, mask: Bytes
) -> GameState:
    other, own, legal, _, _ = state = _play(rules, own, other, cell)
    if legal != 0:
        draw = shift_down(position_hash(own ^ seed, other), 11) * 2.0**-53
        own, other, legal, _, _ = state = _play(rules, other, own, random_cell(legal, draw))
    _fill(grid, mask, own, other, legal)
    return state


@no_alloc_kernel
def _fill(grid: Bytes, mask: Bytes, own: int, other: int, legal: int) -> None:
    rows, columns, _ = grid.shape
    for row in range(rows):
        for column in range(columns):
            cell = row * columns + column
            grid[row, column, 0], grid[row, column, 1] = has_cell(own, cell), has_cell(other, cell)
            mask[cell] = has_cell(legal, cell)
