"""Builds a config from a preset, a file or a mapping, and `key=value` overrides."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from inarow import configs
from inarow.agents.catalog import learner_settings
from inarow.errors import InputError, suggestion
from inarow.game.text.loading import load_game
from inarow.inputs.settings import as_data
from inarow.inputs.yaml_text import parse_yaml, read_yaml
from inarow.storage.config import Config
from inarow.storage.migration import current_config, equivalent_overrides
from inarow.storage.player_text import SELF

ConfigLike: TypeAlias = Config | str | Path | Mapping[str, Any]
Overrides: TypeAlias = Iterable[str] | Mapping[str, Any]


def load_config(config: ConfigLike = "3x3", overrides: Overrides = ()) -> Config:
    """A checked config.

    Args:
        config: A preset's name, a YAML file, or a mapping of the same keys.
        overrides: Text such as `seed=1` or `learner.hidden=[64,64]`, whose values are read as YAML,
            or a mapping such as `{"seed": 1, "learner.hidden": [64, 64]}`.

    >>> load_config("3x3-qlearning", ["steps=1e6", "game=4X4"]).steps
    1000000
    """
    values = _plain(config)
    changes, on_large_boards = read_overrides(overrides), values.pop("large_boards", {})
    if not isinstance(on_large_boards, dict) or "game" in on_large_boards:
        raise InputError("'large_boards' holds other keys of a config than 'game'.")
    if on_large_boards and load_game(changes.get("game", values.get("game", "3x3"))).is_large:
        values |= on_large_boards
    for key in sorted(changes, key=lambda key: key != "learner.name"):
        _apply(values, key, changes[key])
    if "learner" in values:
        values["learner"] = learner_settings(values["learner"])
    return Config.parse(values)


def readings_of(stored: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each resolved config of today that a run's `stored` one may stand for."""
    return [load_config(stored, overrides).plain() for overrides in equivalent_overrides(stored)]


def read_overrides(overrides: Overrides) -> dict[str, Any]:
    """Each new value under its dotted key."""
    changes: dict[str, Any] = {}
    for key, value in _changes(overrides):
        if key in changes:
            raise InputError(f"The key {key!r} is overridden twice.")
        changes[key] = as_data(value)
    return changes


def split_override(override: str) -> tuple[str, str]:
    """The key and the value's text. An opponent's name may itself hold `=`."""
    is_weight = override.startswith("opponents.")
    key, equals, text = override.rpartition("=") if is_weight else override.partition("=")
    if not (equals and key.strip()):
        raise InputError(f"{override!r} is not an override. Write key=value, as in seed=1.")
    return key.strip(), text


def _changes(overrides: Overrides) -> Iterator[tuple[str, Any]]:
    if not isinstance(overrides, Mapping):
        texts = [overrides] if isinstance(overrides, str) else overrides
        for key, text in map(split_override, texts):
            yield key, parse_yaml(text, f"the value of {key!r}")
        return
    for key, value in overrides.items():
        if isinstance(value, Mapping) and key not in ("game", "opponents"):
            yield from ((f"{key}.{inner_key}", inner) for inner_key, inner in value.items())
        else:
            yield str(key), value


def _plain(config: ConfigLike) -> dict[str, Any]:
    if isinstance(config, Config):
        return config.plain()
    if isinstance(config, Mapping):
        return as_data(config)
    path = _find_file(config)
    values = current_config(read_yaml(path), tell=True)
    game = values.get("game")
    if isinstance(game, str) and os.path.isfile(path.parent / game):
        values["game"] = path.parent / game
    return values


def _find_file(config: str | Path) -> Path:
    if os.path.isfile(config):
        return Path(config)
    name = str(config).lower().replace("×", "x").removeprefix("configs/").removesuffix(".yaml")
    if name not in configs.preset_names():
        hint = suggestion(name, configs.preset_names())
        raise InputError(f"{str(config)!r} is neither a config file nor a preset. {hint}")
    return configs.FOLDER / f"{name}.yaml"


def _apply(values: dict[str, Any], key: str, value: Any) -> None:
    section_name, dot, inner_key = key.partition(".")
    if not dot:
        values[key] = value
        return
    section = values.setdefault(section_name, {SELF: 1} if section_name == "opponents" else {})
    if not isinstance(section, dict):
        raise InputError(f"Cannot set {key!r}, as {section_name!r} has no keys of its own.")
    if key == "learner.name" and value != section.get("name", value):
        section.clear()  # those were another learner's settings
    section[inner_key] = value
