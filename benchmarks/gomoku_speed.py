"""On 15x15: the compiled passes beside torch's, and the vector environment beside OpenSpiel.

python -m benchmarks.gomoku_speed      (about a minute)
"""

import random
from functools import partial

import numpy as np

import inarow
from benchmarks.common import pin_to_one_core, record
from benchmarks.environments import best_rates, our_vector
from inarow.game import batch
from inarow.game.playout import play_out

GAME = inarow.load_game("gomoku")
PLAYER = "pretrained:gomoku"
POSITIONS, TORCH_BATCHES = 256, (16, 32, 64, 128, 256)


def middle_game_positions():
    """Of 20 to 40 marks, from the network's games against itself."""
    rng, sides = np.random.default_rng(0), np.zeros((64, 2), np.int64)
    starts, _ = batch.random_openings(GAME, np.full(64, 4), rng)
    lines = play_out(GAME, starts, [inarow.load_player(PLAYER).act], sides, rng).lines
    positions, _ = batch.replay(starts, lines)
    return rng.permutation(positions[abs(batch.plies_of(positions) - 30) <= 10])[:POSITIONS]


def network_rows():
    import torch

    from inarow.agents.networks.patterns import bridge

    (network, planes_of), positions = inarow.load_network(PLAYER), middle_game_positions()
    network.dense = None  # torch's fastest form, of sparse sums, is the one to beat
    observations, masks = batch.observe(GAME, positions)
    planes, policies = planes_of(observations, masks), np.float32(masks / masks.sum(1)[:, None])

    model = bridge.compiled(network)

    def forward():
        return len(model.outputs(positions)[1])

    def in_torch(size, training):
        with torch.set_grad_enabled(training):
            for some in planes.split(size):
                scores, values = network(some)
                if training:
                    (scores.sum() + values.sum()).backward()
        return POSITIONS

    def with_gradient():
        wanted = positions, policies, np.zeros(POSITIONS, np.float32)
        bridge.policy_value_losses(network, wanted, 1.0)[0].backward()
        return POSITIONS

    compiled = {"forward": forward, "with the gradient": with_gradient}
    for name, ours in compiled.items():
        bursts = {size: partial(in_torch, size, name != "forward") for size in TORCH_BATCHES}
        rates = best_rates(bursts | {"ours": ours}, rounds=8)
        theirs, size = max((rates[size], size) for size in TORCH_BATCHES)
        yield (
            name,
            f"{rates['ours']:,.0f}",
            f"{theirs:,.0f}",
            size,
            f"{rates['ours'] / theirs:.1f}x",
        )


def open_spiel_games(observing):
    import pyspiel

    game, choose = pyspiel.load_game("gomoku"), random.Random(0).choice

    def burst():
        state = game.new_initial_state()
        while not state.is_terminal():
            if observing:
                state.observation_tensor()
            state.apply_action(choose(state.legal_actions()))
        return state.move_number()

    return burst


def environment_rows():
    bursts = {
        "OpenSpiel's `gomoku`": open_spiel_games(observing=True),
        "the same with no observations": open_spiel_games(observing=False),
        "vector environment, 1,024 games": our_vector("gomoku", 1024),
    }
    rates = [*best_rates(bursts, rounds=15).values()]
    for label, rate in zip(bursts, rates, strict=True):
        yield label, f"{rate / 1e3:,.0f}k", f"{rate / rates[0]:.1f}x"


def main():
    header = "pass", "compiled, positions a second", "torch", "its best batch", "against torch"
    record("gomoku-network", "gomoku_speed", header, network_rows())
    header = "`gomoku`", "moves a second", "against OpenSpiel"
    record("gomoku-envs", "gomoku_speed", header, environment_rows(), "open_spiel")


if __name__ == "__main__":
    pin_to_one_core()
    main()
