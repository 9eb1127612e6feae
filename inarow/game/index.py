"""A compiled hash index that numbers positions, for tables and for merging transpositions."""

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import Positions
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
        self._reserve(64)

    def __len__(self) -> int:
        return self._size

    @property
    def positions(self) -> Positions:
        """The positions, each at its number."""
        return self._positions[: self._size]

    def add(self, positions: Positions) -> NDArray[np.int64]:
        """The number of each position; new ones get the next numbers."""
        if self._size + len(positions) > len(self._positions):
            self._reserve(self._size + len(positions))
        added = np.ascontiguousarray(positions, np.int64)
        numbers, self._size = _add(self._slots, self._positions, self._size, added)
        return numbers

    def find(self, positions: Positions) -> NDArray[np.int64]:
        """The number of each position, or MISSING."""
        return _find(self._slots, self._positions, np.ascontiguousarray(positions, np.int64))

    def _reserve(self, needed: int) -> None:
        known, capacity = self.positions, 1 << (needed - 1).bit_length()
        self._positions = np.empty((capacity, 2), np.int64)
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
def _slot(slots: NDArray[np.int32], known: Positions, first: int, second: int) -> int:
    """The slot that holds this position's number, or the empty one where it belongs."""
    slot = position_hash(first, second) & (len(slots) - 1)
    while slots[slot] != MISSING:
        if known[slots[slot], 0] == first and known[slots[slot], 1] == second:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def _add(
    slots: NDArray[np.int32], known: Positions, size: int, positions: Positions
) -> tuple[NDArray[np.int64], int]:
    numbers = np.empty(len(positions), np.int64)
    for index in range(len(positions)):
        first, second = positions[index, 0], positions[index, 1]
        slot = _slot(slots, known, first, second)
        if slots[slot] == MISSING:
            slots[slot] = size
            known[size, 0], known[size, 1] = first, second
            size += 1
        numbers[index] = slots[slot]
    return numbers, size


@kernel
def _find(slots: NDArray[np.int32], known: Positions, positions: Positions) -> NDArray[np.int64]:
    numbers = np.empty(len(positions), np.int64)
    for index in range(len(positions)):
        numbers[index] = slots[_slot(slots, known, positions[index, 0], positions[index, 1])]
    return numbers
