"""Trains MaskablePPO against its own snapshots and minimax, and logs how good it really is.

python maskable_ppo_self_play.py [STEPS]
tensorboard --logdir runs/maskable_ppo
inarow audit py:maskable_ppo:Trained
"""

import copy
import sys
from collections import deque

from maskable_ppo import FILE, Trained
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

import inarow

GAME = "3x3"


class Snapshot(Trained):
    """A frozen copy of a policy. It samples its moves, so that its games vary."""

    deterministic = False

    def __init__(self, policy):
        super().__init__(copy.deepcopy(policy))

    def act(self, observations, masks, rng):
        return (self.scores(observations, masks) + rng.gumbel(size=masks.shape)).argmax(axis=1)


class SelfPlay(BaseCallback):
    """After each rollout, the opponents become the latest snapshots, minimax and random."""

    def __init__(self):
        super().__init__()
        self.snapshots = deque(maxlen=10)
        self.fixed = {inarow.load_player("minimax:hard", GAME): 0.25, "random": 0.25}

    def _on_rollout_end(self):
        self.snapshots.append(Snapshot(self.model.policy))
        mix = dict.fromkeys(self.snapshots, 0.5 / len(self.snapshots)) | self.fixed
        self.training_env.env_method("set_opponent", mix)

    def _on_step(self):
        return True


class Measure(BaseCallback):
    """After each rollout, logs win and tie rates and the audit's verdict."""

    def _on_rollout_end(self):
        player = Trained(self.model.policy)
        for match in inarow.evaluate(player, GAME, against=["random", "minimax:hard"]):
            self.logger.record(f"{match.opponent}/win_as_{match.seat}", match.win)
            self.logger.record(f"{match.opponent}/tie_as_{match.seat}", match.tie)
        audit = inarow.audit(player, GAME)
        self.logger.record("audit/accuracy", audit.accuracy)
        self.logger.record("audit/proven", int(audit.proven))
        self.logger.record("audit/verdict", f"x {audit.x.verdict}, o {audit.o.verdict}")

    def _on_step(self):
        return True


def train(steps):
    settings = {"game": GAME, "seat": "random"}
    envs = make_vec_env("inarow/Board-v1", n_envs=32, seed=0, env_kwargs=settings)
    tuning = {"learning_rate": 2e-3, "n_steps": 64, "batch_size": 512, "ent_coef": 0.05}
    model = MaskablePPO(
        "MultiInputPolicy", envs, seed=0, tensorboard_log="runs/maskable_ppo", **tuning
    )
    model.learn(steps, callback=[SelfPlay(), Measure()]).save(FILE)


if __name__ == "__main__":
    train(int(sys.argv[1]) if sys.argv[1:] else 100_000)
