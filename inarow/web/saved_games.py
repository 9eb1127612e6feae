"""The games that the page saves and opens. A file brings its own game, if it tells which."""

import json
import re
from contextlib import suppress
from pathlib import Path

from inarow.errors import InputError
from inarow.game.definition import Game
from inarow.game.text.notation import parse_game, parse_line
from inarow.game.text.titles import identifier_of
from inarow.protocols.records import games_in, text_of
from inarow.protocols.records.common import OtherBoardError, Record, is_name_of
from inarow.web.catalog import Catalog
from inarow.web.descriptions import endings_for
from inarow.web.naming import move_name

_PASTED_ENDINGS = {"(": ".sgf", "piskvorky": ".psq", "{": ".jsonl"}
_MOVE_NUMBER = re.compile(r"\b[0-9]+\.")


def saved(game: Game, line: list[int], ending: str) -> str:
    if ending not in endings_for(game):
        raise InputError(f"This game cannot be saved as {ending}.")
    if ending != ".jsonl":
        return text_of(game, Record(line), ending)
    moves = " ".join(move_name(game, move) for move in line)
    return json.dumps({"game": identifier_of(game), "moves": moves}) + "\n"


def opened(
    catalog: Catalog, game: Game, content: bytes, file: str | None
) -> tuple[Game, list[list[int]]]:
    """The game that `content` is of, by default `game`, and the moves of each record in it."""
    text = content.decode("utf-8-sig", "replace").lstrip()
    if not file:
        first = text.lower()
        endings = [ending for start, ending in _PASTED_ENDINGS.items() if first.startswith(start)]
        if not endings:
            return game, [parse_line(game, _MOVE_NUMBER.sub(" ", text))]
        file = f"pasted{endings[0]}"
    named = None
    with suppress(ValueError, KeyError, TypeError, RecursionError):  # `games_in` explains these
        named = json.loads(text.partition("\n")[0])["game"] + ""
    if named:
        game = game if is_name_of(game, named) else catalog.game(named)
        return game, games_in(content, Path(file), game)
    if Path(file).suffix.lower() in {".sgf", ".psq", ".rec"} and ".sgf" not in endings_for(game):
        game = parse_game("gomoku")
    try:
        return game, games_in(content, Path(file), game)
    except OtherBoardError as other:
        game = parse_game(f"{other.size}k5")
        return game, games_in(content, Path(file), game)
