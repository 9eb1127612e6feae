"""What runs and their configs are called: as their user named them, or else by their settings."""

import re
from collections import Counter
from typing import Any

from inarow.loading.source import LADDER
from inarow.storage.run import Run, default_name

_SEED_FOLDER = re.compile(r"seed[0-9]+")
_NAMED_BY_A_SWEEP = re.compile(r"[\w.]+=.*|sweep-[0-9a-f]{8}")
_MOST_NAMES_JOINED, _MOST_KEYS_TOLD = 3, 4


def config_names(groups: list[tuple[dict[str, Any], list[Run]]]) -> list[str]:
    """A name for each config, which comes as dotted keys with its runs."""
    configs, names = [config for config, _ in groups], []
    for config, runs in groups:
        given = dict.fromkeys(map(_given_name, runs))
        are_named = all(given) and len(given) <= _MOST_NAMES_JOINED
        names.append(", ".join(given) if are_named else _by_settings(config, configs))
    return numbered(names)


def run_name(run: Run, config: str) -> str:
    if (given := _given_name(run)) and given == run.path.resolve().name:
        return f"{given}/" if given in LADDER else given
    return f"{given or config}, seed {run.config.get('seed', 0)}"


def numbered(names: list[str]) -> list[str]:
    """`names`, with a number added to each that occurs more than once."""
    totals, seen = Counter(names), Counter[str]()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(f"{name} #{seen[name]}" if totals[name] > 1 else name)
    return distinct


def _given_name(run: Run) -> str:
    """That of its folder, or for one such as `seed0`, of the folder above; empty if made up."""
    folder = run.path.resolve()
    if _SEED_FOLDER.fullmatch(folder.name):
        return "" if _NAMED_BY_A_SWEEP.fullmatch(folder.parent.name) else folder.parent.name
    return "" if _is_named_by_train(folder.name, run.config) else folder.name


def _is_named_by_train(name: str, config: dict[str, Any]) -> bool:
    game, learner = config.get("game"), config.get("learner", {}).get("name")
    game_name = game.get("name") if isinstance(game, dict) else game
    made_up = default_name(str(game_name), str(learner), config.get("seed", 0))
    return bool(re.fullmatch(rf"{re.escape(made_up)}(-[0-9]+)?", name))


def _by_settings(config: dict[str, Any], configs: list[dict[str, Any]]) -> str:
    """The learner's name, with the settings that tell its configs apart if those are few."""
    learner = config.get("learner.name", "run")
    rivals = [other for other in configs if other.get("learner.name", "run") == learner]
    keys = dict.fromkeys(key for rival in rivals for key in rival)
    varied = [key for key in keys if any(rival.get(key) != config.get(key) for rival in rivals)]
    told = [f"{key.removeprefix('learner.')}={config[key]}" for key in varied if key in config]
    return " ".join([learner, *told]) if len(varied) <= _MOST_KEYS_TOLD else learner
