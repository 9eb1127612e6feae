"""How fast the training loop runs on one core, where its time goes, and that memory stays flat.

python -m benchmarks.training_speed      (about 3 minutes)
"""

import multiprocessing
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor

import torch

import inarow
from benchmarks.common import Stopwatch, pin_to_one_core, record
from inarow.storage.config_loading import load_config
from inarow.training.trainer import Trainer

BOARDS = ["3x3", "4x4", "5x5", "6x6"]
SECONDS = 5


def speed(preset, opponent):
    """Moves a second, and the share of the time in forward passes and gradient steps."""
    trainer = Trainer(load_config(preset, [f"opponents={{{opponent}: 1}}"]))
    trainer.train_round()  # compiles
    learner, in_torch = trainer.learner, Stopwatch()
    learner.network.forward = in_torch.around(learner.network.forward)
    learner.descend = in_torch.around(learner.descend)
    trainer.step, trainer.seconds = 0, 0.0
    while trainer.seconds < SECONDS and not trainer.finished:
        trainer.train_round()
    return trainer.step / trainer.seconds, in_torch.seconds / trainer.seconds


def speed_row(preset):
    alone, torch_share = speed(preset, "self")
    against_perfect, _ = speed(preset, "perfect")
    return f"`{preset}`", f"{alone:,.0f}", f"{torch_share:.0%}", f"{against_perfect:,.0f}"


def peak_megabytes(preset, steps):
    with tempfile.TemporaryDirectory() as folder:
        inarow.train(preset, [f"steps={steps}"], out=folder)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def memory_row(preset, steps):
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as fresh_process:
        # The first run only fills the compile cache: compiling takes more memory than training.
        _, short, long = fresh_process.map(peak_megabytes, [preset] * 3, [1, steps, 10 * steps])
    return f"`{preset}`", f"{steps:,}", f"{short:.0f}", f"{long:.0f}"


def main():
    pin_to_one_core()
    torch.set_num_threads(1)
    record(
        "training-memory",
        "training_speed",
        ["preset", "steps", "peak MB", "peak MB at ten times the steps"],
        (memory_row(*case) for case in [("3x3", 100_000), ("3x3-qlearning", 500_000)]),
    )
    record(
        "training-speed",
        "training_speed",
        ["preset", "self-play, moves/s", "of its time in torch", "against perfect, moves/s"],
        map(speed_row, BOARDS),
    )


if __name__ == "__main__":
    main()
