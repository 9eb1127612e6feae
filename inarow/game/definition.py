"""A game as data: a grid, winning patterns and two switches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from inarow.errors import InputError
from inarow.game.arrays import MAX_MEMBERS, MAX_SIDE, most_patterns
from inarow.game.rules import RuleSet
from inarow.kernels.bits import WORD

#: An action, `row * columns + column`, or a `(row, column)` pair; both count from 0.
Cell: TypeAlias = int | Sequence[int]


@dataclass(frozen=True, init=False)
class Game(RuleSet):
    """Two sides mark cells in turn, x first, until one completes a pattern or the grid is full.

    Under `misere`, completing a pattern loses. Under `gravity`, only the lowest free cell of each
    column is open. Games with the same rules are equal, whatever their names.

    >>> corners = Game(3, 3, patterns=[[0, 2, 6], [(0, 2), (2, 0), (2, 2)]])
    >>> corners.patterns
    ((0, 2, 6), (2, 6, 8))
    """

    rows: int
    columns: int
    patterns: tuple[tuple[int, ...], ...] = field(default=(), repr=False)
    misere: bool = False
    gravity: bool = False
    name: str = field(default="", compare=False)

    def __init__(
        self,
        rows: int,
        columns: int,
        patterns: Iterable[Iterable[Cell]],
        *,
        misere: bool = False,
        gravity: bool = False,
        name: str | None = None,
    ) -> None:
        check_size(rows, columns)
        switches = "+misere" * bool(misere) + "+gravity" * bool(gravity)
        vars(self).update(  # frozen, so not by assignment
            rows=int(rows),
            columns=int(columns),
            patterns=_normal_patterns(patterns, rows, columns),
            misere=bool(misere),
            gravity=bool(gravity),
            name=name or f"{rows}x{columns}{switches} with own patterns",
        )

    def __str__(self) -> str:
        return self.name

    @property
    def is_large(self) -> bool:
        """Whether it has more than 64 cells: it is drawn compactly, and opened near its marks."""
        return self.cells > WORD


def check_size(rows: int, columns: int) -> None:
    if not (_is_whole(rows) and _is_whole(columns) and rows >= 1 and columns >= 1):
        raise InputError(f"Rows and columns must be whole numbers from 1, not {rows}x{columns}.")
    if rows * columns > WORD and max(rows, columns) > MAX_SIDE:
        raise InputError(
            f"A board is at most {MAX_SIDE}x{MAX_SIDE}, or any shape of up to {WORD} cells; "
            f"{rows}x{columns} is too large."
        )


def lines(rows: int, columns: int, length: int) -> Iterator[list[Cell]]:
    """Every straight run of `length` cells: across, down and on both diagonals."""
    for row, column in np.ndindex(rows, columns):
        for down, across in (0, 1), (1, 0), (1, 1), (1, -1):
            if row + down * (length - 1) < rows and 0 <= column + across * (length - 1) < columns:
                yield [(row + down * step, column + across * step) for step in range(length)]


def squares(rows: int, columns: int) -> Iterator[list[Cell]]:
    """Every 2x2 block."""
    for row, column in np.ndindex(rows - 1, columns - 1):
        yield [(row + down, column + across) for down, across in np.ndindex(2, 2)]


def _normal_patterns(
    patterns: Iterable[Iterable[Cell]], rows: int, columns: int
) -> tuple[tuple[int, ...], ...]:
    if not isinstance(patterns, Iterable):
        raise InputError(f"A game needs a list of patterns, not {patterns!r}.")
    distinct, most = set(), most_patterns(rows * columns)
    for number, pattern in enumerate(patterns, start=1):
        listed = list(pattern) if isinstance(pattern, Iterable) else []
        cells = {_action(cell, rows, columns, number) for cell in listed}
        if not cells or len(cells) < len(listed):
            raise InputError(f"Pattern {number} must be a list of different cells.")
        distinct.add(tuple(sorted(cells)))
        if len(distinct) > most:
            raise InputError(f"A game on this board has at most {most:,} patterns.")
    if sum(map(len, distinct)) > MAX_MEMBERS:
        raise InputError(f"A game's patterns have at most {MAX_MEMBERS:,} cells in all.")
    if not distinct:
        raise InputError("A game needs at least one winning pattern.")
    return tuple(sorted(distinct))


def _action(cell: Any, rows: int, columns: int, pattern_number: int) -> int:
    match cell.tolist() if isinstance(cell, np.ndarray) else cell:
        case (row, column) if _is_whole(row) and _is_whole(column):
            if 0 <= row < rows and 0 <= column < columns:
                return int(row * columns + column)
        case _ if _is_whole(cell) and 0 <= cell < rows * columns:
            return int(cell)
    raise InputError(
        f"Pattern {pattern_number} has {cell!r}, which is not a cell of a {rows}x{columns} board. "
        f"Give a number from 0 to {rows * columns - 1}, or [row, column] counted from 0."
    )


def _is_whole(number: object) -> bool:
    return isinstance(number, Integral) and not isinstance(number, bool)
