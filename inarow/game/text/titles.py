"""The names by which people know a game."""

import hashlib
import json

from inarow.game.definition import Game
from inarow.game.text.loading import dump_game
from inarow.game.text.notation import parse_game

_TITLES = {"connect4": "Connect Four", "gomoku": "Gomoku"}


def familiar_text(game: Game) -> str:
    """Game text that uses a well-known name where there is one.

    >>> familiar_text(parse_game("6x7k4+misere+gravity")), familiar_text(parse_game("6x7"))
    ('connect4+misere', '6x7')
    """
    for name in _TITLES if isinstance(dump_game(game), str) else ():
        implied = parse_game(name).name.split("+")
        text = "+".join([name, *(one for one in game.name.split("+")[1:] if one not in implied)])
        if parse_game(text) == game:
            return text
    return game.name


def identifier_of(game: Game) -> str:
    """Game text, or for own patterns, whose name is free text, a checksum of the game."""
    dumped = dump_game(game)
    if isinstance(dumped, str):
        return familiar_text(game)
    return f"own-{hashlib.sha256(json.dumps(dumped).encode()).hexdigest()[:8]}"


def title_of(game: Game) -> str:
    """
    >>> title_of(parse_game("6x7+gravity+misere")), title_of(parse_game("4x4+misere"))
    ('Connect Four + misere', '4x4+misere')
    """
    name, *switches = familiar_text(game).split("+")
    return " + ".join([_TITLES[name], *switches]) if name in _TITLES else game.name
