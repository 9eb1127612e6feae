"""The games of a vector environment as arrays, and the kernels that move them on.

Which games have ended, or wait for a reply, is too random for the processor to predict. So the
loops here are short, and most run over all games with no branch, for the compiler to vectorise.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.envs.contract import NO_ACTION, Contract, Observation
from inarow.game.arrays import (
    LOSS,
    ONGOING,
    TIE,
    Actions,
    Masks,
    Positions,
    Results,
    for_other_side,
)
from inarow.game.board import Board
from inarow.game.encoding import grids, masks_of
from inarow.game.index import position_hash
from inarow.game.rules import Rules, legal_moves, move_result, position_result
from inarow.kernels.bits import bitboard_of, count_cells, lowest_cell, random_cell, word_axis
from inarow.kernels.jit import kernel, no_alloc_kernel

Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.int64]
#: A cell for each game, or NO_ACTION.
Cells: TypeAlias = NDArray[np.signedinteger]
#: (2, n): a row of bitboards for the agents and one for their opponents.
Marks: TypeAlias = NDArray[Any]
#: One `Rules` in an array, which Numba takes sooner than a record.
RulesArray: TypeAlias = NDArray[np.void]

AGENT, OPPONENT = 0, 1
_SMALL_BOARD = 16  # up to this many cells, bitboards take 16 bits and results are looked up


class Games:
    """The state of every game, as its agent sees it, on a board of one word."""

    def __init__(self, contract: Contract, count: int, as_o: bool) -> None:
        self._contract, game = contract, contract.game
        self._rules, self._result_table = np.array([game.compiled]), _result_table(game.compiled)
        word = np.uint16 if game.cells <= _SMALL_BOARD else np.int64
        self.marks: Marks = np.zeros((2, count, *word_axis(game.cells)), word)
        self._span = bitboard_of(contract.span)
        self.results = np.full(count, LOSS, np.int8)
        self.last_moves: Cells = np.full(
            count, NO_ACTION, np.int8 if game.fits_one_word else np.int16
        )
        # Copies share these three, so they are replaced and never written to.
        self.as_o = np.full(count, as_o)
        self.drawn = np.zeros(count, np.int32)  #: the opponent's place in the mix that it came from
        self.opponents = np.zeros(count, np.int32)  #: its place among all that are still playing

    def copy(self) -> "Games":
        games = object.__new__(type(self))
        games.__dict__ = vars(self).copy()
        games.marks, games.results = self.marks.copy(), self.results.copy()
        games.last_moves = self.last_moves.copy()
        return games

    def start(self, starting: Flags, board: Board, replying: Flags) -> None:
        """Put the `starting` games at `board`, and add those the opponent opens to `replying`."""
        own, other = board.bitboards
        state = self.marks, self.results, self.last_moves
        _start(*state, self.as_o, starting, own, other, replying)

    def agents_cells(self, actions: Actions) -> tuple[Cells, Flags]:
        """The cells that `actions` mark in the unfinished games, and which actions are illegal."""
        count, span = self._contract.action_count, self._span
        return _agents_cells(self._rules, self.marks, self.results, actions, count, span)

    def pick_at_random(self, chosen: Indices, rng: np.random.Generator, cells: Cells) -> None:
        """Fill in `cells` with a uniformly random legal move for each `chosen` game."""
        draws = _uniform_draws(int(rng.random() * 2**53), len(chosen))
        _pick_at_random(self._rules, self.marks, chosen, draws, cells)

    def play(self, side: int, cells: Cells) -> None:
        """Make one side's legal moves."""
        state = self.marks, self.results, self.last_moves
        _play(self._rules, self._result_table, *state, side, cells)

    def outcomes(self) -> tuple[NDArray[np.float32], Flags]:
        """The rewards, and which games have ended."""
        return _outcomes(self.results)

    def observe(self) -> Observation:
        planes = grids(self.marks.T, *self._contract.game.shape)
        return {"action_mask": self.masks(), "observation": planes}

    def masks(self) -> Masks:
        legal = _open_actions(self._rules, self.marks, self.results, self._contract.by_column)
        return masks_of(legal, self._contract.action_count)

    def positions(self, side: int, chosen: Indices) -> Positions:
        """The `chosen` games as that side sees them."""
        both = [self.marks[first].take(chosen, 0) for first in (side, 1 - side)]
        return np.stack(both, 1, dtype=np.int64)

    def board(self, index: int) -> Board:
        game, last_move = self._contract.game, self.last_moves[index].item()
        position = self.marks[:, index]
        if Board.at(game, position).ply % 2 != self.as_o[index]:
            position = position[::-1]
        return Board.at(game, position, None if last_move == NO_ACTION else last_move)


@kernel
def _result_table(rules: Rules) -> Results:
    """For every set of one side's marks, its result or ONGOING. Empty for a large board."""
    table = np.empty(1 << rules.cells if rules.cells <= _SMALL_BOARD else 0, np.int8)
    for marks in range(len(table)):
        table[marks] = for_other_side(position_result(rules, 0, marks))
    return table


