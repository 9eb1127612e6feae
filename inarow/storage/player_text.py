"""Players as a config names them."""

import copy
import os
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from inarow.protocols.engine_player import split_engine_text

#: The opponents that exist only in training.
SELF, SNAPSHOTS, EXPLOITER = "self", "snapshots", "exploiter"

# These never name a folder, even if there is one of that name.
_NAMES = (SELF, SNAPSHOTS, EXPLOITER, "random", "human", "perfect", "minimax", "mcts")
_WRAPPER = re.compile(r"^(search:[^:]+:|sample:[^:]+:|plan:|engine:)?", re.IGNORECASE)


def _as_text(player: Any) -> Any:
    return os.fspath(player) if isinstance(player, os.PathLike) else player


def _absolute(player: str) -> str:
    """A checkpoint's or engine's path made absolute, so that a run resumes from any folder."""
    wrapper, path, settings = _parts(player)
    path = os.path.expanduser(path)
    if player.strip().lower() in _NAMES or not os.path.exists(path):
        return player
    return f"{wrapper}{Path(path).absolute()}{settings}"


def without_folders(player: str) -> str:
    """With only the end of any full path: the file's name, and that of its run.

    >>> without_folders("search:9:/home/me/runs/old/checkpoints/last.safetensors")
    'search:9:.../old/checkpoints/last.safetensors'
    """
    wrapper, text, settings = _parts(player)
    if not (path := Path(text)).is_absolute():
        return player
    kept = path.parts[-3 if path.parent.name == "checkpoints" else -1 :]
    return f"{wrapper}{'/'.join(['...', *kept])}{settings}"


def config_without_folders(config: dict[str, Any]) -> dict[str, Any]:
    """A copy that tells nobody where this machine keeps its files."""
    config = copy.deepcopy(config)
    for section, key in (config, "init"), (config.get(EXPLOITER, {}), "fallback"):
        if section.get(key):
            section[key] = without_folders(section[key])
    if against := config.get("eval", {}).get("against"):
        config["eval"]["against"] = [*map(without_folders, against)]
    if opponents := config.get("opponents"):
        config["opponents"] = {}
        for number, (player, weight) in enumerate(opponents.items(), start=1):
            if (name := without_folders(player)) in config["opponents"]:  # as both are kept
                name = name.replace("...", f"...{number}", 1)
            config["opponents"][name] = weight
    return config


def _parts(player: str) -> tuple[str, str, str]:
    """What stands before a path, the path, and what follows it."""
    _, wrapper, rest = _WRAPPER.split(player, maxsplit=1)
    if str(wrapper).lower() == "engine:":
        return wrapper, *split_engine_text(player)
    return wrapper or "", rest, ""


PlayerText = Annotated[str, BeforeValidator(_as_text), AfterValidator(_absolute)]
