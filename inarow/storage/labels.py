"""What a run's training had beyond self-play, as the labels of `help`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from inarow.agents.players.minimax_text import LEVELS
from inarow.game.definition import Game
from inarow.inputs import plugins
from inarow.storage.player_text import EXPLOITER, SELF, SNAPSHOTS

_HELP_BY_FAMILY = {
    "perfect": ("solver",),
    "plan": ("solver",),
    "engine": ("engine",),
    "mcts": ("tree-search",),
    "search": ("tree-search", "checkpoint"),
    **dict.fromkeys((plugins.PREFIX.removesuffix(":"), "text"), ("own-player",)),
    **dict.fromkeys((SELF, SNAPSHOTS, "random"), ()),
}


def help_in(config: Mapping[str, Any], game: Game) -> tuple[str, ...]:
    """The labels that follow from a config, given as plain data of any release."""
    labels = []
    for name in opponents_in(config):
        if name == EXPLOITER:
            settings = config.get(EXPLOITER, {})
            labels += [EXPLOITER] if settings.get("guided") else [EXPLOITER, "game-value"]
            labels += ["solver"] if settings.get("solver_nodes") else []
        else:
            labels += _help_from(name, game)
    return merged(sorted(labels))


def opponents_in(config: Mapping[str, Any]) -> Iterator[str]:
    """All who move against the learner at some time, the exploiter's fallback included."""
    for name, weight in config.get("opponents", {}).items():
        if np.any(weight):
            yield name
            if name == EXPLOITER:
                yield config.get(EXPLOITER, {}).get("fallback", SELF)


def merged(*labels: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(label for some in labels for label in some))


def _help_from(player: str, game: Game) -> tuple[str, ...]:
    family, _, rest = "".join(player.lower().split()).partition(":")
    if family != "minimax":
        return _HELP_BY_FAMILY.get(family, ("checkpoint",))
    settings = dict(setting.partition("=")[::2] for setting in rest.split(","))
    # A search that only the clock limits may have reached the end, so it counts as exact.
    depth = LEVELS.get(rest, float(settings.get("depth", game.cells)))
    return ("minimax", "solver") if depth >= game.cells - 1 else ("minimax",)
