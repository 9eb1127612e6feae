"""Keys that are set, but that another key leaves with no effect."""

from collections.abc import Iterator

from inarow.agents.catalog import learner_class
from inarow.agents.learners.base import Learner
from inarow.errors import notify
from inarow.inputs import plugins
from inarow.storage.config import Config
from inarow.storage.player_text import EXPLOITER, SNAPSHOTS


def notify_of_ignored_keys(config: Config) -> None:
    for section, keys, cause in _without_effect(config):
        changed = getattr(config, section).model_dump(exclude_defaults=True)
        if named := [f"{section}.{key}" for key in changed if not keys or key in keys.split()]:
            notify(f"Ignoring {', '.join(named)}: {cause}.")


def _without_effect(config: Config) -> Iterator[tuple[str, str, str]]:
    """A section, its keys (none stands for all), and the cause."""
    opponents, learner = config.weights_at(0), dict(config.learner)
    for name in sorted({EXPLOITER, SNAPSHOTS} - {*opponents}):
        yield name, "", f"'opponents' has no {name}"
    if config.exploiter.guided:
        yield "exploiter", "final_width", "a guided search keeps its width"
    if not config.openings.share:
        yield "openings", "plies candidates", "openings.share is 0"
    if not config.eval.audit_positions:
        yield "eval", "count_failures accuracy_positions solver_nodes", "eval.audit_positions is 0"
    reviews = learner_class(config.learner.name).review is not Learner.review
    if config.eval.audit_when == "unbeaten" and not reviews:
        yield "eval", "audit_when", "this learner makes no review, so only its end is audited"
    if config.learner.name.startswith(plugins.PREFIX):
        return
    if learner.get("network") != "patterns":
        yield "learner", "column_hidden nearby", "only the network 'patterns' uses that"
    if not learner.get("nearby"):
        yield "learner", "min_marks", "learner.nearby is false"
    if learner.get("network", "").startswith(plugins.PREFIX):
        yield "learner", "hidden", "your own network sets its widths"
    if not learner.get("mistakes"):
        yield "learner", "mistake_memory", "learner.mistakes is 0"
    if not config.game.fits_one_word:
        yield "learner", "lookahead", "the exact search takes at most 64 cells"
