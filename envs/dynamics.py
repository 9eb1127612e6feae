"""One game at a time, for environments whose speed is set by the cost of calls from Python.

A `Board` says the same more clearly, but takes some twenty times as long over a move.
"""

import operator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.envs.contract import NO_ACTION, Contract, Observation
from inarow.game.arrays import ONGOING, Masks, Observations
from inarow.game.board import Board
from inarow.game.index import position_hash
from inarow.game.rules import legal_moves, move_result
from inarow.kernels.bits import bitboard_of, has_cell, random_cell, shift_down
from inarow.kernels.jit import no_alloc_kernel

#: The bitboards `own`, `other` and `legal`, the last move, and the result for its maker.
#: `legal` is empty once the game is over.
GameState: TypeAlias = tuple[Any, Any, int, int, int]
OWN, OTHER, LEGAL, LAST_MOVE, RESULT = range(5)

Bytes: TypeAlias = NDArray[np.int8]
_BYTE = np.dtype(np.int8)  # NumPy takes this sooner than the type


def forfeited(state: GameState) -> GameState:
    """The same position with the game over, after a move that was not legal."""
    return state[OWN], state[OTHER], 0, state[LAST_MOVE], state[RESULT]


class Dynamics:
    """Turns one game's states into the next, and into observations, on a board of one word."""

    def __init__(self, contract: Contract) -> None:
        self._contract, game = contract, contract.game
        self._grid_shape, self._actions = (*game.shape, 2), contract.action_count
        self._grids_shape, self._masks_shape = (1, *self._grid_shape), (1, game.cells)
        self._cells_by_action = [
            sum(1 << cell + action for cell in contract.span) for action in range(self._actions)
        ]
        self._rules = np.array([game.compiled])  # Numba takes an array sooner than a record

    def state_of(self, board: Board) -> GameState:
        own, other, legal = map(bitboard_of, (board.own, board.other, board.legal_moves))
        return own, other, legal, NO_ACTION, ONGOING

    def board_of(self, state: GameState) -> Board:
        own, other, _, last_move, _ = state
        last = None if last_move == NO_ACTION else last_move
        return Board.at(self._contract.game, (own, other), last)

    def cell_of(self, state: GameState, action: Any) -> int:
        """The cell that an action of any integer type marks, or NO_ACTION if it is masked out.

        An action outside the space raises.
        """
        try:
            number = operator.index(action)
        except TypeError:
            number = NO_ACTION
        if not 0 <= number < self._actions:
            raise self._contract.outside_space(action)
        return (state[LEGAL] & self._cells_by_action[number]).bit_length() - 1

    def random_cell(self, state: GameState, draw: float) -> int:
        """The legal move that a uniform `draw` from [0, 1) picks."""
        return random_cell(state[LEGAL], draw)

    def play(self, state: GameState, cell: int) -> GameState:
        """The state after a legal move."""
        return _play(self._rules, state[OWN], state[OTHER], cell)

    def play_and_observe(self, state: GameState, cell: int) -> tuple[GameState, Observation]:
        """A legal move and what the other side then sees, in one call."""
        grid, mask = np.empty(self._grid_shape, _BYTE), np.empty(self._actions, _BYTE)
        state = _play_and_fill(self._rules, state[OWN], state[OTHER], cell, grid, mask)
        return state, {"action_mask": mask, "observation": grid}

    def play_against_random(
        self, state: GameState, cell: int, seed: int
    ) -> tuple[GameState, Observation]:
        """A legal move, a random reply, and what the move's maker then sees, all in one call.

        The reply is a hash of `seed` and the position, so one seed serves a whole game.
        """
        own, other, _, _, _ = state
        grid, mask = np.empty(self._grid_shape, _BYTE), np.empty(self._actions, _BYTE)
        state = _play_against_random(self._rules, own, other, cell, seed, grid, mask)
        return state, {"action_mask": mask, "observation": grid}

    def observe(self, own: Any, other: Any, legal: int) -> Observation:
        grid, mask = np.empty(self._grid_shape, _BYTE), np.empty(self._actions, _BYTE)
        _fill(grid, mask, own, other, legal)
        return {"action_mask": mask, "observation": grid}

    def observe_as_player(self, state: GameState) -> tuple[Observations, Masks]:
        """What `Player.act` takes: a batch of one, with a mask of cells whatever the actions."""
        grids, masks = np.empty(self._grids_shape, _BYTE), np.empty(self._masks_shape, _BYTE)
        _fill(grids, masks, state[OWN], state[OTHER], state[LEGAL])
        return grids, masks


@no_alloc_kernel
def _play(rules: NDArray[np.void], own: int, other: int, cell: int) -> GameState:
    result = move_result(rules[0], own, other, cell)
    own |= 1 << cell
    legal = legal_moves(rules[0], own | other) if result == ONGOING else 0
    return other, own, legal, cell, result


@no_alloc_kernel
def _play_and_fill(
    rules: NDArray[np.void], own: int, other: int, cell: int, grid: Bytes, mask: Bytes
) -> GameState:
    state = _play(rules, own, other, cell)
    _fill(grid, mask, state[OWN], state[OTHER], state[LEGAL])
    return state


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
    """Write an observation, or a batch of one. The mask is by cell, or if shorter by column."""
    planes: Any = grid.flat
    actions: Any = mask.flat
    mask[:], action = 0, 0
    for cell in range(grid.size // 2):
        planes[2 * cell], planes[2 * cell + 1] = has_cell(own, cell), has_cell(other, cell)
        actions[action] |= has_cell(legal, cell)
        action = action + 1 if action + 1 < mask.size else 0
