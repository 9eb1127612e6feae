"""The interface between a learner and the training loop."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from inarow.agents.learners.episodes import Counterexamples, Episodes
from inarow.agents.learners.found_rules import FoundRules
from inarow.agents.players.protocol import ScoreKind, ScoringPlayer
from inarow.errors import InputError
from inarow.game.arrays import Actions, Masks, Observations, Scores
from inarow.settings import Settings

Arrays: TypeAlias = dict[str, NDArray[Any]]
#: What guides a tree search: move probabilities (n, cells), and values for the side to move (n,).
Model: TypeAlias = Callable[[Observations, Masks], tuple[Scores, NDArray[np.float32]]]


class LearnerSettings(Settings):
    """The `learner` section of a config. Each learner adds its own keys, with defaults."""

    name: str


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
    score_kind: ClassVar[ScoreKind] = "value"
    #: The rules that it has worked out from its games, if it is a learner that does so.
    found_rules: FoundRules | None = None

    def __init__(self, shape: tuple[int, int], settings: OwnSettings, seed: int) -> None:
        self.shape = shape
        self.settings = settings

    @abstractmethod
    def scores(self, observations: Observations, masks: Masks) -> Scores:
        """A float for each cell, (n, cells). Outside training, the best legal one is played."""

    @abstractmethod
    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions:
        """The legal moves to play in training games."""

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

    # Not in the API, and so with no docstring: stop playing as in `found.games`, and change little
    # else. On True, the exploiter searches again at once; otherwise training goes on.
    def mend(self, found: Counterexamples, rng: np.random.Generator) -> bool:
        return False

    def use_symmetries(self, symmetries: NDArray[np.int64]) -> None:
        """Called first if the config allows `symmetry`, with where each one takes each cell.

        The games that `learn` gets are then mirrored at random, whatever is done here.
        """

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

    def search_model(self) -> tuple[Model, float]:
        """For the player `search:N:CHECKPOINT`: its guide, and PUCT's constant."""
        raise InputError(
            f"A search needs a network to guide it, and {self.settings.name} has none."
        )

    def training_state(self) -> Arrays:
        """What resuming needs beyond the weights, such as an optimiser's moments."""
        return {}

    def load_training_state(self, state: Arrays) -> None:
        """The inverse of `training_state`; called after `load_weights`."""


class GreedyPlayer(ScoringPlayer):
    """Plays a learner's scores."""

    def __init__(self, learner: Learner[Any]) -> None:
        self.learner, self.score_kind = learner, learner.score_kind

    @property
    def symmetries(self) -> NDArray[np.int64] | None:
        return self.learner.symmetries_by_construction

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        return self.learner.scores(observations, masks)


def nested(prefix: str, arrays: Arrays) -> Arrays:
    """`arrays` with each name put under `prefix/`, so that several sets can share a file."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def unnested(prefix: str, arrays: Arrays) -> Arrays:
    """The inverse of `nested`: only the arrays under `prefix/`."""
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}


def numbered(prefix: str, arrays: Arrays) -> list[Arrays]:
    """The sets of arrays under `prefix/0/`, `prefix/1/` and so on, in one pass."""
    sets: defaultdict[int, Arrays] = defaultdict(dict)
    for name, array in unnested(prefix, arrays).items():
        number, _, rest = name.partition("/")
        sets[int(number)][rest] = array
    return [sets[number] for number in sorted(sets)]
