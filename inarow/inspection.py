"""What a trained player says of itself."""

from pathlib import Path
from typing import Any

from inarow.agents.learners.found_rules import FoundRules
from inarow.errors import InputError
from inarow.loading import checkpoint_of, found_rules, labels_of
from inarow.storage.checkpoint import Checkpoint


def info(player: str | Path) -> dict[str, Any]:
    """What a checkpoint says of itself, as plain data. This loads no weights and no code.

    The keys are `game`, `learner`, `step`, `games`, `seconds`, `knowledge`, `help`, `parent`,
    `picked_by_solver`, `stopped_by_solver`, `config` and `path`.

    >>> info("pretrained:5x5")["help"]
    ['exploiter', 'solver']
    """
    checkpoint = trained(player)
    knowledge, helped = labels_of(player)
    told = checkpoint.header() | {"path": str(checkpoint.path)}
    return told | {"knowledge": list(knowledge), "help": list(helped)}


def rules(player: str | Path) -> FoundRules:
    """The `patterns`, `misere` and `gravity` that a `patterns` network worked out from its games.

    A pattern is a tuple of actions. They may be incomplete or wrong, above all early in a run.
    """
    checkpoint = trained(player)
    return found_rules(checkpoint, checkpoint.restore(checkpoint.game))


def trained(player: str | Path) -> Checkpoint:
    if not (checkpoint := checkpoint_of(player)):
        raise InputError(f"{player} was not trained. Name a run, a checkpoint or pretrained:3x3.")
    return checkpoint
