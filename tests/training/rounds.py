import numpy as np

from inarow.agents.players.random import RandomPlayer
from inarow.game import batch
from inarow.game.moves import best_moves
from inarow.training.rounds import RoundPlan, play_round


class Extreme:
    """Always the lowest free cell, or always the highest."""

    deterministic = True

    def __init__(self, direction):
        self.direction = direction

    def act(self, observations, masks, rng=None):
        return best_moves(
            np.tile(self.direction * np.arange(masks.shape[1]), (len(masks), 1)), masks
        )


def random_round(game, symmetry=False):
    plan = RoundPlan(batch.empty_positions(200), [RandomPlayer().act], np.zeros((200, 2), int))
    return play_round(game, plan, np.random.default_rng(0), symmetry)
