"""Brings what earlier releases stored up to date. No other module knows their formats.

format 1, release 0.1.0    no `help`; a resume file does not describe its run
format 2, release 0.2.0    the planner is `dqn` with a look-ahead; no `planning`, no `game-value`
format 3, release 0.3.0    the planner mends, `dqn` can replay, and the prover learns no values

A config has no number, so it is known by its keys. A key that is missing takes its default.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from inarow.agents.named_arrays import Arrays
from inarow.errors import notify
from inarow.game.definition import Game
from inarow.inputs import plugins
from inarow.inputs.defaults import MAX_NODES
from inarow.storage.labels import help_in, merged, opponents_in
from inarow.storage.player_text import SELF

_UNNAMED_RELEASES = {1: "0.1.0", 2: "0.2.0"}
_FORMAT_1_NODES = 1_000_000
_FOLDED_OPPONENTS = re.compile(r"^opponents: \{.*(\n +.*)+", re.MULTILINE)
#: Those of format 2's `dqn` that now belong to the planner alone.
_PLANNERS_KEYS = "lookahead", "order_weight", "mistakes", "mistake_memory", "position_memory"
#: Keys of `dqn` and `planner` that are gone: those that turned on a method, and its settings.
_RETIRED_METHODS = "replays", "mending", "action_gap"
_RETIRED_SETTINGS = "replay_memory", "mending_nodes"
_RENAMED_ARRAYS = {
    "learner/finder/harmless": "learner/finder/negatives",
    "learner/finder/deciding": "learner/finder/positives",
    "learner/recent/settled": "learner/recent/solved",
    "learner/mistakes/settled": "learner/mistakes/solved",
    "opponents/updated/snapshots": "opponents/snapshot_at",
    "opponents/updated/exploiter": "opponents/exploiter/last_due",
}


def unfolded(config_text: str) -> str:
    """Format 1 folded long lines, even inside an opponent's path, which YAML does not allow."""
    return _FOLDED_OPPONENTS.sub(lambda folded: re.sub(r"\s*\n +", " ", folded[0]), config_text)


def current_config(config: dict[str, Any], tell: bool = False) -> dict[str, Any]:
    """Of a file, a run or a checkpoint. With `tell`, a change of method gets a notice."""
    learner = config.get("learner")
    if not isinstance(learner, Mapping):
        return config
    if learner.get("name") == "prover" and _is_resolved(config):
        return config | {"learner": {**learner, "samples": learner.get("samples", 0)}}
    if not str(learner.get("name")).startswith(("prover", plugins.PREFIX)):
        config = _with_paced_audits(config)
    retired = _RETIRED_METHODS + _RETIRED_SETTINGS
    if learner.get("name") not in ("dqn", "planner") or not any(key in learner for key in retired):
        return config
    plans = learner["name"] == "planner" or bool(learner.get("lookahead"))
    dropped = retired if plans else retired + _PLANNERS_KEYS
    current = {key: value for key, value in learner.items() if key not in dropped}
    used = [key for key in _RETIRED_METHODS if learner.get(key) and (plans or key == "replays")]
    if tell and used:
        notify(f"Ignoring learner.{', learner.'.join(used)}, which inarow no longer has.")
    current["name"] = "planner" if plans else "dqn"
    return config | {"learner": current}


def _is_resolved(config: Mapping[str, Any]) -> bool:
    """Whether inarow wrote it, with every key."""
    return {"init", "threads", "snapshots", "exploiter"} <= config.keys()


def _with_paced_audits(config: dict[str, Any]) -> dict[str, Any]:
    """A guided exploiter called for the audit, once it had searched a whole tree in vain."""
    match config:
        case {"exploiter": {"guided": True}, "eval": {"audit_when": "unbeaten"} as evaluation}:
            return config | {"eval": {**evaluation, "audit_when": "affordable"}}
    return config


def equivalent_overrides(stored: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Overrides under each of which a `stored` config is still that of its run.

    Up to format 3 the default was one thread. Format 1 had another default for `eval.solver_nodes`,
    and no `eval.audit_when`. None of these changes what is learned.
    """
    evaluation = stored.get("eval", {})
    threads: list[dict[str, Any]] = [{}, {"threads": None}] if stored.get("threads") == 1 else [{}]
    if "audit_when" in evaluation:
        return threads
    changed_default = evaluation.get("solver_nodes") == _FORMAT_1_NODES
    budgets = [{}, {"eval.solver_nodes": MAX_NODES}] if changed_default else [{}]
    return [
        {**count, **budget, "eval.audit_when": when}
        for count in threads
        for budget in budgets
        for when in ("affordable", "always")
    ]


def current_description(header: dict[str, Any], game: Game) -> dict[str, Any]:
    """Of a checkpoint. The labels that its release did not have follow from its config."""
    config = current_config(header["config"])
    if header["format"] not in _UNNAMED_RELEASES:
        return header | {"config": config}
    plans = header["learner"] == "dqn" and config.get("learner", {}).get("name") == "planner"
    # The first AlphaZero took the policy for an opponent's position from a mirror image of it.
    opposed = set(opponents_in(config)) - {SELF} and len(game.symmetries) > 1
    mirrored = header["format"] == 1 and header["learner"] == "alphazero" and bool(opposed)
    return header | {
        "config": config,
        "learner": "planner" if plans else header["learner"],
        "knowledge": merged(header["knowledge"], ["planning"] * plans, ["symmetry"] * mirrored),
        "help": merged(help_in(config, game), header.get("help", ())),
        "version": _UNNAMED_RELEASES[header["format"]],
    }


def current_save(header: dict[str, Any], checkpoints: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """Of a resume file. In format 1, any of the headers of its run's `checkpoints` describes it."""
    if "checkpoint" in header:
        return header
    return header | {"checkpoint": next(iter(checkpoints), None), "main_rows": []}


def current_arrays(arrays: Arrays, cells: int) -> Arrays:
    """Of a resume file, for a game of so many `cells`. Those that nothing reads do no harm."""
    arrays = {_RENAMED_ARRAYS.get(name, name): array for name, array in arrays.items()}
    arrays.pop("opponents/snapshots/count", None)
    missing: Arrays = {"opponents/snapshot_at": np.array(-1)}
    if any(name.startswith("learner/network/") for name in arrays):
        missing["learner/gradient_steps"] = np.array(0)
    if "learner/recent/solved" in arrays:  # the planner's table starts empty
        missing["learner/transpositions"] = np.array(0)
    if {"learner/round", "learner/finder/negatives"} <= arrays.keys():  # the prover
        missing |= {
            "learner/samples/positions": np.empty((0, 2), np.int64),
            "learner/samples/legal": np.empty(0, np.int64),
            "learner/samples/values": np.empty((0, cells), np.float32),
            "learner/samples/losses": np.empty(0, np.float32),
        }
    return missing | arrays
