"""Players as a config names them."""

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
_WRAPPER = re.compile(r"^(search:[0-9]+:|sample:[^:]+:|plan:|engine:)?", re.IGNORECASE)


def _as_text(player: Any) -> Any:
    return os.fspath(player) if isinstance(player, os.PathLike) else player


def _absolute(player: str) -> str:
    """A checkpoint's or engine's path made absolute, so that a run resumes from any folder."""
    _, wrapper, rest = _WRAPPER.split(player, maxsplit=1)
    rest, settings = split_engine_text(player) if str(wrapper).lower() == "engine:" else (rest, "")
    path = os.path.expanduser(rest)
    if player.strip().lower() in _NAMES or not os.path.exists(path):
        return player
    return f"{wrapper or ''}{Path(path).absolute()}{settings}"


PlayerText = Annotated[str, BeforeValidator(_as_text), AfterValidator(_absolute)]
