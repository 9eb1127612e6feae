"""Opponents whose moves the tests can foresee."""

import numpy as np


class LowestCell:
    deterministic = True

    def act(self, observations, masks, rng=None):
        return masks.argmax(axis=1)


class Scripted:
    """Answers every position of a call with the next of its `answers`, and keeps what it saw."""

    deterministic = True

    def __init__(self, *answers):
        self.answers, self.seen = list(answers), []

    def act(self, observations, masks, rng=None):
        self.seen.append((observations, masks))
        return np.full(len(masks), self.answers.pop(0))
