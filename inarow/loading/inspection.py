"""What a trained player says of itself."""

from typing import Any

from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.loading.players import found_rules
from inarow.loading.source import PlayerLike, checkpoint_of, resolve


def info(player: PlayerLike) -> dict[str, Any]:
    """What a checkpoint says of itself, as plain data. This loads no weights and no code.

    The keys are `game`, `learner`, `step`, `games`, `exploiter_positions`, `seconds`, `knowledge`,
    `help`, `parent`, `picked_by_solver`, `stopped_by_solver`, `version`, `config` and `path`.

    >>> info("pretrained:5x5")["help"]
    ['exploiter', 'game-value', 'solver']
    """
    source = resolve(player)
    checkpoint = checkpoint_of(source)
    labels = {"knowledge": list(source.knowledge), "help": list(checkpoint.help)}
    return checkpoint.header() | labels | {"path": str(checkpoint.path)}


def rules(player: PlayerLike, *, learner: str | None = None) -> FoundRules:
    """The `patterns`, `misere` and `gravity` that a learner worked out from its games.

    A pattern is a tuple of actions. They may be incomplete or wrong, above all early in a run.

    Args:
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
    """
    checkpoint = checkpoint_of(player)
    return found_rules(checkpoint, checkpoint.restore(checkpoint.game, learner))
