"""What guides a tree search."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import Masks, Observations, Scores

#: Gives move probabilities (n, cells), and values for the side to move (n,).
Model: TypeAlias = Callable[[Observations, Masks], tuple[Scores, NDArray[np.float32]]]
