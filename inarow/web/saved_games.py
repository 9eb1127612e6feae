"""The games that the page saves and opens. A file brings its own game, if it tells which."""

import json
from pathlib import Path

from inarow.errors import InputError
from inarow.game.definition import Game
from inarow.game.text.notation import move_name, parse_game, parse_line
from inarow.game.text.titles import identifier_of
from inarow.protocols.gomocup import is_five_in_a_row
from inarow.protocols.records import own_games_in, text_of
from inarow.protocols.records.common import Record
from inarow.web.catalog import Catalog
from inarow.web.descriptions import endings_for

_PASTED_ENDINGS = {"(": ".sgf", "piskvorky": ".psq", "{": ".jsonl"}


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
    if not file:
        text = content.decode("utf-8-sig", "replace").strip().lower()
        endings = [ending for start, ending in _PASTED_ENDINGS.items() if text.startswith(start)]
        if not text:
            raise InputError("There are no moves to open.")
        if not endings:
            return game, [parse_line(game, text)]
        file = f"pasted{endings[0]}"
    if Path(file).suffix.lower() == ".rec" and not is_five_in_a_row(game):  # it names no board
        game = parse_game("gomoku")
    return own_games_in(content, Path(file), game, catalog.game)
