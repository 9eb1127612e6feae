"""Every random stream of a run, each derived from its seed and a step.

No generator lives from one step to a later one. So resuming has none to restore, and evaluating
more or less often cannot change what is learned.
"""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    ROUND = 0
    EXPLOITER = 1
    EVALUATION = 2
    REVIEW = 4
    RATING = 5


def generator(seed: int, stream: Stream, step: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream, step)))
