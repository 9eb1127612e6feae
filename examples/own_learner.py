"""A learner outside the package: one-step Q-learning in NumPy, for boards of up to 12 cells.

inarow train own_learner.yaml --out runs/own
inarow audit runs/own --learner py:own_learner:SmallTable
"""

import numpy as np

import inarow


class Settings(inarow.LearnerSettings):
    learning_rate: float = 1.0
    epsilon: float = 0.5


class SmallTable(inarow.Learner):
    settings_class = Settings

    def __init__(self, shape, settings, seed):
        super().__init__(shape, settings, seed)
        cells = shape[0] * shape[1]
        if cells > 12:
            raise inarow.InputError(f"A row for every grid of {cells} cells is too many.")
        self.values = np.zeros((3**cells, cells), np.float32)
        self.digits = np.outer(3 ** np.arange(cells), [1, 2]).reshape(*shape, 2)

    def rows(self, observations):
        return (observations * self.digits).sum(axis=(1, 2, 3))

    def scores(self, observations, masks):
        return np.where(masks, self.values[self.rows(observations)], np.float32(-2))

    def explore(self, observations, masks, progress, rng):
        greedy = self.scores(observations, masks).argmax(axis=1)
        random = (masks + rng.random(masks.shape)).argmax(axis=1)
        return np.where(rng.random(len(masks)) < self.settings.epsilon, random, greedy)

    def learn(self, episodes, progress, rng):
        best = self.scores(episodes.observations, episodes.masks).max(axis=1)
        targets = -np.roll(best, -1)  # the next move is the other side's
        targets[episodes.ends - 1] = episodes.results
        played = self.rows(episodes.observations), episodes.actions
        errors = targets - self.values[played]
        self.values[played] += self.settings.learning_rate * errors
        return {"loss": float(np.mean(errors**2))}

    def weights(self):
        return {"values": self.values}

    def load_weights(self, weights):
        self.values[:] = weights["values"]
