import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from typing import NamedTuple

import pytest

import inarow

SECONDS = 8
TRIANGLES = {"rows": 3, "columns": 3, "patterns": [[0, 2, 4], [4, 6, 8]], "name": "triangles"}


class Server(NamedTuple):
    address: str
    process: subprocess.Popen


def train(folder, game, steps):
    config = {
        "game": game,
        "steps": steps,
        "learner": {"name": "montecarlo"},
        "eval": {"every": 5000, "games": 1, "against": "random", "audit_positions": 0},
    }
    inarow.train(config, out=folder)


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """A folder with two briefly trained runs and a damaged one. A fourth lies outside it."""
    folder = tmp_path_factory.mktemp("web") / "runs"
    train(folder / "<b>novice", "3x3", 10_000)
    train(folder / "own" / "patterns", TRIANGLES, 1)
    train(folder / "damaged", "3x3", 1)
    (folder / "damaged" / "checkpoints" / "best.safetensors").write_text("not weights")
    train(folder.parent / "unlisted", "3x3", 1)
    return folder


@pytest.fixture(scope="session")
def serving(runs):
    """Runs `inarow serve` in a process of its own, which must stop cleanly at Ctrl-C."""

    @contextmanager
    def serve(seconds):
        options = ["--port", "0", "--runs", str(runs), "--seconds", str(seconds)]
        command = [sys.executable, "-m", "inarow", "serve", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as process:
            try:
                address = re.search(r"http://\S+", process.stdout.readline())
                assert address, process.stderr.read()
                yield Server(address[0], process)
                process.send_signal(signal.SIGINT)
                _, errors = process.communicate(timeout=60)
                assert process.returncode == 0
                assert "Traceback" not in errors, errors
            finally:
                process.kill()

    return serve


@pytest.fixture(scope="session")
def server(serving):
    with serving(SECONDS) as started:
        yield started
