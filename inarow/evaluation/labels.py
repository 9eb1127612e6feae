"""What a trained player had, which goes with each of its results."""

from dataclasses import dataclass, fields
from typing import Any, TypeAlias

from inarow.evaluation.players import PlayerLike, text_of
from inarow.loading import checkpoint_of, labels_of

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


@dataclass(frozen=True, kw_only=True, repr=False)
class Labelled:
    """A result with its player's labels, as in `Training`; all None unless that is a checkpoint."""

    knowledge: tuple[str, ...] | None = None
    help: tuple[str, ...] | None = None
    step: int | None = None
    parent: Parent | None = None


def training_of(player: PlayerLike) -> Training | None:
    if (text := text_of(player)) is None or (saved := checkpoint_of(text)) is None:
        return None
    known: dict[str, Any] = {"opponents": {}, "openings": {}} | saved.config | vars(saved)
    known["knowledge"], known["help"] = labels_of(text)
    known["parent"] = saved.parent and vars(saved.parent)
    return Training(**{field.name: known[field.name] for field in fields(Training)})


def labels_in(training: Training | None) -> dict[str, Any]:
    """The fields of `Labelled`."""
    return {field.name: training and getattr(training, field.name) for field in fields(Labelled)}
