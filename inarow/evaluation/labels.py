"""What a trained player had, which goes with each of its results."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

import numpy as np

from inarow.evaluation.wording import NOTHING, listed
from inarow.loading.source import Source

#: The checkpoint that a run started from: its `source`, `game`, `learner`, `step` and `games`.
Parent: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Training:
    """How a checkpoint came about."""

    learner: str
    step: int
    games: int
    seconds: float
    knowledge: tuple[str, ...]  #: what it has beyond grids, masks, moves and results
    help: tuple[str, ...]  #: what its training had beyond self-play and random moves
    parent: Parent | None
    opponents: dict[str, float | list[float]]  #: weights; a pair is the run's first and last
    openings: dict[str, float]  #: the `share` of games that opened with up to `plies` random moves
    picked_by_solver: bool
    stopped_by_solver: bool
    exploiter_positions: int | None  #: of the real game, if an exploiter counted them

    def opponents_in_words(self) -> str:
        """Each one's share of the games; where that moved, at the run's start and at its end."""
        weights = np.array([np.resize(weight, 2) for weight in self.opponents.values()], float)
        shares = weights / np.maximum(weights.sum(axis=0), 1e-300)
        named = [
            f"{name} {' to '.join(dict.fromkeys(f'{share:.0%}' for share in ends))}"
            for name, ends in zip(self.opponents, shares, strict=True)
            if ends.any()
        ]
        return ", ".join(named) or NOTHING

    def openings_in_words(self) -> str:
        share, plies = self.openings.get("share"), self.openings.get("plies")
        kinds = ["the exploiter's lines"] if np.any(self.opponents.get("exploiter", 0)) else []
        games = "the other games" if kinds else "games"
        kinds += [f"up to {plies} random moves in {share:.0%} of {games}"] if share else []
        return "; ".join(kinds) or "none"


@dataclass(frozen=True, kw_only=True, repr=False)
class Labelled:
    """A result with its player's labels, as in `Training`; all None unless that is a checkpoint."""

    knowledge: tuple[str, ...] | None = None
    help: tuple[str, ...] | None = None
    step: int | None = None
    parent: Parent | None = None

    def labels_in_words(self) -> list[str]:
        """A sentence on a trained player, and none on another."""
        if self.step is None:
            return []
        start = f" Started from {parent_in_words(self.parent)}." * bool(self.parent)
        return [f"At step {self.step:,}. {had(self.knowledge, self.help)}{start}"]


def had(knowledge: Sequence[str] | None, help: Sequence[str] | None) -> str:
    return f"Knowledge: {listed(knowledge)}. Help: {listed(help)}."


def parent_in_words(saved: Parent | None) -> str:
    if not saved:
        return NOTHING
    origin = "step {step:,} on {game}".format(**saved) if saved["game"] else "a plain state dict"
    return f"{saved['source']} ({origin})"


def training_of(source: Source) -> Training | None:
    if not (saved := source.checkpoint):
        return None
    known: dict[str, Any] = {"opponents": {}, "openings": {}} | saved.config | vars(saved)
    known["knowledge"] = source.knowledge
    known["parent"] = saved.parent and vars(saved.parent)
    return Training(**{field.name: known[field.name] for field in fields(Training)})


def labels_in(training: Training | None) -> dict[str, Any]:
    """The fields of `Labelled`."""
    return {field.name: training and getattr(training, field.name) for field in fields(Labelled)}
