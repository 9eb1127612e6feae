"""What a learner notes about its moves as it explores, and how that follows them to `learn`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inarow.agents.named_arrays import Arrays
from inarow.errors import InputError
from inarow.game.arrays import Actions, Masks, Observations


@dataclass(frozen=True)
class Explored:
    """What `explore` may return in place of bare moves: with them, arrays to learn from.

    Each has a row for each position, and comes back under its name in `Episodes.notes`.
    """

    moves: Actions
    #: (n, cells, ...), such as a search's policy. Under `symmetry` they turn with their game.
    by_cell: Mapping[str, ArrayLike] = field(default_factory=dict)
    #: (n, ...), such as a value, or the log probability of the move.
    by_position: Mapping[str, ArrayLike] = field(default_factory=dict)


Explore: TypeAlias = Callable[[Observations, Masks, np.random.Generator], Actions | Explored]


class Notes(NamedTuple):
    """Arrays with a row for each of `length` moves."""

    length: int
    by_cell: Arrays
    by_position: Arrays

    @staticmethod
    def joined(parts: Sequence["Notes"]) -> "Notes":
        """A name that some parts lack has zeros there."""
        counts = [part.length for part in parts]
        by_cell = _joined([part.by_cell for part in parts], counts)
        by_position = _joined([part.by_position for part in parts], counts)
        if both := sorted(by_cell.keys() & by_position.keys()):
            raise InputError(f"The note {both[0]!r} is both by cell and by position.")
        return Notes(sum(counts), by_cell, by_position)

    def placed(self, rows: NDArray[np.int64], places: NDArray[np.bool_]) -> "Notes":
        """With these of its `rows` at the `places` that are True, and zeros at the others."""

        def place(array: NDArray[Any]) -> NDArray[Any]:
            spread = np.zeros((len(places), *array.shape[1:]), array.dtype)
            spread[places] = array[rows]
            return spread

        return Notes(
            len(places),
            {name: place(array) for name, array in self.by_cell.items()},
            {name: place(array) for name, array in self.by_position.items()},
        )

    def mirrored(self, moved: NDArray[np.int64]) -> "Notes":
        """`moved`, (length, cells), says where each cell of each row goes."""
        images = {name: np.empty_like(array) for name, array in self.by_cell.items()}
        for name, image in images.items():
            image[np.arange(self.length)[:, None], moved] = self.by_cell[name]
        return self._replace(by_cell=images)


class Notebook:
    """A policy for `play_out`, which keeps what `explore` notes."""

    def __init__(self, explore: Explore) -> None:
        self._explore, self._turns = explore, list[Notes]()

    def __call__(
        self, observations: Observations, masks: Masks, rng: np.random.Generator
    ) -> Actions:
        answer = self._explore(observations, masks, rng)
        explored = answer if isinstance(answer, Explored) else Explored(answer)
        by_cell = _copied(explored.by_cell, masks.shape)
        self._turns.append(Notes(len(masks), by_cell, _copied(explored.by_position, (len(masks),))))
        return explored.moves

    def by_move(self, asked: NDArray[np.bool_], kept: NDArray[np.bool_]) -> Notes:
        """For the moves that are `kept`, game by game. Both arguments are (games, turns)."""
        notes = Notes.joined(self._turns)
        if not (notes.by_cell or notes.by_position):
            return notes._replace(length=int(np.count_nonzero(kept)))
        # It was asked turn by turn, and within a turn in the order of the games.
        rows = asked.T.cumsum().reshape(asked.T.shape).T - 1
        return notes.placed(rows[asked & kept], asked[kept])


def moves_only(explore: Explore) -> Callable[[Observations, Masks, np.random.Generator], Actions]:
    def policy(observations: Observations, masks: Masks, rng: np.random.Generator) -> Actions:
        answer = explore(observations, masks, rng)
        return answer.moves if isinstance(answer, Explored) else answer

    return policy


def _copied(notes: Mapping[str, ArrayLike], leading: tuple[int, ...]) -> Arrays:
    """Copies, as a learner may write to the same arrays in its next turn."""
    arrays = {name: np.asarray(given).copy() for name, given in notes.items()}
    for name, array in arrays.items():
        if array.shape[: len(leading)] != leading:
            raise InputError(
                f"The shape of the note {name!r} must begin with {leading}, but is {array.shape}."
            )
    return arrays


def _joined(parts: Sequence[Arrays], counts: Sequence[int]) -> Arrays:
    examples = {name: array for part in parts for name, array in part.items()}
    joined = {}
    for name, example in examples.items():
        arrays = [
            part[name] if name in part else np.zeros((count, *example.shape[1:]), example.dtype)
            for part, count in zip(parts, counts, strict=True)
        ]
        if len(shapes := {array.shape[1:] for array in arrays}) > 1:
            raise InputError(f"The rows of the note {name!r} differ in shape: {sorted(shapes)}.")
        joined[name] = np.concatenate(arrays)
    return joined
