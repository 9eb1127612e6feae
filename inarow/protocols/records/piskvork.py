"""The two formats of the manager Piskvork, each with a line `x,y,milliseconds` for a move.

.psq    the board's size; the moves, from 1; the players' names, a number, and Gomocup's league
.rec    the players' names; the moves, from 0; a number
"""

import re
from collections.abc import Iterator
from functools import partial

from inarow.errors import InputError
from inarow.game.arrays import SEATS
from inarow.game.definition import Game
from inarow.game.text.notation import checked_line
from inarow.protocols.records.common import Entry, Format, Record, check_size, lines_in, other_rules

_SIZE = re.compile(r"Piskvorky\s+([0-9]{1,4})x([0-9]{1,4})", re.IGNORECASE)
_MOVE = re.compile(r"([0-9]{1,4})\s*,\s*([0-9]{1,4})\s*(,[-+.,0-9\s]*)?")
#: Two numbers begin no name, so such a line was meant for a move.
_LIKE_A_MOVE = re.compile(r"\W*[0-9]+[\s,;:]+-?[0-9]")
_OTHER_LEAGUE = re.compile(r"-?[0-9]+\s*,\s*(renju|standard|caro)", re.IGNORECASE)
#: The format names no rules. A smaller board is more likely to be of one of our other games.
LEAST_USUAL_SIDE = 9
_RULES = {"standard": "exactly five in a row"}


def _psq_games(game: Game, content: bytes) -> Iterator[Entry]:
    first, *rest = [*filter(None, lines_in(content))] or [""]
    if not (size := _SIZE.match(first)):
        raise InputError("A .psq file begins with a line such as: Piskvorky 15x15, 11:11, 0")
    for league in filter(None, map(_OTHER_LEAGUE.match, rest)):
        raise other_rules(game, _RULES.get(league[1].lower(), league[1].lower()))
    rows, columns = int(size[2]), int(size[1])
    check_size(game, rows, columns, means_five_in_a_row=min(rows, columns) >= LEAST_USUAL_SIDE)
    yield "", partial(_moves, game, rest, origin=1)


def _rec_games(game: Game, content: bytes) -> Iterator[Entry]:
    lines = lines_in(content)
    names, rest = lines[:2], [*filter(None, lines[2:])]
    if any(map(_MOVE.fullmatch, names)) or not (rest and _MOVE.fullmatch(rest[0])):
        raise InputError("A .rec file has two lines of names, and then moves such as 7,7,0.")
    yield "", partial(_moves, game, rest, origin=0)


def _moves(game: Game, lines: list[str], origin: int) -> list[int]:
    """Those that `lines` begin with. What follows must hold no more."""
    places = []
    for line in lines:
        if not (move := _MOVE.fullmatch(line)):
            break
        places.append((int(move[2]) - origin, int(move[1]) - origin))
    if any(map(_LIKE_A_MOVE.match, rest := lines[len(places) :])):
        raise InputError(f"{rest[0]!r:.60} is not a move, as in 8,8,0.")
    return checked_line(game, places)


def _as_psq(game: Game, record: Record) -> str:
    size = f"Piskvorky {game.columns}x{game.rows}, 11:11, 0"
    names = map(_name_line, record.players or ())
    return "\n".join([size, *_move_lines(game, record.line, origin=1), *names, "-1"])


def _as_rec(game: Game, record: Record) -> str:
    names = map(_name_line, record.players or SEATS)
    return "\n".join([*names, *_move_lines(game, record.line, origin=0), "-1"])


def _name_line(name: str) -> str:
    """One that no reader takes for a move or a league."""
    line = " ".join(name.split())
    return f"player {line}" if _LIKE_A_MOVE.match(line) or _OTHER_LEAGUE.match(line) else line


def _move_lines(game: Game, line: list[int], origin: int) -> Iterator[str]:
    for row, column in (divmod(move, game.columns) for move in line):
        yield f"{column + origin},{row + origin},0"


PSQ = Format(_psq_games, _as_psq, holds_one_game=True)
REC = Format(_rec_games, _as_rec, holds_one_game=True)
