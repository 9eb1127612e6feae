import numpy as np

from inarow.agents.players.random import RandomPlayer
from inarow.game import batch
from inarow.game.moves import best_moves
from inarow.training.rounds import RoundPlan, episodes_of, play_here


class Extreme:
    """Always the lowest free cell, or always the highest."""

    deterministic = True

    def __init__(self, direction):
        self.direction = direction

    def act(self, observations, masks, rng=None):
        return best_moves(
            np.tile(self.direction * np.arange(masks.shape[1]), (len(masks), 1)), masks
        )


def play_round(plan, rng, symmetry=False):
    return episodes_of(plan.game, play_here(plan, plan.shards(None, rng)), symmetry and rng)


def self_play_plan(game, count, explore):
    starts = batch.empty_positions(count, game)
    return RoundPlan(game, starts, explore, [], np.zeros((count, 2), int))


def random_round(game, symmetry=False, count=200, rng=None):
    plan = self_play_plan(game, count, RandomPlayer().act)
    return play_round(plan, rng or np.random.default_rng(0), symmetry)
