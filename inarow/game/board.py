"""One position of one game, for code that deals with people rather than with batches."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from inarow.errors import InputError
from inarow.game import rules
from inarow.game.arrays import ONGOING, SEATS, TIE, WIN, Masks, Observations, Positions, Seat
from inarow.game.definition import Game
from inarow.game.encoding import grids, masks_of
from inarow.kernels.bits import bitboard_of, cells_of


@dataclass(frozen=True)
class Board:
    """An immutable position; `Board(game)` is the empty one. It prints as position text.

    >>> from inarow.game.notation import parse_game
    >>> board = Board(parse_game("3x3")).play_all([0, 4, 1, 8, 2])
    >>> str(board), board.winner, board.completed_cells
    ('xxx/.o./..o', 'x', (0, 1, 2))
    """

    game: Game
    own: int = 0  #: the marks of the side to move, as a bitboard
    other: int = 0  #: the other side's marks
    last_move: int | None = field(default=None, compare=False)

    def __str__(self) -> str:
        marks, columns = "".join(mark or "." for mark in self.marks), self.game.columns
        return "/".join(marks[start : start + columns] for start in range(0, len(marks), columns))

    @cached_property
    def ply(self) -> int:
        """The number of moves made."""
        return len(cells_of(self.own | self.other))

    @property
    def seat(self) -> Seat:
        """The seat to move."""
        return SEATS[self.ply % 2]

    @property
    def marks(self) -> list[Seat | None]:
        """Who holds each cell."""
        marks: list[Seat | None] = [None] * self.game.cells
        for seat, bitboard in (self.seat, self.own), (SEATS[1 - self.ply % 2], self.other):
            for cell in cells_of(bitboard):
                marks[cell] = seat
        return marks

    @property
    def finished(self) -> bool:
        return self._result != ONGOING

    @property
    def winner(self) -> Seat | None:
        """None after a tie, and while the game goes on."""
        if self._result in (TIE, ONGOING):
            return None
        return self.seat if self._result == WIN else SEATS[1 - self.ply % 2]

    @property
    def outcome(self) -> Seat | Literal["tie"] | None:
        """Whose score the game adds to; None while it goes on."""
        return (self.winner or "tie") if self.finished else None

    def result(self, seat: Seat) -> int:
        """WIN, TIE, LOSS or ONGOING, as `seat` sees it."""
        return self._result if seat == self.seat or not self.finished else -self._result

    @property
    def completed_cells(self) -> tuple[int, ...]:
        """The cells of the patterns that ended the game, if any did."""
        return cells_of(rules.completed_cells(self.game.rules, self.other))

    @property
    def legal_moves(self) -> tuple[int, ...]:
        return cells_of(self._legal)

    @property
    def positions(self) -> Positions:
        """This position as a batch of one."""
        return np.array([[self.own, self.other]], np.int64)

    def observe(self, seat: Seat | None = None) -> tuple[Observations, Masks]:
        """What `seat`, by default the one to move, sees: a batch of one, ready for `Player.act`."""
        to_move = seat in (None, self.seat)
        positions = self.positions if to_move else self.positions[:, ::-1].copy()
        legal = np.array([self._legal if to_move else 0], np.int64)
        return grids(positions, *self.game.shape), masks_of(legal, self.game.cells)

    def play(self, action: int) -> "Board":
        """The board after `action`. A move that is not legal raises, saying why."""
        if self.finished:
            raise InputError("The game is over.")
        if action not in range(self.game.cells):
            raise InputError(f"Action {action} is not from 0 to {self.game.cells - 1}.")
        if action not in self.legal_moves:
            taken = self.marks[action] is not None
            raise InputError("That cell is taken." if taken else "That cell has nothing under it.")
        return Board(self.game, self.other, self.own | bitboard_of([action]), int(action))

    def play_all(self, actions: Iterable[int]) -> "Board":
        board = self
        for action in actions:
            board = board.play(action)
        return board

    @cached_property
    def _result(self) -> int:
        return rules.position_result(self.game.rules, self.own, self.other)

    @property
    def _legal(self) -> int:
        return 0 if self.finished else rules.legal_moves(self.game.rules, self.own | self.other)
