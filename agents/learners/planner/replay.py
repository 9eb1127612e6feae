"""The positions that the planner trains on, each with its latest loss."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.agents.learners.priorities import draw_by, priorities_of
from inarow.agents.named_arrays import Arrays
from inarow.game.arrays import Bitboards, Positions, Scores
from inarow.kernels.bits import word_axis

Losses = NDArray[np.float32]


class Examples(NamedTuple):
    positions: Positions
    legal: Bitboards
    solved: Bitboards  #: the moves whose targets are exact
    targets: Scores  #: (n, cells): NaN for a move that has none

    def select(self, chosen: NDArray[np.int64] | slice) -> "Examples":
        return Examples._make(array[chosen] for array in self)

    def joined(self, others: "Examples") -> "Examples":
        return Examples._make(np.concatenate([*pair]) for pair in zip(self, others, strict=True))


class ReplayMemory:
    """The latest `size` examples, each with its latest loss."""

    def __init__(self, cells: int, size: int) -> None:
        self.examples = Examples(
            positions=np.zeros((size, 2, *word_axis(cells)), np.int64),
            legal=np.zeros((size, *word_axis(cells)), np.int64),
            solved=np.zeros((size, *word_axis(cells)), np.int64),
            targets=np.zeros((size, cells), np.float32),
        )
        self.losses: Losses = np.zeros(size, np.float32)
        self._added = 0

    def __len__(self) -> int:
        return min(self._added, len(self.losses))

    def add(self, examples: Examples, losses: Losses) -> None:
        size = len(self.losses)
        places = (self._added + np.arange(len(losses))[-size:]) % size
        for name, new in examples._asdict().items():
            getattr(self.examples, name)[places] = new[-size:]
        self.losses[places] = losses[-size:]
        self._added += len(losses)

    def draw(self, batches: int, size: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """(batches, up to `size`): places of examples, the worst being the likeliest."""
        priorities = priorities_of(self.losses[: len(self)])
        return draw_by(priorities, (batches, min(size, len(self))), rng)

    def state(self) -> Arrays:
        filled = {name: array[: len(self)] for name, array in self._arrays().items()}
        return filled | {"added": np.array(self._added)}

    def load_state(self, state: Arrays) -> None:
        self._added = int(state["added"])
        for name, array in self._arrays().items():
            array[: len(self)] = state[name]

    def _arrays(self) -> Arrays:
        return self.examples._asdict() | {"losses": self.losses}
