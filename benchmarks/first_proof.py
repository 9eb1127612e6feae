"""Training time to the first proof on 3x3: our five presets and a tuned MaskablePPO, one core each.

python -m benchmarks.first_proof [--seeds 10] [--game 3x3] [--no-peer]      (about 8 minutes)

Everyone is audited after the first update past each multiple of AUDIT_EVERY moves. The clock is the
process's CPU time. It counts training and the audit that proves, but not the audits before.
"""

import argparse
import statistics
import time
from dataclasses import dataclass

import gymnasium as gym
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

from benchmarks.common import pin_to_one_core, record
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.wording import listed
from inarow.game.arrays import SEATS
from inarow.game.moves import best_moves
from inarow.game.text.loading import load_game
from inarow.loading.players import load_player
from inarow.storage.config_loading import load_config
from inarow.training.trainer import Trainer

PRESETS = ["3x3-montecarlo", "3x3-qlearning", "3x3-dqn", "3x3-ppo", "3x3-alphazero", "3x3"]
AUDIT_EVERY = 4096  # about one of the peer's rollouts, counting both sides' moves
PEER_ENVIRONMENTS, PEER_ROLLOUT, PEER_MAX_ROLLOUTS = 32, 64, 300


@dataclass
class Trial:
    first_seconds: float = float("inf")
    first_step: float = float("inf")
    audit_seconds: float = 0.0  #: of the audit that gave the first proof
    proven_at_end: bool = False


def proof_seconds(judge, player):
    """None unless it is proven."""
    started = time.process_time()
    proven = all(judge.audit_seat(player, seat).verdict == "proven" for seat in SEATS[::-1])
    return time.process_time() - started if proven else None


def run_preset(name, judge, seed, steps=None):
    overrides = [f"game={judge.game}", f"seed={seed}", *[f"steps={steps}"] * bool(steps)]
    trainer, trial, seconds = Trainer(load_config(name, overrides)), Trial(), 0.0
    while not trainer.finished:
        before, started = trainer.step, time.process_time()
        trainer.advance()
        seconds += time.process_time() - started
        due = trainer.step // AUDIT_EVERY > before // AUDIT_EVERY
        if (
            due
            and trial.first_step > trainer.step
            and (audit := proof_seconds(judge, trainer.player))
        ):
            trial = Trial(seconds, trainer.step, audit)
    trial.proven_at_end = proof_seconds(judge, trainer.player) is not None
    return trial


class PeerPlayer:
    deterministic = True
    score_kind = "logit"

    def __init__(self, model):
        self.policy = model.policy

    @torch.no_grad()
    def scores(self, observations, masks):
        seen, _ = self.policy.obs_to_tensor({"observation": observations, "action_mask": masks})
        return self.policy.get_distribution(seen, masks).distribution.logits.numpy()

    def act(self, observations, masks, rng=None):
        return best_moves(self.scores(observations, masks), masks)


def run_peer(judge, seed, rollouts=PEER_MAX_ROLLOUTS):
    """It stops at its first proof, so nothing is said about its end."""

    def make(opponent):
        return lambda: gym.make(
            "inarow/Board-v1", game=judge.game, opponent=opponent, seat="random"
        )

    opponents = [load_player(name, judge.game) for name in ("random", "perfect")]
    model = MaskablePPO(
        "MultiInputPolicy",
        DummyVecEnv([make(opponent) for opponent in opponents] * (PEER_ENVIRONMENTS // 2)),
        n_steps=PEER_ROLLOUT,
        batch_size=512,
        n_epochs=4,
        learning_rate=2e-3,
        ent_coef=0.05,
        policy_kwargs={"net_arch": [128, 128], "activation_fn": torch.nn.ReLU},
        device="cpu",
        seed=seed,
    )
    seconds = 0.0
    for rollout in range(1, rollouts + 1):
        started = time.process_time()
        model.learn(PEER_ENVIRONMENTS * PEER_ROLLOUT, reset_num_timesteps=False)
        seconds += time.process_time() - started
        if audit := proof_seconds(judge, PeerPlayer(model)):
            return Trial(seconds, rollout * AUDIT_EVERY, audit)
    return Trial()


def row(name, labels, trials, at_end, peer_median):
    seconds = [trial.first_seconds for trial in trials]
    median = statistics.median(seconds)
    return (
        name,
        *map(listed, labels),
        at_end,
        f"{statistics.median(t.first_seconds + t.audit_seconds for t in trials):.3g}",
        f"{median:.3g}",
        f"{peer_median / median:.1f}x" if peer_median else "",
        f"{np.median([trial.first_step for trial in trials]):,.0f}",
        " ".join(f"{each:.2g}" for each in seconds),
    )


def rows(judge, seeds, presets, with_peer):
    peer_median = None
    if with_peer:
        run_peer(judge, 0, rollouts=1)  # compiles
        trials = [run_peer(judge, seed) for seed in seeds]
        peer_median = statistics.median(trial.first_seconds for trial in trials)
        yield row("MaskablePPO", [[], ["solver"]], trials, "", peer_median)
    for name in presets:
        run_preset(name, judge, 0, steps=1)  # compiles
        trials = [run_preset(name, judge, seed) for seed in seeds]
        at_end = f"{sum(trial.proven_at_end for trial in trials)} of {len(trials)}"
        trainer = Trainer(load_config(name))
        yield row(f"`{name}`", [trainer.knowledge, trainer.help], trials, at_end, peer_median)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("presets", nargs="*", default=PRESETS)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--game", default="3x3")
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    pin_to_one_core()
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # speeds up the peer
    judge = judge_of(load_game(arguments.game))
    times = "to the proof, s", "of that training, s", "training's speed"
    record(
        "first-proof" if arguments == parser.parse_args([]) else None,
        "first_proof",
        [
            "learner",
            "knowledge",
            "help",
            "proven at the end",
            *times,
            "steps",
            "training by seed, s",
        ],
        rows(judge, range(arguments.seeds), arguments.presets, not arguments.no_peer),
        "sb3-contrib",
    )


if __name__ == "__main__":
    main()
