"""What the tabular learners share: a value for each move in each grid seen so far."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from inarow.agents.episodes import Episodes
from inarow.agents.learners.base import Learner, LearnerSettings
from inarow.agents.learners.exploration import best_value, between
from inarow.agents.named_arrays import Arrays
from inarow.errors import InputError
from inarow.game.arrays import MAX_CELLS, Actions, Masks, Observations, Scores
from inarow.game.encoding import positions_of
from inarow.game.index import MISSING, PositionIndex
from inarow.kernels.jit import kernel

#: A move's rank is its tries, and then its cell. This is past all of them.
_UNRANKED = 2**32 * MAX_CELLS
_INDEX_BYTES_PER_POSITION = 24


class TableSettings(LearnerSettings):
    #: How far a value moves towards each new target.
    learning_rate: float = Field(1.0, gt=0, le=1)
    #: Below 1, quick wins and slow losses are preferred.
    discount: float = Field(0.95, gt=0, le=1)
    #: The share of exploring moves at the start of the run, and at its end.
    epsilon: float = Field(0.5, ge=0, le=1)
    final_epsilon: float = Field(0.5, ge=0, le=1)
    #: The run stops with a message rather than let the table grow past this.
    memory_mb: int = Field(1024, ge=1, le=32_768)


class TableLearner(Learner[TableSettings]):
    """Keeps the table and explores. A subclass supplies the kernel `update`.

    Exploring picks a grid's least-tried move, which covers a game far sooner than chance does.
    """

    settings_class = TableSettings
    update: Callable[..., tuple[float, int]]

    def __init__(self, shape: tuple[int, int], settings: TableSettings, seed: int) -> None:
        super().__init__(shape, settings, seed)
        self._index = PositionIndex()
        self.values = np.zeros((1, shape[0] * shape[1]), np.float32)
        self._tries = np.zeros(self.values.shape, np.uint32)

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        return _rows_of(self.values, self._index.find(positions_of(observations)))

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions:
        epsilon = between(self.settings.epsilon, self.settings.final_epsilon, progress)
        numbers = (distinct := PositionIndex()).add(positions_of(observations))
        rows = self._index.find(distinct.positions)
        values, tries = (_rows_of(table, rows) for table in (self.values, self._tries))
        return _least_tried(values, tries, numbers, masks, rng.random(len(masks)) < epsilon)

    def _rows_for(self, observations: Observations) -> NDArray[np.int64]:
        """Each grid's row in `values`, which grows to hold the new ones."""
        rows = self._index.add(positions_of(observations))
        if len(self._index) > len(self.values):
            self._grow()
        return rows

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        rows, settings = self._rows_for(episodes.observations), self.settings
        _count_tries(self._tries, rows, episodes.actions, episodes.own)
        games = episodes.masks, episodes.actions, episodes.ends, episodes.results
        squared_error, updates = self.update(
            self.values, rows, *games, settings.learning_rate, settings.discount
        )
        return {"loss": squared_error / updates, "positions": len(self._index)}

    def weights(self) -> Arrays:
        return {"positions": self._index.positions, "values": self.values[: len(self._index)]}

    def load_weights(self, weights: Arrays) -> None:
        self._index = PositionIndex()
        self._index.add(weights["positions"])
        self.values = np.zeros((len(self._index) + 1, self.values.shape[1]), np.float32)
        self.values[:-1] = weights["values"]
        self._tries = np.zeros(self.values.shape, np.uint32)

    def training_state(self) -> Arrays:
        return {"tries": self._tries[: len(self._index)]}

    def load_training_state(self, state: Arrays) -> None:
        self._tries[:-1] = state["tries"]

    def _grow(self) -> None:
        row_bytes = self.values[0].nbytes + self._tries[0].nbytes + _INDEX_BYTES_PER_POSITION
        most = self.settings.memory_mb * 2**20 // row_bytes
        if len(self._index) > most:
            raise InputError(
                f"The table is full: {most:,} positions fill its {self.settings.memory_mb} MB. "
                "Resume with a larger learner.memory_mb, or use a neural learner on this board."
            )
        added = (0, min(2 * len(self._index), most) - len(self.values)), (0, 0)
        self.values, self._tries = np.pad(self.values, added), np.pad(self._tries, added)


def _rows_of(table: NDArray[Any], rows: NDArray[np.int64]) -> NDArray[Any]:
    """A copy, with zeros for a grid that is `MISSING`."""
    taken = table.take(rows, axis=0)
    taken[rows == MISSING] = 0
    return taken


@kernel
def _count_tries(
    tries: NDArray[np.uint32], rows: NDArray[np.int64], actions: Actions, own: NDArray[np.bool_]
) -> None:
    for move in range(len(rows)):
        tries[rows[move], actions[move]] += own[move]


@kernel
def _least_tried(
    values: Scores,
    tries: NDArray[np.uint32],
    rows: NDArray[np.int64],
    masks: Masks,
    exploring: NDArray[np.bool_],
) -> Actions:
    """Pick and count each grid's least-tried move: of all if exploring, else of the equal best."""
    actions, bests = np.empty(len(rows), np.int64), np.full(len(values), np.nan)
    for index, row in enumerate(rows):
        if np.isnan(bests[row]):
            bests[row] = best_value(values[row], masks[index])
        worthwhile = -np.inf if exploring[index] else bests[row]
        least = _UNRANKED
        for cell in range(masks.shape[1]):
            candidate = (masks[index, cell] != 0) & (values[row, cell] >= worthwhile)
            ranked = tries[row, cell] * MAX_CELLS + cell
            least = min(least, ranked if candidate else _UNRANKED)  # a branch would be mispredicted
        actions[index] = least % MAX_CELLS
        tries[row, actions[index]] += 1
    return actions
