"""Games, positions and cells as text."""

import re
import string
from functools import lru_cache

from inarow.errors import InputError, suggestion
from inarow.game import rules
from inarow.game.arrays import SEATS
from inarow.game.board import Board
from inarow.game.definition import Game, check_size, lines, squares
from inarow.game.diagrams import read_rows
from inarow.kernels.bits import bitboard_of, cells_of

_SWITCHES = ("squares", "misere", "gravity")
_SIZE = re.compile(r"([0-9]{1,9})x([0-9]{1,9})(?:k([0-9]{1,9}))?")
_CONNECT_FOUR = re.compile(r"^connect-?(4|four)(?=\+|$)")
_COLUMNS_PLAYED = re.compile(r"[0-9,\s]*")
_MAX_POSITIONS_TAKEN_BACK = 20_000


@lru_cache
def parse_game(text: str, or_else: str = "") -> Game:
    """Read `ROWSxCOLUMNS`, then optionally `kLENGTH`, `+squares`, `+misere` and `+gravity`.

    `connect4` stands for `6x7+gravity`. `or_else` ends the error for text that is no game.

    >>> game = parse_game("6×7 + Gravity")
    >>> str(game), len(game.patterns)
    ('6x7+gravity', 69)
    """
    plain = "".join(text.lower().split()).replace("×", "x").replace("è", "e")
    size_text, *switches = _CONNECT_FOUR.sub("6x7+gravity", plain).split("+")
    size = _SIZE.fullmatch(size_text)
    if not size:
        raise InputError(
            f"{text!r} is not a game. Write connect4, or rows x columns, as in 3x3, 8x8k5 or "
            f"5x6+gravity.{or_else}"
        )
    for switch in switches:
        if switch not in _SWITCHES:
            raise InputError(
                f"The game {text!r} has an unknown switch {switch!r}. "
                + suggestion(switch, _SWITCHES)
            )
    rows, columns = int(size[1]), int(size[2])
    check_size(rows, columns)
    length = int(size[3] or (3 if 3 in (rows, columns) else 4))
    if not 1 <= length <= max(rows, columns):
        raise InputError(
            f"{length} in a row does not fit on {rows}x{columns}. "
            f"Set the length, as in {rows}x{columns}k{min(rows, columns)}."
        )
    patterns = [*lines(rows, columns, length)]
    if "squares" in switches:
        patterns += squares(rows, columns)
    size_name = f"{rows}x{columns}k{length}" if size[3] else f"{rows}x{columns}"
    return Game(
        rows,
        columns,
        patterns,
        misere="misere" in switches,
        gravity="gravity" in switches,
        name="+".join([size_name, *(switch for switch in _SWITCHES if switch in switches)]),
    )


def parse_position(game: Game, text: str | int) -> Board:
    """Read a board's rows from the top or, under gravity, the columns played, counted from 1.

    A position that no game reaches raises, saying why.

    >>> parse_position(parse_game("3x3"), "X../.O./...").seat
    'x'
    >>> str(parse_position(parse_game("3x4+gravity"), "223"))
    '..../.o../.xx.'
    """
    if game.gravity and type(text) is int:  # as JSON and YAML read 4453
        text = str(text)
    if not isinstance(text, str):
        raise InputError(f"A position is text such as {Board(game)}, not {text!r}.")
    if game.gravity and _COLUMNS_PLAYED.fullmatch(text):
        return _play_columns(game, text)
    rows = read_rows(text, game.rows, game.columns)
    if [len(row) for row in rows] != [game.columns] * game.rows:
        raise InputError(
            f"The position {text!r} does not fit {game}: "
            f"it needs {game.rows} rows of {game.columns}, as in {Board(game)}"
            + (", or the columns played, as in 1121" if game.gravity else "")
        )
    marks = "".join(rows)
    if strange := sorted(set(marks) - set("xo.")):
        raise InputError(f"The position {text!r} has {strange[0]!r}; use x, o and '.' only.")
    x, o = (bitboard_of(cell for cell, mark in enumerate(marks) if mark == seat) for seat in SEATS)
    lead = marks.count("x") - marks.count("o")
    if lead not in (0, 1):
        reason: str | None = (
            f"x moves first, so x cannot have {marks.count('x')} marks to o's {marks.count('o')}"
        )
    else:
        board = Board(game, o, x) if lead else Board(game, x, o)
        reason = _why_unreachable(board)
    if reason:
        raise InputError(f"The position {text!r} is impossible: {reason}.")
    return board


def column_name(column: int) -> str:
    """a to z, then aa, ab and so on."""
    letters = string.ascii_lowercase
    return (letters[column // 26 - 1] if column >= 26 else "") + letters[column % 26]


def cell_name(game: Game, cell: int) -> str:
    """The column's letter and the row's number, with a1 at the top left.

    >>> cell_name(parse_game("3x3"), 5)
    'c2'
    """
    row, column = divmod(cell, game.columns)
    return f"{column_name(column)}{row + 1}"


def _play_columns(game: Game, text: str) -> Board:
    numbers = text.replace(",", " ").split()
    if len(numbers) == 1 and game.columns <= 9:
        numbers = list(numbers[0])
    board, columns = Board(game), {str(column + 1): column for column in range(game.columns)}
    for move, number in enumerate(numbers, start=1):
        cells = [cell for cell in board.legal_moves if cell % game.columns == columns.get(number)]
        if not cells:
            if number not in columns:
                reason = f"the columns are 1 to {game.columns}"
                reason += ", with spaces between moves" if game.columns > 9 else ""
            else:
                reason = "the game is over" if board.finished else "that column is full"
            raise InputError(
                f"In the position {text!r}, move {move} is in column {number}, but {reason}."
            )
        board = board.play(cells[0])
    return board


def _why_unreachable(board: Board) -> str | None:
    game, occupied = board.game, board.own | board.other
    if rules.completed_cells(game.rules, board.own):
        return f"play went on after {board.seat} completed a pattern"
    for cell in cells_of(occupied):
        if cell not in cells_of(rules.legal_moves(game.rules, occupied ^ bitboard_of([cell]))):
            return f"the mark on {cell_name(game, cell)} has nothing under it"
    if board.completed_cells and not _earlier_positions(game, board.own, board.other):
        return "the game would have ended before the last move"
    if game.gravity and not _can_be_taken_back(board):
        return "no order of alternating moves stacks the marks that way"
    return None


def _earlier_positions(game: Game, own: int, other: int) -> list[tuple[int, int]]:
    """The unfinished positions that are one move before this one."""
    occupied = set(cells_of(own | other))
    earlier = (
        other ^ bitboard_of([cell])
        for cell in cells_of(other)
        if not (game.gravity and cell - game.columns in occupied)
    )
    return [(marks, own) for marks in earlier if not rules.completed_cells(game.rules, marks)]


def _can_be_taken_back(board: Board) -> bool:
    """Whether moves can be undone down to the empty board. A long search counts as yes."""
    pending = [(board.own, board.other)]
    seen: set[tuple[int, int]] = set()
    while pending:
        position = pending.pop()
        if position == (0, 0) or len(seen) > _MAX_POSITIONS_TAKEN_BACK:
            return True
        if position not in seen:
            seen.add(position)
            pending += _earlier_positions(board.game, *position)
    return False
