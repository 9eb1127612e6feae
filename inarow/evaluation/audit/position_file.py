"""Reads the positions that a user wants accuracy measured on, and any results that come with them.

A line is position text, or a JSON object. For Connect Four it may also be as in Pascal Pons's test
sets, in Kaggle's scored moves for ConnectX, or in John Tromp's data set at UCI.
"""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.errors import InputError, notify
from inarow.game.arrays import LOSS, RESULT_NAMES, RESULTS_BY_NAME, TIE, WIN
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.loading import load_game
from inarow.game.text.notation import parse_position
from inarow.inputs.text_files import read_lines
from inarow.solver.solver import ILLEGAL, UNKNOWN

_SCORED = re.compile(r"\s*([0-9]+)\s+([+-]?[0-9]+)\s*")
_TWO_COLUMNS = re.compile(r"\s*[1-9]\s+[1-9]\s*")
_UCI_ROW = re.compile(r"((?:[xob],)+)(win|loss|draw)")
_LETTERS = {"W": WIN, "T": TIE, "L": LOSS, "-": ILLEGAL}


class ListedPosition(NamedTuple):
    """Results are for the side to move, and UNKNOWN where the file has none."""

    place: str  #: the file and the line
    board: Board
    value: int
    move_values: NDArray[np.int8]


def read_positions(game: Game, path: Path) -> list[ListedPosition]:
    """The file's positions of `game`. Those that name another game are left out, with a notice."""
    lines = read_lines(path)
    # `7 2` could be two moves, so the other lines decide whether it ends with a score.
    may_be_scored = game.gravity and game.columns <= 9
    scored = may_be_scored and any(
        _SCORED.fullmatch(s) and not _TWO_COLUMNS.fullmatch(s) for s in lines
    )
    entries, left_out = [], 0
    for number, line in enumerate(lines, start=1):
        if line.strip():
            place = f"{path}, line {number}"
            try:
                fields = _fields(game, line, scored)
                if _is_for(game, fields.get("game"), path.parent):
                    entries.append(_entry(game, fields, place))
                else:
                    left_out += 1
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
    if not entries:
        raise InputError(f"{path} has no position of {game}. Is --game right?")
    if left_out:
        notify(f"Lines of {path} that are for games other than {game} are left out: {left_out:,}.")
    return entries


def letters_of(game: Game, move_values: NDArray[np.int8]) -> str:
    """As a line's "moves" has them."""
    letters = {value: letter for letter, value in _LETTERS.items()}
    return "/".join(
        "".join(map(letters.__getitem__, row)) for row in move_values.reshape(game.shape)
    )


def _fields(game: Game, line: str, scored: bool) -> dict[str, Any]:
    if parts := _UCI_ROW.fullmatch(re.sub(r"[\s\"]", "", line.lower())):
        return _from_uci(game, parts[1].split(",")[:-1], parts[2])
    if scored and (parts := _SCORED.fullmatch(line)):
        return {"position": parts[1], "value": RESULT_NAMES[int(np.sign(float(parts[2])))]}
    if not line.lstrip().startswith("{"):
        return {"position": line}
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        raise InputError('Expected JSON such as {"position": "x../.o./..."}.') from None
    is_kaggles = isinstance(fields.get("board"), list) and "position" not in fields
    return _from_kaggle(game, fields) if is_kaggles else fields


def _from_uci(game: Game, marks: list[str], outcome: str) -> dict[str, Any]:
    """The cells go up each column in turn, and the outcome is x's."""
    if len(marks) != game.cells:
        raise InputError(f"The row has {len(marks)} cells, but {game} has {game.cells}.")
    rows = np.reshape(marks, game.shape[::-1]).T[::-1]
    sign = 1 if marks.count("x") == marks.count("o") else -1
    position = "/".join(map("".join, rows)).replace("b", ".")
    return {"position": position, "value": RESULT_NAMES[sign * RESULTS_BY_NAME.get(outcome, TIE)]}


def _from_kaggle(game: Game, fields: dict[str, Any]) -> dict[str, Any]:
    """The board has 1 for x and 2 for o, from the top. A score's sign is the mover's result."""
    board, scores = fields["board"], fields.get("move score")
    if not (game.gravity and _are_numbers(board, game.cells) and set(board) <= {0, 1, 2}):
        raise InputError(
            f'"board" needs a game with gravity, and 0, 1 or 2 for each cell. Is {game} right?'
        )
    rows = np.array([*".xo"])[np.reshape(board, game.shape).astype(int)]
    found = {"position": "/".join(map("".join, rows))}
    if scores is None:
        return found
    if not _are_numbers(scores, game.columns):
        raise InputError(f'"move score" needs a number for each of {game.columns} columns.')
    results = (
        "-" if top else "TWL"[(s > 0) - (s < 0)] for top, s in zip(board, scores, strict=False)
    )
    return found | {"results": "".join(results)}


def _are_numbers(given: Any, count: int) -> bool:
    return type(given) is list and [type(one) in (int, float) for one in given] == [True] * count


def _is_for(game: Game, named: Any, folder: Path) -> bool:
    if named in (None, game.name):
        return True
    is_file = isinstance(named, str) and named.lower().endswith((".yaml", ".yml"))
    return load_game(folder / named if is_file else named) == game


def _entry(game: Game, fields: dict[str, Any], place: str) -> ListedPosition:
    if (text := fields.get("position", fields.get("columns"))) is None:
        raise InputError('The line has neither "position" nor "columns".')
    board = parse_position(game, text)
    if board.finished:
        raise InputError(f"The game is over in {board}, so there is no move to judge.")
    if (name := fields.get("value")) not in (None, *RESULTS_BY_NAME):
        raise InputError(f'"value" is win, tie or loss, not {name!r}.')
    value, legal = RESULTS_BY_NAME.get(str(name), UNKNOWN), board.observe()[1][0] != 0
    given = np.full(game.cells, LOSS if value == LOSS else UNKNOWN)
    if isinstance(moves := fields.get("moves"), str):
        given = _letters(moves, legal)
    elif isinstance(by_column := fields.get("results"), str) and game.gravity:
        given = np.tile(_letters(by_column, legal.reshape(game.shape).any(axis=0)), game.rows)
    return ListedPosition(place, board, value, np.where(legal, given, ILLEGAL).astype(np.int8))


def _letters(text: str, legal: NDArray[np.bool_]) -> NDArray[np.int64]:
    values = np.array([_LETTERS.get(mark, UNKNOWN) for mark in text.upper() if mark not in "/ "])
    if UNKNOWN in values or not np.array_equal(values != ILLEGAL, legal):
        raise InputError(f"{text!r} needs W, T or L for each legal move, and - for each other.")
    return values
