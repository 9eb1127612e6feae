"""Trains MaskablePPO on PettingZoo's own Connect Four, and makes a player that answers by column.

No part of inarow takes part in the training. The audit gives the accuracy and a game that it loses.

python maskable_ppo_connect_four.py [STEPS]
inarow audit py:maskable_ppo_connect_four:Trained --game connect4
"""

import sys

import gymnasium as gym
import maskable_ppo
from pettingzoo.classic.connect_four import connect_four
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

FILE = "maskable_ppo_connect_four.zip"


class AgainstRandom(gym.Env):
    """One seat of `connect_four_v3`, drawn for each game. The other moves at random."""

    def __init__(self):
        self.aec = connect_four.env()
        self.observation_space = self.aec.observation_space("player_0")
        self.action_space = self.aec.action_space("player_0")

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.aec.reset()
        self.agent = self.aec.agents[self.np_random.integers(2)]
        if self.agent != self.aec.agent_selection:
            self.move_at_random()
        return self.aec.observe(self.agent), {}

    def step(self, action):
        self.aec.step(action)
        if not self.aec.terminations[self.agent]:
            self.move_at_random()
        reward, ended = self.aec.rewards[self.agent], self.aec.terminations[self.agent]
        return self.aec.observe(self.agent), reward, ended, False, {}

    def action_masks(self):
        return self.aec.observe(self.aec.agent_selection)["action_mask"].astype(bool)

    def move_at_random(self):
        self.aec.step(self.np_random.choice(self.action_masks().nonzero()[0]))


def train(steps):
    envs = make_vec_env(AgainstRandom, n_envs=32, seed=0)
    model = MaskablePPO(
        "MultiInputPolicy", envs, learning_rate=2e-3, n_steps=64, batch_size=512, seed=0
    )
    model.learn(steps).save(FILE)


class Trained(maskable_ppo.Trained):
    actions = "columns"  # 7 places in its masks and scores, and not 42

    def __init__(self):
        super().__init__(MaskablePPO.load(FILE).policy)


if __name__ == "__main__":
    train(int(sys.argv[1]) if sys.argv[1:] else 100_000)
