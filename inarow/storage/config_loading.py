"""Builds a config from a preset, a file or a mapping, and `key=value` overrides."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from inarow import configs
from inarow.agents.catalog import learner_settings
from inarow.errors import InputError, suggestion
from inarow.game.text.loading import load_game
from inarow.inputs.defaults import MAX_NODES
from inarow.inputs.settings import as_data
from inarow.inputs.yaml_text import parse_yaml, read_yaml
from inarow.storage.config import Config
from inarow.storage.migration import ONCE_DQN, current_learner
from inarow.storage.player_text import SELF

ConfigLike: TypeAlias = Config | str | Path | Mapping[str, Any]
Overrides: TypeAlias = Iterable[str] | Mapping[str, Any]

_FORMAT_1_NODES = 1_000_000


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
        values["learner"] = learner_settings(current_learner(values["learner"], tell=True))
    return Config.parse(values)


def readings_of(stored: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each resolved config of today that a run's `stored` one may stand for.

    Format 1 had another default for `eval.solver_nodes`, and no `eval.audit_when`. Neither changes
    what is learned.
    """
    config = load_config(stored)
    if "audit_when" in stored.get("eval", {}):
        return [config.plain()]
    nodes = config.eval.solver_nodes
    budgets = dict.fromkeys([nodes, MAX_NODES if nodes == _FORMAT_1_NODES else nodes])
    return [
        load_config(config, {"eval.solver_nodes": budget, "eval.audit_when": when}).plain()
        for budget, when in itertools.product(budgets, ("affordable", "always"))
    ]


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
    values = read_yaml(path)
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
    if key == "learner.name" and value != (earlier := section.get("name", value)):
        if earlier not in ONCE_DQN or value not in ONCE_DQN:
            section.clear()  # those were another learner's settings
        elif section.get("lookahead") == 0:
            del section["lookahead"]
    section[inner_key] = value
