"""The interface between a learner and the training loop."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from inarow.agents.episodes import Episodes
from inarow.agents.named_arrays import Arrays
from inarow.agents.notes import Explored
from inarow.agents.players.protocol import ScoreKind, ScoringPlayer, by_cell_or_column
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.agents.search.model import Guide
from inarow.errors import InputError
from inarow.game.arrays import Actions, Masks, Observations, Scores
from inarow.game.tree.equivalence import Equivalence
from inarow.inputs.settings import Settings


class LearnerSettings(Settings):
    """The `learner` section of a config. Each learner adds its own keys, with defaults."""

    name: str


@dataclass(frozen=True)
class Review:
    """What a learner found when it looked over its own play."""

    metrics: dict[str, float]  #: logged under these names
    flawless: bool = False  #: it found no mistake, so an audit may well prove it


OwnSettings = TypeVar("OwnSettings", bound=LearnerSettings)


class Learner(ABC, Generic[OwnSettings]):
    """Plays both seats and learns from finished games, without being told the rules.

    The loop alternates: it calls `explore` for the learner's moves in a round of games, and then
    `learn` once on all of them. Both get `progress`, which runs from 0 to 1 over the run, and
    `rng`; a learner that draws from nothing else resumes exactly.
    """

    settings_class: ClassVar[type[LearnerSettings]] = LearnerSettings
    #: What the learner gets beyond grids, masks, moves and results. It appears in every report.
    knowledge: tuple[str, ...] = ()
    #: Whether `scores` are expected results, from -1 to 1, or unnormalised log probabilities.
    score_kind: ScoreKind = "value"
    #: Whether rules are worked out from its games. That adds the label `rule-family`.
    finds_rules: bool = False
    #: If so, these are they: revised before each `learn`, and saved beside its `weights`.
    found_rules: FoundRules | None = None
    #: If set, a round is played in shards of so many games, on all threads or on a cluster. That
    #: promises that `explore`, `scores` and any model for a search change nothing, and may run on
    #: several threads at once.
    games_per_shard: int | None = None

    def __init__(self, shape: tuple[int, int], settings: OwnSettings, seed: int) -> None:
        self.shape = shape
        self.settings = settings

    @abstractmethod
    def scores(self, observations: Observations, masks: Masks) -> Scores:
        """A float for each cell, (n, cells). Outside training, the best legal one is played."""

    @abstractmethod
    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions | Explored:
        """The legal moves to play in training games, with any notes that `learn` is to get."""

    @abstractmethod
    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        """Improve from a round of games, and return metrics to log, such as losses."""

    @abstractmethod
    def weights(self) -> Arrays:
        """All that `scores` depends on. A checkpoint holds exactly this."""

    @abstractmethod
    def load_weights(self, weights: Arrays) -> None:
        """The inverse of `weights`."""

    def review(self, rng: np.random.Generator) -> Review | None:
        """Called between rounds, for long work. If it returns a `Review`, the run is evaluated.

        Ctrl-C may stop it at any point, and a resumed run calls it again, so it should change the
        learner only as its last act.
        """
        return None

    def position_values(self, observations: Observations, masks: Masks) -> NDArray[np.float32]:
        """(n,): what each position is worth to the side to move, for `openings.candidates`.

        By default it is the best score, or NaN if the scores are no values.
        """
        if self.score_kind != "value":
            return np.full(len(masks), np.nan, np.float32)
        return self.scores(observations, masks).max(axis=1, where=masks != 0, initial=-1)

    def use_symmetries(self, symmetries: NDArray[np.int64]) -> None:
        """Called first if the config allows `symmetry`, with where each one takes each cell.

        The games that `learn` gets are then mirrored at random, whatever is done here.
        """

    def use_rules(self, rules: FoundRules) -> None:
        """Called if it `finds_rules`: first with no patterns, and then whenever they change."""

    def warm_start(self, weights: Arrays, shape: tuple[int, int]) -> None:
        """Start from the `weights` of another run, on a board of `shape`.

        It is called after `use_symmetries`, and before any training.
        """
        if shape != self.shape:
            raise InputError(
                f"{self.settings.name} cannot take what it learned on a {shape[0]}x{shape[1]} "
                "board to another."
            )
        self.load_weights(weights)

    @property
    def symmetries_by_construction(self) -> NDArray[np.int64] | None:
        """(symmetries, cells): moving the cells so moves the scores so, whatever the weights."""
        return None

    def search_model(self) -> Guide:
        """What guides the player `search:N:CHECKPOINT`. A pair of its first two fields will do.

        That player searches the `found_rules`, or without those, the real game.
        """
        raise InputError(
            f"A search needs a network to guide it, and {self.settings.name} has none. "
            "A learner of your own gives one by `search_model`."
        )

    def training_state(self) -> Arrays:
        """What resuming needs beyond the weights, such as an optimiser's moments."""
        return {}

    def load_training_state(self, state: Arrays) -> None:
        """The inverse of `training_state`; called after `load_weights`."""

    # Players and proofs ask for these. They are not in the API, and so have no docstrings.

    @property
    def is_thread_safe(self) -> bool:
        return self.games_per_shard is not None

    @property
    def equivalence(self) -> Equivalence | None:
        symmetries = self.symmetries_by_construction
        return None if symmetries is None else Equivalence(symmetries)


class GreedyPlayer(ScoringPlayer):
    """Plays a learner's scores."""

    def __init__(self, learner: Learner[Any]) -> None:
        self.learner, self.score_kind = learner, learner.score_kind
        self.is_thread_safe = learner.is_thread_safe

    @property
    def equivalence(self) -> Equivalence | None:
        return self.learner.equivalence

    @by_cell_or_column
    def scores(self, observations: Observations, masks: Masks) -> Scores:
        return self.learner.scores(observations, masks)

    def position_values(self, observations: Observations, masks: Masks) -> NDArray[np.float32]:
        return self.learner.position_values(observations, masks)
