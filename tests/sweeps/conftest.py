import re
import sys

import pytest
from safetensors.numpy import load_file

import inarow
from inarow.storage.run import Run

#: Q-learning that meets with its `fault` halfway through, once, and notes where it came from.
LEARNER = """
import os, signal, sys, time
from pathlib import Path

from inarow.agents.learners.qlearning import QLearning

class Settings(QLearning.settings_class):
    fault: str = "none"

class Unlucky(QLearning):
    settings_class = Settings

    def learn(self, episodes, progress, rng):
        note = Path({folder!r}, self.settings.fault)
        if "RAY_RAYLET_PID" in os.environ:
            note.with_name("gpus").write_text(str([*map(int, sys.modules["ray"].get_gpu_ids())]))
        visible = os.getenv("CUDA_VISIBLE_DEVICES", "all")
        note.with_name(f"visible-{{note.name}}").write_text(visible)
        if progress > 0.4 and not note.exists():
            print("a learner may print")
            note.write_text(f"{{os.getpid()}} {{os.environ['OMP_NUM_THREADS']}} {{__file__}}")
            if note.name == "raise":
                raise RuntimeError("out of luck")
            if note.name == "die":
                os.kill(os.getpid(), signal.SIGKILL)
            if note.name.startswith("wait"):
                while len(list(note.parent.glob("wait*"))) < 2:
                    time.sleep(0.05)
                time.sleep(2)
        return super().learn(episodes, progress, rng)
"""
CONFIG = """
steps: 3000
parallel_games: 128
learner: {name: "py:unlucky:Unlucky"}
eval: {every: 1000, against: random, games: 10, audit_positions: 0, keep_checkpoints: 2}
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working folder with `unlucky.py` and `unlucky.yaml`."""
    (tmp_path / "unlucky.py").write_text(LEARNER.format(folder=str(tmp_path)))
    (tmp_path / "unlucky.yaml").write_text(CONFIG)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield tmp_path
    sys.modules.pop("unlucky", None)


@pytest.fixture
def assert_as_if_trained_here(folder):
    """Checks a run against an unbroken one of the same config, apart from the clock."""

    def content(run):
        files = [run.best, run.last, *run.checkpoints()]
        weights = {f.name: {k: v.tolist() for k, v in load_file(f).items()} for f in files}
        rows = [
            {k: v for k, v in row.items() if not re.search("second|threads", k)}
            for row in run.metrics()
        ]
        return weights, rows

    def check(path):
        run = Run(folder / path)
        assert content(run) == content(Run(inarow.train(run.config).path))

    return check
