"""Notes whose rules a learner searches, so that its labels follow from what it did."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.game.rules import RuleSet

_labels: ContextVar[set[str] | None] = ContextVar("labels", default=None)


@contextmanager
def noting_searches(labels: set[str]) -> Iterator[None]:
    """Add to `labels` the `knowledge` that each search within this block amounts to."""
    token = _labels.set(labels)
    try:
        yield
    finally:
        _labels.reset(token)


def note_search_of(rules: RuleSet) -> None:
    if (labels := _labels.get()) is not None:
        labels.add("planning" if isinstance(rules, FoundRules) else "simulator")
