"""Mirror images: all the images of a position are known by the least of them."""

import numpy as np
from numpy.typing import NDArray

from inarow.agents.minimax.state import State
from inarow.envs.arrays import Positions
from inarow.envs.bits import lowest_cell, without_lowest
from inarow.jit import kernel, lean_kernel


@lean_kernel
def least_image(state: State, first: int, second: int) -> tuple[int, int, int]:
    """The least image of two words, and the symmetry that gives it."""
    least_first, least_second, least = first, second, 0
    for symmetry in range(1, state.symmetry_count):
        image = _image(state.symmetries[symmetry], first)
        if image <= least_first:
            other = _image(state.symmetries[symmetry], second)
            if image < least_first or other < least_second:
                least_first, least_second, least = image, other, symmetry
    return least_first, least_second, least


@kernel
def least_images(state: State, positions: Positions) -> Positions:
    images = np.empty_like(positions)
    for index in range(len(positions)):
        first, second, _ = least_image(state, positions[index, 0], positions[index, 1])
        images[index, 0], images[index, 1] = first, second
    return images


@lean_kernel
def _image(moved: NDArray[np.int64], word: int) -> int:
    image = 0
    while word != 0:
        image |= 1 << moved[lowest_cell(word)]
        word = without_lowest(word)
    return image
