"""What the tabular learners share: a value for each move in each grid seen so far."""

from collections.abc import Callable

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
from inarow.game.index import PositionIndex
from inarow.kernels.jit import kernel

#: A move's rank is its tries, and then its cell. A power of 2 is quick to divide by.
_ONE_TRY = 1 << MAX_CELLS.bit_length()
_UNRANKED = 2**32 * _ONE_TRY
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
        # The last row is never used, so that its zeros stand for any grid that is `MISSING`.
        self.values = np.zeros((1, shape[0] * shape[1]), np.float32)
        self._tries = np.zeros(self.values.shape, np.uint32)

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        return self.values.take(self._index.find(positions_of(observations)), axis=0)

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions:
        epsilon = between(self.settings.epsilon, self.settings.final_epsilon, progress)
        numbers = (distinct := PositionIndex()).add(positions_of(observations))
        rows = self._index.find(distinct.positions)
        values, tries = self.values.take(rows, axis=0), self._tries.take(rows, axis=0)
        return _least_tried(values, tries, numbers, masks, rng.random(len(masks)) < epsilon)

    def _rows_for(self, observations: Observations) -> NDArray[np.int64]:
        """Each grid's row in `values`, which grows to hold the new ones."""
        rows = self._index.add(positions_of(observations))
        if len(self._index) >= len(self.values):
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
        added = (0, min(2 * len(self._index), most) + 1 - len(self.values)), (0, 0)
        self.values, self._tries = np.pad(self.values, added), np.pad(self._tries, added)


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
    # Nothing here branches on the data, as that would be mispredicted.
    seen_at, actions = np.empty(len(values), np.int64), np.empty(len(rows), np.int64)
    for index, row in enumerate(rows):
        seen_at[row] = index
    worthwhile = np.full((len(values), 2), -np.inf, np.float32)  # if not exploring, and if so
    for distinct, seen in enumerate(seen_at):
        worthwhile[distinct, 0] = best_value(values[distinct], masks[seen])
    for index, row in enumerate(rows):
        threshold, least = worthwhile[row, int(exploring[index])], _UNRANKED
        for cell in range(masks.shape[1]):
            ruled_out = (masks[index, cell] == 0) | (values[row, cell] < threshold)
            least = min(least, ruled_out * _UNRANKED + tries[row, cell] * _ONE_TRY + cell)
        actions[index] = least % _ONE_TRY
        tries[row, actions[index]] += 1
    return actions
