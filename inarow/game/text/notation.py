"""Games, positions and cells as text."""

import re
import string
from collections.abc import Iterable
from functools import lru_cache

from inarow.errors import InputError, suggestion
from inarow.game.arrays import SEATS
from inarow.game.board import Board
from inarow.game.definition import Game, check_size, lines, squares
from inarow.game.text.diagrams import read_rows

_SWITCHES = ("squares", "misere", "gravity")
_SIZE = re.compile(r"([0-9]{1,9})x([0-9]{1,9})(?:k([0-9]{1,9}))?")
_NAMED = {"connect4": "6x7+gravity", "connectfour": "6x7+gravity", "gomoku": "15x15k5"}
_COLUMNS_PLAYED = re.compile(r"[0-9,\s]*")
_CELLS_PLAYED = re.compile(r"[,\s]*([a-z][0-9]{1,3}[,\s]*)+", re.IGNORECASE)
_MOVE_NUMBER = re.compile(r"(?:^|[,\s])([0-9]{1,3})\.")
_FULL_STOP = re.compile(r"(?<=[0-9])\.$")
_MAX_POSITIONS_TAKEN_BACK = 20_000


@lru_cache
def parse_game(text: str, or_else: str = "") -> Game:
    """Read `ROWSxCOLUMNS`, then optionally `kLENGTH`, `+squares`, `+misere` and `+gravity`.

    `connect4` stands for `6x7+gravity`, and `gomoku` for `15x15k5`. `or_else` ends the error for
    text that is no game.

    >>> game = parse_game("6×7 + Gravity")
    >>> str(game), len(game.patterns)
    ('6x7+gravity', 69)
    """
    plain = "".join(text.lower().split()).replace("×", "x").replace("è", "e")
    name, plus, rest = plain.partition("+")
    size_text, *switches = (_NAMED.get(name.replace("-", ""), name) + plus + rest).split("+")
    size = _SIZE.fullmatch(size_text)
    if not size:
        raise InputError(
            f"{text!r} is not a game. Write connect4, gomoku, or rows x columns, as in 3x3, "
            f"8x8k5 or 5x6+gravity.{or_else}"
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
    """Read a board's rows from the top, the cells played or, under gravity, the columns played.

    A position that no game reaches raises, saying why.

    >>> parse_position(parse_game("3x3"), "X../.O./...").seat
    'x'
    >>> str(parse_position(parse_game("3x4+gravity"), "223"))
    '..../.o../.xx.'
    >>> str(parse_position(parse_game("3x3"), "b2a1"))
    'o../.x./...'
    """
    if game.gravity and type(text) is int:  # as JSON and YAML read 4453
        text = str(text)
    if not isinstance(text, str):
        raise InputError(f"A position is text such as {Board(game)}, not {text!r}.")
    moves = _bare_moves(text)
    if (game.gravity and _COLUMNS_PLAYED.fullmatch(moves)) or _CELLS_PLAYED.fullmatch(moves):
        return Board(game).play_all(parse_line(game, text))
    rows = read_rows(text, game.rows, game.columns)
    if [len(row) for row in rows] != [game.columns] * game.rows:
        raise InputError(
            f"The position {text!r} does not fit {game}: "
            f"it needs {game.rows} rows of {game.columns}"
            + (f", as in {Board(game)}" if not game.is_large else "")
            + (", or the columns played, as in 1121" if game.gravity else "")
            + (", or the cells played, as in a1b2" if game.is_large and not game.gravity else "")
        )
    marks = "".join(rows)
    if strange := sorted(set(marks) - set("xo.")):
        raise InputError(f"The position {text!r} has {strange[0]!r}; use x, o and '.' only.")
    x, o = (frozenset(cell for cell, mark in enumerate(marks) if mark == seat) for seat in SEATS)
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


def parse_line(game: Game, text: str) -> list[int]:
    """Read the cells played or, under gravity, the columns. A move that is not legal raises.

    >>> parse_line(parse_game("gomoku"), "h8 I9")
    [112, 128]
    >>> parse_line(parse_game("connect4"), "1. 4 4 2. 5")
    [38, 31, 39]
    """
    text = _bare_moves(text)
    if game.gravity and _COLUMNS_PLAYED.fullmatch(text):
        return _columns_played(game, text)
    if text.strip() and not _CELLS_PLAYED.fullmatch(text):
        columns = ", or of columns, as in 1121" * game.gravity
        raise InputError(f"{text!r:.60} is not a list of cells, as in a1b2{columns}.")
    named = re.findall("([a-z])([0-9]+)", text.lower())
    return checked_line(game, [(int(row) - 1, ord(letter) - ord("a")) for letter, row in named])


def checked_line(game: Game, places: Iterable[tuple[int, int]]) -> list[int]:
    """The actions of moves that are given by row and column, from 0, if they are all legal."""
    board, line = Board(game), []
    for number, (row, column) in enumerate(places, start=1):
        if not (0 <= row < game.rows and 0 <= column < game.columns):
            raise InputError(
                f"Move {number} is off the board of {game}, which runs from a1 to "
                f"{cell_name(game, game.cells - 1)}."
            )
        line.append(row * game.columns + column)
        try:
            board = board.play(line[-1])
        except InputError as error:
            raise InputError(f"Move {number}, {cell_name(game, line[-1])}: {error}") from None
    return line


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


def move_name(game: Game, cell: int) -> str:
    """As people write a move: under gravity, by its column's number."""
    return str(cell % game.columns + 1) if game.gravity else cell_name(game, cell)


def _bare_moves(text: str) -> str:
    """Without move numbers. Any but 1, 2, 3 and so on may be columns, and so stay."""
    before, *rest = _MOVE_NUMBER.split(text.strip())
    numbers, moves = [*map(int, rest[::2])], rest[1::2]
    is_numbered = not before and all(moves) and numbers == [*range(1, len(numbers) + 1)]
    return _FULL_STOP.sub("", " ".join(moves) if is_numbered else text.strip())


def _columns_played(game: Game, text: str) -> list[int]:
    numbers = text.replace(",", " ").split()
    if len(numbers) == 1 and game.columns <= 9:
        numbers = list(numbers[0])
    board, columns = Board(game), {str(column + 1): column for column in range(game.columns)}
    line = []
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
        line.append(cells[0])
        board = board.play(cells[0])
    return line


def _why_unreachable(board: Board) -> str | None:
    game, occupied = board.game, board.own | board.other
    if Board(game, other=board.own).completed_cells:
        return f"play went on after {board.seat} completed a pattern"
    for cell in sorted(occupied) if game.gravity else ():
        if cell + game.columns < game.cells and cell + game.columns not in occupied:
            return f"the mark on {cell_name(game, cell)} has nothing under it"
    earlier = [one for one in _taken_back(board) if not Board(game, other=one.own).completed_cells]
    if board.completed_cells and not earlier:
        return "the game would have ended before the last move"
    if game.gravity and board.ply and not _lead_back_to_the_start(earlier):
        return "no order of alternating moves stacks the marks that way"
    return None


def _taken_back(board: Board) -> list[Board]:
    """The boards that are one move before this one."""
    game, occupied = board.game, board.own | board.other
    return [
        Board(game, board.other - {cell}, board.own)
        for cell in sorted(board.other)
        if not (game.gravity and cell - game.columns in occupied)
    ]


def _lead_back_to_the_start(pending: list[Board]) -> bool:
    """Whether moves can be undone down to the empty board. A long search counts as yes."""
    seen = set[tuple[frozenset[int], frozenset[int]]]()
    while pending:
        board = pending.pop()
        if not board.ply or len(seen) > _MAX_POSITIONS_TAKEN_BACK:
            return True
        if (board.own, board.other) not in seen:
            seen.add((board.own, board.other))
            pending += _taken_back(board)
    return False
