"""Configs small enough to train in a moment."""

from safetensors.numpy import load_file

LEARNERS = {
    "montecarlo": {},
    "qlearning": {},
    "dqn": {"hidden": [16, 16], "average_over": 5, "optimiser": "muon"},
    "ppo": {"hidden": [8], "network": "conv"},
    "alphazero": {"hidden": [16], "simulations": 4},
    "gumbel": {"hidden": [16], "simulations": 4, "position_memory": 500},
}
BLIND = [name for name in LEARNERS if name != "alphazero"]


def tiny(learner="qlearning", **changes):
    """Uses every kind of opponent, so that all of a run's state is in play."""
    return {
        "steps": 2000,
        "parallel_games": 32,
        "learner": {"name": learner, **LEARNERS[learner]},
        "opponents": {"self": 1, "snapshots": 1, "exploiter": 1, "minimax:depth=1": 1},
        "openings": {"share": 0.5},
        "snapshots": {"every": 300, "keep": 3},
        "exploiter": {"every": 500, "width": 50, "memory": 100, "solver_nodes": 20, "swap": 0.2},
        "eval": {"every": 700, "games": 10, "against": ["random"], "audit_positions": 0},
        **changes,
    }


def weights(run, checkpoint="last"):
    arrays = load_file(run / "checkpoints" / f"{checkpoint}.safetensors")
    return {name: array.tobytes() for name, array in arrays.items()}


def highest(observations, masks):
    """A player that always takes the highest free cell."""
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
