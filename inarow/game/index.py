"""A compiled hash index that numbers positions, for tables and for merging transpositions."""

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import Positions
from inarow.game.position import OTHER, OWN, Position, marks_word, word_count
from inarow.kernels.bits import shift_down
from inarow.kernels.jit import kernel, no_alloc_kernel

MISSING = -1


class PositionIndex:
    """Numbers distinct positions from 0, in the order in which they were first added.

    >>> index = PositionIndex()
    >>> index.add(np.array([[1, 2], [4, 8], [1, 2]])).tolist()
    [0, 1, 0]
    >>> index.find(np.array([[4, 8], [2, 1]])).tolist() == [1, MISSING]
    True
    """

    def __init__(self) -> None:
        self._size = 0
        self._positions = np.empty((0, 2), np.int64)
        self._slots = np.full(1, MISSING, np.int32)

    def __len__(self) -> int:
        return self._size

    @property
    def positions(self) -> Positions:
        """The positions, each at its number."""
        return self._positions[: self._size]

    def add(self, positions: Positions) -> NDArray[np.int64]:
        """The number of each position; new ones get the next numbers."""
        if not self._size:  # the first positions tell how many words a bitboard has
            self._positions = np.empty((0, *positions.shape[1:]), np.int64)
        if self._size + len(positions) > len(self._positions):
            self._reserve(max(64, self._size + len(positions)))
        added = np.ascontiguousarray(positions, np.int64)
        numbers, self._size = _add(self._slots, self._positions, self._size, added)
        return numbers

    def find(self, positions: Positions) -> NDArray[np.int64]:
        """The number of each position, or MISSING."""
        if not self._size:
            return np.full(len(positions), MISSING)
        return _find(self._slots, self._positions, np.ascontiguousarray(positions, np.int64))

    def _reserve(self, needed: int) -> None:
        known, capacity = self.positions, 1 << (needed - 1).bit_length()
        self._positions = np.empty((capacity, *known.shape[1:]), np.int64)
        self._slots = np.full(2 * capacity, MISSING, np.int32)  # half empty keeps probes short
        _add(self._slots, self._positions, 0, known)


@no_alloc_kernel
def position_hash(first: int, second: int) -> int:
    """A well-mixed 64-bit number for a position."""
    mixed = np.uint64(first) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32) ^ np.uint64(second)) * np.uint64(0xD6E8FEB86659FD93)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    signed = int(np.int64(mixed))
    return signed ^ shift_down(signed, 32)


@no_alloc_kernel
def _slot(slots: NDArray[np.int32], known: Positions, position: Position) -> int:
    """The slot that holds this position's number, or the empty one where it belongs."""
    slot = 0
    for word in range(word_count(position)):
        own, other = marks_word(position, OWN, word), marks_word(position, OTHER, word)
        slot = position_hash(slot ^ own, other)
    slot &= len(slots) - 1
    while slots[slot] != MISSING and not _are_equal(known[slots[slot]], position):
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@no_alloc_kernel
def _are_equal(first: Position, second: Position) -> bool:
    differences = 0
    for word in range(word_count(first)):
        for side in range(2):
            differences |= marks_word(first, side, word) ^ marks_word(second, side, word)
    return differences == 0


@kernel
def _add(
    slots: NDArray[np.int32], known: Positions, size: int, positions: Positions
) -> tuple[NDArray[np.int64], int]:
    numbers, words = np.empty(len(positions), np.int64), 2 * word_count(known[0])
    for index in range(len(positions)):
        slot = _slot(slots, known, positions[index])
        if slots[slot] == MISSING:
            slots[slot] = size
            for word in range(words):  # quicker to compile and to run than a row at once
                known.flat[size * words + word] = positions.flat[index * words + word]
            size += 1
        numbers[index] = slots[slot]
    return numbers, size


@kernel
def _find(slots: NDArray[np.int32], known: Positions, positions: Positions) -> NDArray[np.int64]:
    numbers = np.empty(len(positions), np.int64)
    for index in range(len(positions)):
        numbers[index] = slots[_slot(slots, known, positions[index])]
    return numbers
