"""What the tabular learners share: a value for each move in each grid seen so far."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from inarow.agents.learners.base import Arrays, Learner, LearnerSettings
from inarow.agents.learners.exploration import between, sometimes_random
from inarow.envs.arrays import Actions, Masks, Observations, Scores
from inarow.envs.encoding import positions_of
from inarow.envs.index import MISSING, PositionIndex
from inarow.envs.player import best_moves
from inarow.errors import InputError
from inarow.jit import lean_kernel

_INDEX_BYTES_PER_POSITION = 24


class TableSettings(LearnerSettings):
    #: How far a value moves towards each new target.
    learning_rate: float = Field(1.0, gt=0, le=1)
    #: Below 1, quick wins and slow losses are preferred.
    discount: float = Field(0.95, gt=0, le=1)
    #: The value of a move that was never played. An optimistic one gets every move tried.
    initial_value: float = Field(0.0, ge=-1, le=1)
    #: The share of random moves at the start of the run, and at its end.
    epsilon: float = Field(0.3, ge=0, le=1)
    final_epsilon: float = Field(0.3, ge=0, le=1)
    #: The run stops with a message rather than let the table grow past this.
    memory_mb: int = Field(1024, ge=1, le=32_768)


OwnSettings = TypeVar("OwnSettings", bound=TableSettings)


class TableLearner(Learner[OwnSettings]):
    """Keeps the table and explores by epsilon-greedy. A subclass supplies `learn`."""

    def __init__(self, shape: tuple[int, int], settings: OwnSettings, seed: int) -> None:
        super().__init__(shape, settings, seed)
        self._index = PositionIndex()
        self.values = self._fresh_rows(1)

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        rows = self._index.find(positions_of(observations))
        scores = self.values.take(rows, axis=0)
        scores[rows == MISSING] = self.settings.initial_value
        return scores

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions:
        epsilon = between(self.settings.epsilon, self.settings.final_epsilon, progress)
        greedy = best_moves(self.scores(observations, masks), masks)
        return sometimes_random(greedy, masks, epsilon, rng)

    def rows_for(self, observations: Observations) -> NDArray[np.int64]:
        """Each grid's row in `values`, which grows to hold the new ones."""
        rows = self._index.add(positions_of(observations))
        row_bytes = self.values[0].nbytes + _INDEX_BYTES_PER_POSITION
        most = self.settings.memory_mb * 2**20 // row_bytes
        if len(self._index) > most:
            raise InputError(
                f"The table is full: {most:,} positions fill its {self.settings.memory_mb} MB. "
                "Resume with a larger learner.memory_mb, or use a neural learner on this board."
            )
        if len(self._index) > len(self.values):
            added = min(2 * len(self._index), most) - len(self.values)
            self.values = np.concatenate([self.values, self._fresh_rows(added)])
        return rows

    def figures(self, total_squared_error: float, updates: int) -> dict[str, float]:
        return {"loss": total_squared_error / max(updates, 1), "positions": len(self._index)}

    def weights(self) -> Arrays:
        return {"positions": self._index.positions, "values": self.values[: len(self._index)]}

    def load_weights(self, weights: Arrays) -> None:
        self._index = PositionIndex()
        self._index.add(weights["positions"].reshape(-1, 2))
        self.values = self._fresh_rows(len(self._index) + 1)
        self.values[:-1] = weights["values"]

    def _fresh_rows(self, count: int) -> Scores:
        cells = self.shape[0] * self.shape[1]
        return np.full((count, cells), self.settings.initial_value, np.float32)


@lean_kernel
def best_value(values: NDArray[np.float32], mask: NDArray[np.int8]) -> float:
    """The highest of one grid's values among its legal moves."""
    best = -np.inf
    for cell in range(len(mask)):
        best = max(best, values[cell] if mask[cell] else -np.inf)
    return best
