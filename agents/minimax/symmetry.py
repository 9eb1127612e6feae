"""Mirror images: all the images of a position are known by the least of them."""

import numpy as np
from numpy.typing import NDArray

from inarow.envs.arrays import Positions
from inarow.envs.bits import lowest_cell, without_lowest
from inarow.jit import kernel, lean_kernel


@lean_kernel
def least_image(symmetries: NDArray[np.int64], first: int, second: int) -> tuple[int, int, int]:
    """The least image of two words, and the symmetry that gives it."""
    least_first, least_second, least = first, second, 0
    for symmetry in range(1, len(symmetries)):
        image = _image(symmetries[symmetry], first)
        if image <= least_first:
            other = _image(symmetries[symmetry], second)
            if image < least_first or other < least_second:
                least_first, least_second, least = image, other, symmetry
    return least_first, least_second, least


@kernel
def least_images(
    symmetries: NDArray[np.int64], positions: Positions
) -> tuple[Positions, NDArray[np.int64]]:
    """Each position's least image, and the number of its different images."""
    least, counts = np.empty((len(positions), 2), np.int64), np.empty(len(positions), np.int64)
    for index in range(len(positions)):
        first, second, unmoved = positions[index, 0], positions[index, 1], 0
        least[index, 0], least[index, 1], _ = least_image(symmetries, first, second)
        for symmetry in range(len(symmetries)):
            moved = symmetries[symmetry]
            unmoved += _image(moved, first) == first and _image(moved, second) == second
        counts[index] = len(symmetries) // unmoved
    return least, counts


@lean_kernel
def _image(moved: NDArray[np.int64], word: int) -> int:
    image = 0
    while word != 0:
        image |= 1 << moved[lowest_cell(word)]
        word = without_lowest(word)
    return image
