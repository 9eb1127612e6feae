"""Mirror images. The canonical form of a position is the least of its images."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import Positions
from inarow.kernels.bits import WORD, lowest_cell, without_lowest
from inarow.kernels.jit import kernel, no_alloc_kernel

#: (symmetries, cells): where each takes each cell. The identity comes first.
Symmetries: TypeAlias = NDArray[np.int64]


def symmetries_of(
    shape: tuple[int, int], patterns: Sequence[tuple[int, ...]], gravity: bool
) -> Symmetries:
    """The turns and mirrorings of a grid that keep these rules. Each pattern must be sorted."""
    grid = np.arange(shape[0] * shape[1]).reshape(shape)
    images = [grid, grid[:, ::-1]]
    if not gravity:
        images += [image[::-1] for image in images]
        if shape[0] == shape[1]:
            images += [image.T for image in images]
    distinct = dict.fromkeys(tuple(image.ravel().tolist()) for image in images)
    return np.array([moved for moved in distinct if keeps_patterns(moved, patterns)], np.int64)


def keeps_patterns(moved: Sequence[int], patterns: Sequence[tuple[int, ...]]) -> bool:
    return {tuple(sorted(moved[cell] for cell in cells)) for cells in patterns} == {*patterns}


@no_alloc_kernel
def canonical_form(symmetries: Symmetries, first: int, second: int) -> tuple[int, int, int]:
    """The canonical form of two bitboards, and the symmetry that gives it."""
    least_first, least_second, least = first, second, 0
    for symmetry in range(1, len(symmetries)):
        image = image_of(symmetries[symmetry], first)
        if image <= least_first:
            other = image_of(symmetries[symmetry], second)
            if image < least_first or other < least_second:
                least_first, least_second, least = image, other, symmetry
    return least_first, least_second, least


@kernel
def canonical_forms(
    symmetries: Symmetries, positions: Positions
) -> tuple[Positions, NDArray[np.int64]]:
    """Each position's canonical form, and the number of its different images."""
    least, counts = np.empty((len(positions), 2), np.int64), np.empty(len(positions), np.int64)
    for index in range(len(positions)):
        first, second, unmoved = positions[index, 0], positions[index, 1], 0
        least[index, 0], least[index, 1], _ = canonical_form(symmetries, first, second)
        for symmetry in range(len(symmetries)):
            moved = symmetries[symmetry]
            unmoved += image_of(moved, first) == first and image_of(moved, second) == second
        counts[index] = len(symmetries) // unmoved
    return least, counts


def images_of(positions: Positions, moved: NDArray[np.int64]) -> Positions:
    """Each position under its own row of `moved`, on a board of any size."""
    words = _images(positions.reshape(len(positions), 2, -(-moved.shape[1] // WORD)), moved)
    return words.reshape(positions.shape)


@kernel
def _images(words: Positions, moved: NDArray[np.int64]) -> Positions:
    images = np.zeros_like(words)
    for index, side, word in np.ndindex(words.shape):
        rest = words[index, side, word]
        while rest != 0:
            cell, rest = moved[index, word * WORD + lowest_cell(rest)], without_lowest(rest)
            images[index, side, cell >> 6] |= 1 << (cell & 63)
    return images


@no_alloc_kernel
def image_of(moved: NDArray[np.int64], bitboard: int) -> int:
    """A bitboard under the symmetry that takes each `cell` to `moved[cell]`."""
    image = 0
    while bitboard != 0:
        image |= 1 << moved[lowest_cell(bitboard)]
        bitboard = without_lowest(bitboard)
    return image
