"""Brings what earlier releases stored or accepted up to date. A key that is missing needs nothing.

format 1, release 0.1.0    no `help`
format 2, release 0.2.0    the planner is `dqn` with a look-ahead; no `planning`, no `game-value`
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from inarow.agents.named_arrays import Arrays
from inarow.errors import notify
from inarow.game.definition import Game
from inarow.storage.labels import help_in, merged, opponents_in
from inarow.storage.player_text import SELF

_RELEASES = {1: "0.1.0", 2: "0.2.0"}
ONCE_DQN = ("dqn", "planner")
#: The keys that now belong to only one of those two learners, with the defaults that `dqn` had.
_ONLY_FOR: dict[str, dict[str, float]] = {
    "dqn": {"replay_memory": 32},
    "planner": {"lookahead": 0, "order_weight": 0.1, "action_gap": 0.05, "mistakes": 128}
    | {"mistake_memory": 50_000, "position_memory": 100_000}
    | {"mending": 0, "mending_nodes": 2_000_000},
}
_LATER_KEYS: dict[str, dict[str, Any]] = {
    "learner": {"decay_steps": None, "nearby": False},
    "openings": {"candidates": 1},
    "eval": {"early": True},
}
_RENAMED_ARRAYS = {
    "learner/finder/harmless": "learner/finder/negatives",
    "learner/finder/deciding": "learner/finder/positives",
    "learner/recent/settled": "learner/recent/solved",
    "learner/mistakes/settled": "learner/mistakes/solved",
    "learner/mended/leads": "learner/mended/margins",
    "opponents/updated/snapshots": "opponents/snapshot_at",
    "opponents/updated/exploiter": "opponents/exploiter/last_due",
}


def current_learner(section: Any, tell: bool = False) -> Any:
    """A `learner` section in which `dqn` has no look-ahead, and `planner` has one."""
    if not (isinstance(section, Mapping) and (named := section.get("name")) in ONCE_DQN):
        return section
    plans = section.get("lookahead", named == "planner") not in (0, "0")
    name, other = ("planner", "dqn") if plans else ("dqn", "planner")
    dropped = {key: value for key, value in section.items() if key in _ONLY_FOR[other]}
    if tell and name != named:
        notify(f"With learner.lookahead={section['lookahead']}, the learner is {name}.")
    if tell and (lost := [f"learner.{k}" for k, v in dropped.items() if v != _ONLY_FOR[other][k]]):
        notify(f"Ignoring {', '.join(lost)}: only {other} uses that, and the learner is {name}.")
    return {key: value for key, value in section.items() if key not in dropped} | {"name": name}


def current_config(config: dict[str, Any]) -> dict[str, Any]:
    return {key: current_learner(old) if key == "learner" else old for key, old in config.items()}


def with_earlier_keys(config: dict[str, Any], **more: str) -> dict[str, Any]:
    """With all the keys that `dqn` had in format 2, for the programs that rely on them."""
    if config.get("learner", {}).get("name") not in ONCE_DQN:
        return config
    return config | {"learner": _ONLY_FOR["dqn"] | _ONLY_FOR["planner"] | config["learner"] | more}


def without_later_keys(config: dict[str, Any]) -> dict[str, Any]:
    """Without the keys that format 2 lacked, where they have their defaults."""
    return config | {
        name: dict(item for item in config[name].items() if item not in later.items())
        for name, later in _LATER_KEYS.items()
    }


def current_description(header: dict[str, Any], game: Game) -> dict[str, Any]:
    """Of a checkpoint. The labels that its release did not have follow from its config."""
    if header["format"] not in _RELEASES:
        return header
    config = current_config(header["config"])
    plans = header["learner"] == "dqn" and config.get("learner", {}).get("name") == "planner"
    # The first AlphaZero took the policy for an opponent's position from a mirror image of it.
    opposed = set(opponents_in(config)) - {SELF} and len(game.symmetries) > 1
    mirrored = header["format"] == 1 and header["learner"] == "alphazero" and bool(opposed)
    return header | {
        "config": config,
        "learner": "planner" if plans else header["learner"],
        "knowledge": merged(header["knowledge"], ["planning"] * plans, ["symmetry"] * mirrored),
        "help": merged(help_in(config, game), header.get("help", ())),
        "version": _RELEASES[header["format"]],
    }


def current_arrays(arrays: Arrays, trainer: Mapping[str, Any]) -> Arrays:
    """Of a resume file of format 1 or 2, whose plain part is `trainer`."""
    arrays = {_RENAMED_ARRAYS.get(name, name): array for name, array in arrays.items()}
    arrays.pop("opponents/snapshots/count", None)
    if "learner/recent/solved" in arrays:  # the planner's table starts empty
        arrays["learner/transpositions"] = np.array(0)
    # The exploiter's phase was kept as the steps at which each phase last began.
    searched, mended, unbeaten = (
        trainer.get(f"{mark}_at") == trainer["step"] for mark in ("searched", "mended", "unbeaten")
    )
    found = searched and arrays["opponents/exploiter/fresh"] > 0
    phases = {3: unbeaten, 1: found, 2: mended and not searched}  # by their numbers in `Phase`
    missing: Arrays = {
        "snapshot_at": np.array(-1),
        "exploiter/phase": np.select([*phases.values()], [*phases]),
        "exploiter/width": arrays.get("opponents/exploiter/widths", np.array(0)).max(),
        "exploiter/goals": np.zeros(2, np.int8),
        "exploiter/sample": np.zeros((0, 2), np.int64),
    }
    return {f"opponents/{name}": array for name, array in missing.items()} | arrays