@no_alloc_kernel
def _start(
    marks: Marks,
    results: Results,
    last_moves: Cells,
    as_o: Flags,
    starting: Flags,
    own: int,
    other: int,
    replying: Flags,
) -> None:
    o_to_move = count_cells(own | other) % 2 == 1
    agents, opponents = marks[AGENT], marks[OPPONENT]
    for index in range(len(starting)):
        waits = as_o[index] != o_to_move
        agents[index] = _where(starting[index], _where(waits, other, own), agents[index])
        opponents[index] = _where(starting[index], _where(waits, own, other), opponents[index])
    for index in range(len(starting)):
        results[index] = _where(starting[index], ONGOING, results[index])
        last_moves[index] = _where(starting[index], NO_ACTION, last_moves[index])
        replying[index] |= starting[index] & (as_o[index] != o_to_move)


@kernel
def _agents_cells(
    rules: RulesArray, marks: Marks, results: Results, actions: Actions, count: int, span: int
) -> tuple[Cells, Flags]:
    cells, illegal = np.empty(len(actions), np.int8), np.empty(len(actions), np.bool_)
    agents, opponents = marks[AGENT], marks[OPPONENT]
    for index in range(len(actions)):
        action = actions[index]
        move = legal_moves(rules[0], agents[index] | opponents[index]) & span << (action & 63)
        legal = (action >= 0) & (action < count) & (move != 0)
        cells[index] = _where(legal, action if span == 1 else lowest_cell(move), NO_ACTION)
    for index in range(len(actions)):
        illegal[index] = (results[index] == ONGOING) & (cells[index] == NO_ACTION)
        cells[index] = _where(results[index] == ONGOING, cells[index], NO_ACTION)
    return cells, illegal


@kernel
def _uniform_draws(seed: int, count: int) -> NDArray[np.float32]:
    """From [0, 1), two for each hash of `seed` and a counter."""
    hashes = np.empty((count + 1) // 2, np.int64)
    for index in range(len(hashes)):
        hashes[index] = position_hash(seed, index)
    halves, draws = hashes.view(np.int32), np.empty(count, np.float32)
    for index in range(count):
        draws[index] = np.float32(np.int32(halves[index] & 2**24 - 1)) * np.float32(2.0**-24)
    return draws


@no_alloc_kernel
def _pick_at_random(
    rules: RulesArray,
    marks: Marks,
    chosen: NDArray[np.int64],
    draws: NDArray[np.float32],
    cells: Cells,
) -> None:
    agents, opponents = marks[AGENT], marks[OPPONENT]
    for place in range(len(chosen)):
        index = np.uint64(chosen[place])  # unsigned, so as not to be checked for a minus sign
        legal = legal_moves(rules[0], agents[index] | opponents[index])
        cells[index] = random_cell(legal, draws[place])


@kernel
def _play(
    rules: RulesArray,
    table: Results,
    marks: Marks,
    results: Results,
    last_moves: Cells,
    side: int,
    cells: Cells,
) -> None:
    own, other, movers = marks[side], marks[1 - side], np.empty(len(cells), np.int8)
    for index in range(len(cells)):
        own[index] |= _where(cells[index] == NO_ACTION, 0, 1 << (cells[index] & 63))
    if len(table):
        _look_up_results(rules[0].board, table, own, other, movers)
    else:
        for index in range(len(cells)):
            movers[index] = move_result(rules[0], own[index], other[index], cells[index] & 63)
    for index in range(len(cells)):
        moved, result = cells[index] != NO_ACTION, movers[index]
        result = _where((side == AGENT) | (result == ONGOING), result, -result)
        results[index] = _where(moved, result, results[index])
        last_moves[index] = _where(moved, cells[index], last_moves[index])


@kernel
def _outcomes(results: Results) -> tuple[NDArray[np.float32], Flags]:
    rewards, ended = np.empty(len(results), np.float32), np.empty(len(results), np.bool_)
    for index in range(len(results)):
        ended[index] = results[index] != ONGOING
        rewards[index] = np.int8(_where(ended[index], results[index], 0))
    return rewards, ended


@kernel
def _open_actions(rules: RulesArray, marks: Marks, results: Results, by_column: bool) -> Marks:
    """Each agent's legal actions as a bitboard. A column is open while its top cell is free."""
    agents, opponents = marks[AGENT], marks[OPPONENT]
    actions = np.empty_like(agents)
    for index in range(len(actions)):
        occupied = agents[index] | opponents[index]
        legal = ~occupied if by_column else legal_moves(rules[0], occupied)
        actions[index] = _where(results[index] == ONGOING, legal, 0)
    return actions


@no_alloc_kernel
def _look_up_results(
    board: int, table: Results, own: Marks, other: Marks, results: Results
) -> None:
    for index in range(len(results)):
        results[index] = table[np.uint16(own[index])]
    for index in range(len(results)):
        tied = (own[index] | other[index] == np.uint16(board)) & (results[index] == ONGOING)
        results[index] = _where(tied, TIE, results[index])


@no_alloc_kernel
def _where(condition: bool, if_true: int, if_false: int) -> int:
    """Both values are ready before the choice, so it needs no branch."""
    return if_true if condition else if_false
