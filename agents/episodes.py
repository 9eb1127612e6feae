"""Finished games: all that a learner is ever shown."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from inarow.agents.named_arrays import Arrays
from inarow.game.arrays import Actions, Masks, Observations, Results


@dataclass(frozen=True)
class Episodes:
    """The moves of both sides in some finished games, one game after another.

    The sides alternate, so what is worth `v` to one move's maker is worth `-v` to the maker of the
    move before. A game with a forced opening begins after that opening.
    """

    observations: Observations  #: (moves, rows, columns, 2): what each move's maker saw
    masks: Masks  #: (moves, cells)
    actions: Actions  #: (moves,)
    own: NDArray[np.bool_]  #: (moves,): the learner chose this move, rather than an opponent
    ends: NDArray[np.int64]  #: (games,): the index just past each game's last move
    results: Results  #: (games,): +1, 0 or -1, for the maker of the last move
    #: (moves, ...): the arrays of `Explored`, by name, with zeros for a move that had none
    notes: Arrays = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.actions)

    def returns(self) -> NDArray[np.float32]:
        """(moves,): how the game ended for each move's maker."""
        game = np.repeat(np.arange(len(self.ends)), np.diff(self.ends, prepend=0))
        moves_left = self.ends[game] - 1 - np.arange(len(self))
        return (self.results[game] * (1 - 2 * (moves_left % 2))).astype(np.float32)

    def batches(self, size: int) -> Iterator["Episodes"]:
        """Split into runs of whole games, of about `size` moves each."""
        count = min(len(self.ends), max(1, round(len(self) / size)))
        for games in np.array_split(np.arange(len(self.ends)), count):
            start = self.ends[games[0] - 1] if games[0] else 0
            moves = slice(start, self.ends[games[-1]])
            yield Episodes(
                self.observations[moves],
                self.masks[moves],
                self.actions[moves],
                self.own[moves],
                self.ends[games] - start,
                self.results[games],
                {name: array[moves] for name, array in self.notes.items()},
            )
