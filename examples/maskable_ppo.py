"""Trains sb3-contrib's MaskablePPO on tic-tac-toe, and makes a player of it.

python maskable_ppo.py [STEPS]
inarow eval py:maskable_ppo:Trained
inarow audit py:maskable_ppo:Trained
"""

import sys

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

FILE = "maskable_ppo.zip"


def train(steps):
    settings = {"game": "3x3", "opponent": "random", "seat": "random"}
    envs = make_vec_env("inarow:inarow/Board-v1", n_envs=32, seed=0, env_kwargs=settings)
    model = MaskablePPO(
        "MultiInputPolicy", envs, learning_rate=2e-3, n_steps=64, batch_size=512, seed=0
    )
    model.learn(steps).save(FILE)


class Trained:
    deterministic = True

    def __init__(self, policy=None):
        self.policy = policy or MaskablePPO.load(FILE).policy

    @torch.no_grad()
    def scores(self, observations, masks):
        batch, _ = self.policy.obs_to_tensor({"observation": observations, "action_mask": masks})
        return self.policy.get_distribution(batch, masks).distribution.logits.cpu().numpy()

    def act(self, observations, masks, rng=None):
        return self.scores(observations, masks).argmax(axis=1)


if __name__ == "__main__":
    train(int(sys.argv[1]) if sys.argv[1:] else 100_000)
