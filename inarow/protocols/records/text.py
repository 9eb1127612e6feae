"""A game on each line: the cells played, JSON that holds them, or a manager's opening."""

import json
import re
from collections.abc import Iterator
from functools import partial

from inarow.errors import InputError
from inarow.game.arrays import SEATS
from inarow.game.definition import Game
from inarow.game.text.notation import checked_line, parse_line
from inarow.game.text.titles import identifier_of
from inarow.protocols.records.common import (
    Entry,
    Format,
    Record,
    as_cells,
    is_name_of,
    lines_in,
    other_rules,
)

_OFFSET = re.compile(r"([+-]?[0-9]{1,4})\s*,\s*([+-]?[0-9]{1,4})")
_OFFSETS = re.compile(rf"{_OFFSET.pattern}([,\s]+{_OFFSET.pattern})*,?")
_NUMBERED = re.compile(r"1\.\s*\S")


def _games(game: Game, content: bytes) -> Iterator[Entry]:
    """A game with numbered moves goes on to an empty line, or to the next first move."""
    games, goes_on = list[tuple[int, list[str]]](), False
    for number, line in enumerate(lines_in(content), start=1):
        is_numbered = bool(_NUMBERED.match(line))
        if line and goes_on and not is_numbered:
            games[-1][1].append(line)
            continue
        if line:
            games.append((number, [line]))
        goes_on = is_numbered
    for number, lines in games:
        yield f", line {number}", partial(_moves, game, " ".join(lines))


def _moves(game: Game, line: str) -> list[int]:
    if line.startswith("{"):
        return _from_json(game, line)
    if _OFFSETS.fullmatch(line) and not game.gravity:  # where such numbers are columns
        return _from_offsets(game, line)
    return parse_line(game, line)


def _from_json(game: Game, line: str) -> list[int]:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        fields = {}
    if (name := fields.get("game")) and not is_name_of(game, str(name)):
        raise other_rules(game, str(name), str(name))
    if not isinstance(moves := fields.get("moves"), str):
        raise InputError('Expected JSON such as {"moves": "h8i9"}.')
    return parse_line(game, moves)


def _from_offsets(game: Game, line: str) -> list[int]:
    """Each `x,y` counts from the middle of the board."""
    row, column = game.rows // 2, game.columns // 2
    return checked_line(game, [(row + int(y), column + int(x)) for x, y in _OFFSET.findall(line)])


def _as_plain(game: Game, record: Record) -> str:
    return as_cells(game, record.line)


def _as_json(game: Game, record: Record) -> str:
    fields: dict[str, object] = {"game": identifier_of(game), "moves": as_cells(game, record.line)}
    if record.players:
        fields |= zip(SEATS, record.players, strict=True)
        fields["opening"] = as_cells(game, record.line[: record.opening])
        fields |= {"result": record.outcome(game), "forfeited": record.forfeited}
    return json.dumps(fields)


PLAIN, JSON = Format(_games, _as_plain), Format(_games, _as_json)
