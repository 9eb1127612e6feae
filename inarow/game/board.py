"""One position of one game, for code that deals with people rather than with batches."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from inarow.errors import InputError
from inarow.game import batch
from inarow.game.arrays import LOSS, ONGOING, SEATS, TIE, WIN, Masks, Observations, Positions, Seat
from inarow.game.definition import Game
from inarow.game.encoding import grids, masks_of
from inarow.game.position import Position
from inarow.kernels.bits import bitboards_holding, cells_of


@dataclass(frozen=True)
class Board:
    """An immutable position; `Board(game)` is the empty one. It prints as position text.

    >>> from inarow.game.text.notation import parse_game
    >>> board = Board(parse_game("3x3")).play_all([0, 4, 1, 8, 2])
    >>> str(board), board.winner, board.completed_cells
    ('xxx/.o./..o', 'x', (0, 1, 2))
    """

    game: Game
    own: frozenset[int] = frozenset()  #: the cells of the side to move
    other: frozenset[int] = frozenset()
    last_move: int | None = field(default=None, compare=False)

    @classmethod
    def at(cls, game: Game, position: Position, last_move: int | None = None) -> Self:
        """The board of one row of `Positions`."""
        own, other = (frozenset(cells_of(bitboard)) for bitboard in position)
        return cls(game, own, other, last_move)

    def __str__(self) -> str:
        marks, columns = "".join(mark or "." for mark in self.marks), self.game.columns
        return "/".join(marks[start : start + columns] for start in range(0, len(marks), columns))

    @property
    def ply(self) -> int:
        """The number of moves made."""
        return len(self.own) + len(self.other)

    @property
    def seat(self) -> Seat:
        """The seat to move."""
        return SEATS[self.ply % 2]

    @property
    def marks(self) -> list[Seat | None]:
        """Who holds each cell."""
        marks: list[Seat | None] = [None] * self.game.cells
        for seat, cells in (self.seat, self.own), (SEATS[1 - self.ply % 2], self.other):
            for cell in cells:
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
        completed = filter(self.other.issuperset, self.game.patterns)
        return tuple(sorted(set().union(*completed)))

    @cached_property
    def legal_moves(self) -> tuple[int, ...]:
        if self.finished:
            return ()
        return cells_of(batch.legal_bitboards(self.game.compiled, self.positions)[0])

    @cached_property
    def bitboards(self) -> list[Any]:
        """`own` and `other`, each as a word or a list of words."""
        return bitboards_holding([self.own, self.other], self.game.cells).tolist()

    @property
    def positions(self) -> Positions:
        """This position as a batch of one."""
        return np.array([self.bitboards], np.int64)

    def observe(self, seat: Seat | None = None) -> tuple[Observations, Masks]:
        """What `seat`, by default the one to move, sees: a batch of one, ready for `Player.act`."""
        to_move = seat in (None, self.seat)
        positions = self.positions if to_move else self.positions[:, ::-1].copy()
        legal = bitboards_holding([self.legal_moves * to_move], self.game.cells)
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
        return Board(self.game, self.other, self.own | {int(action)}, int(action))

    def play_all(self, actions: Iterable[int]) -> "Board":
        board = self
        for action in actions:
            board = board.play(action)
        return board

    @cached_property
    def _result(self) -> int:
        if self.completed_cells:
            return WIN if self.game.misere else LOSS
        return TIE if self.ply == self.game.cells else ONGOING
