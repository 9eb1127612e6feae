"""Games as users give them and as files store them: text, a mapping, or a YAML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from inarow.errors import InputError
from inarow.game.definition import Game
from inarow.game.text.notation import parse_game
from inarow.inputs.settings import Settings
from inarow.inputs.yaml_text import read_yaml

GameLike: TypeAlias = Game | str | Path | Mapping[str, Any]

_OR_A_FILE = " Or name a game file, which ends in .yaml."


class _OwnGame(Settings):
    rows: int
    columns: int
    patterns: list[Any]
    misere: bool = False
    gravity: bool = False
    name: str | None = None


def load_game(game: GameLike) -> Game:
    """A game from text such as `6x7+gravity`, or from own patterns in a mapping or a YAML file.

    >>> load_game({"rows": 1, "columns": 3, "patterns": [[0, 1], [1, 2]]}) == load_game("1x3k2")
    True
    """
    if isinstance(game, Game):
        return game
    if isinstance(game, Mapping):
        return Game(**_OwnGame.parse(game, "game").model_dump())
    if not isinstance(game, str | Path):
        raise InputError(f"{game!r} is not a game. Write rows x columns, as in 3x3.{_OR_A_FILE}")
    if isinstance(game, str) and not game.lower().endswith((".yaml", ".yml")):
        return parse_game(game, _OR_A_FILE)
    if not Path(game).is_file():
        raise InputError(f"The game file {game} does not exist.")
    return load_game({"name": Path(game).stem, **read_yaml(Path(game))})


def dump_game(game: Game) -> str | dict[str, Any]:
    """Plain data from which `load_game` makes the same game, with no file needed."""
    try:
        if parse_game(game.name) == game:
            return game.name
    except InputError:
        pass  # the name of a game with own patterns is free text
    plain = {name: getattr(game, name) for name in _OwnGame.model_fields}
    return plain | {"patterns": [list(pattern) for pattern in game.patterns]}
