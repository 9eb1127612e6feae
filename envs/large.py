"""The environments' games on a board of more than 64 cells, played by the batched board.

The classes that these extend are tuned for bitboards of one word.
"""

from typing import Any

import numpy as np

from inarow.envs.contract import NO_ACTION, Contract, Observation
from inarow.envs.dynamics import LEGAL, OTHER, OWN, RESULT, Dynamics, GameState
from inarow.envs.games import AGENT, OPPONENT, Cells, Flags, Games, Indices
from inarow.game import batch
from inarow.game.arrays import ONGOING, Actions, Masks, Observations, Positions
from inarow.game.board import Board
from inarow.game.encoding import grids, masks_of
from inarow.game.index import position_hash
from inarow.game.position import random_move


class LargeDynamics(Dynamics):
    """In its states, `own` and `other` are arrays of words, and `legal` is one long integer."""

    def state_of(self, board: Board) -> GameState:
        return self._state(board.positions, NO_ACTION, ONGOING)

    def random_cell(self, state: GameState, draw: float) -> int:
        return random_move(self._contract.game.compiled, np.array(state[:LEGAL]), draw)

    def play(self, state: GameState, cell: int) -> GameState:
        positions = np.array([state[:LEGAL]])
        return self._state(
            positions, cell, batch.play(self._contract.game, positions, [cell]).item()
        )

    def play_and_observe(self, state: GameState, cell: int) -> tuple[GameState, Observation]:
        state = self.play(state, cell)
        return state, self.observe(state[OWN], state[OTHER], state[LEGAL])

    def play_against_random(
        self, state: GameState, cell: int, seed: int
    ) -> tuple[GameState, Observation]:
        state = self.play(state, cell)
        if state[RESULT] != ONGOING:
            return state, self.observe(state[OTHER], state[OWN], 0)
        draw = position_hash(seed, hash(state[LEGAL])) % 2**53 / 2**53
        return self.play_and_observe(state, self.random_cell(state, draw))

    def observe(self, own: Any, other: Any, legal: int) -> Observation:
        observations, masks = batch.observe(self._contract.game, np.array([[own, other]]))
        mask = _by_action(self._contract, masks)[0] * bool(legal)
        return {"action_mask": mask, "observation": observations[0]}

    def observe_as_player(self, state: GameState) -> tuple[Observations, Masks]:
        return batch.observe(self._contract.game, np.array([state[:LEGAL]]))

    def _state(self, positions: Positions, last_move: int, result: int) -> GameState:
        words = batch.legal_bitboards(self._contract.game.compiled, positions).astype("<i8")
        legal = int.from_bytes(words.tobytes(), "little") if result == ONGOING else 0
        return positions[0, OWN], positions[0, OTHER], legal, last_move, result


class LargeGames(Games):
    def start(self, starting: Flags, board: Board, replying: Flags) -> None:
        waits = starting & (self.as_o != board.ply % 2)
        self.marks[:, starting] = board.positions[0, :, None]
        self.marks[:, waits] = board.positions[0, ::-1, None]
        self.results[starting], self.last_moves[starting] = ONGOING, NO_ACTION
        replying |= waits

    def agents_cells(self, actions: Actions) -> tuple[Cells, Flags]:
        count, games = self._contract.action_count, np.arange(len(actions))
        masks = masks_of(self._legal(), self._contract.game.cells).reshape(len(actions), -1, count)
        open_cells = masks[games, :, actions % count]
        legal = open_cells.any(axis=1) & (actions >= 0) & (actions < count)
        cells = np.where(legal, open_cells.argmax(axis=1) * count + actions, NO_ACTION)
        return cells.astype(self.last_moves.dtype), ~legal & (self.results == ONGOING)

    def pick_at_random(self, chosen: Indices, rng: np.random.Generator, cells: Cells) -> None:
        cells[chosen] = batch.random_moves(
            self._contract.game, self.positions(OPPONENT, chosen), rng
        )

    def play(self, side: int, cells: Cells) -> None:
        chosen = np.flatnonzero(cells != NO_ACTION)
        positions = self.positions(side, chosen)
        results = batch.play(self._contract.game, positions, cells[chosen])
        self.marks[side, chosen], self.last_moves[chosen] = positions[:, OTHER], cells[chosen]
        self.results[chosen] = np.where((side == AGENT) | (results == ONGOING), results, -results)

    def observe(self) -> Observation:
        planes = grids(self.marks.swapaxes(0, 1), *self._contract.game.shape)
        return {"action_mask": self.masks(), "observation": planes}

    def masks(self) -> Masks:
        return _by_action(self._contract, masks_of(self._legal(), self._contract.game.cells))

    def _legal(self) -> Any:
        legal = batch.legal_bitboards(self._contract.game.compiled, self.marks.swapaxes(0, 1))
        legal[self.results != ONGOING] = 0
        return legal


def dynamics_for(contract: Contract) -> Dynamics:
    return (Dynamics if contract.game.fits_one_word else LargeDynamics)(contract)


def games_for(contract: Contract, count: int, as_o: bool) -> Games:
    return (Games if contract.game.fits_one_word else LargeGames)(contract, count, as_o)


def _by_action(contract: Contract, masks: Masks) -> Masks:
    return masks.reshape(len(masks), *contract.game.shape).max(1) if contract.by_column else masks
