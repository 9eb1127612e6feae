import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import inarow
from inarow.storage.checkpoint import Checkpoint
from inarow.storage.run import Run
from inarow.threads import usable_cores

pytestmark = pytest.mark.slow


def modified(path):
    return {file: file.stat().st_mtime_ns for file in path.rglob("*")}


def test_failures_leave_the_others_and_a_rerun_finishes_them(
    folder, cli, assert_as_if_trained_here, monkeypatch
):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    command = ["sweep", "unlucky.yaml", "learner.fault=die,raise,none", "--workers", 1]
    first = cli(*command, "--no-report", "--json")
    died, raised, spared = json.loads(first.out)["trials"]
    assert first.status == 1
    assert "status -9" in died["error"]
    assert raised["error"].endswith("RuntimeError: out of luck")
    assert spared["error"] is None
    notes = [(folder / name).read_text().split()[:2] for name in ("raise", "none")]
    assert notes[0] == notes[1]  # one process served both
    assert (folder / "visible-none").read_text() == os.getenv("CUDA_VISIBLE_DEVICES", "all")
    assert (notes[0][1], os.environ["OMP_NUM_THREADS"]) == (str(min(7, usable_cores())), "7")

    before = modified(folder / spared["path"])
    second = cli(*command)
    assert second.status == 0
    assert "3 of 3 trials finished" in second.out
    assert modified(folder / spared["path"]) == before
    assert_as_if_trained_here(died["path"])
    report = Path(json.loads(first.out)["path"], "report", "report.html").read_text()
    assert all(f"fault={fault}" in report for fault in ("die", "raise", "none"))
    assert "represented by its last checkpoint" in report


def as_a_terminal_does(sweep, workers):
    os.killpg(sweep, signal.SIGINT)


def as_slurm_does(sweep, workers):
    for process in *workers, sweep:
        os.kill(process, signal.SIGTERM)


@pytest.mark.parametrize(("stop", "status"), [(as_a_terminal_does, 130), (as_slurm_does, 143)])
def test_two_trials_run_at_once_on_the_cpu_and_a_signal_saves_both(folder, stop, status):
    command = ["sweep", "unlucky.yaml", "learner.fault=wait1,wait2", "steps=4000", "eval.every=1e6"]
    sweep = subprocess.Popen(
        [sys.executable, "-m", "inarow", *command, "--workers", "2", "--out", "out", "--json"],
        env=os.environ | {"PYTHONPATH": str(Path(inarow.__file__).parents[1])},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    notes, deadline = [folder / "wait1", folder / "wait2"], time.monotonic() + 200
    while not all(map(Path.exists, notes)) and sweep.poll() is None and time.monotonic() < deadline:
        time.sleep(0.05)
    while not all(note.read_text() for note in notes):
        time.sleep(0.01)
    stop(sweep.pid, [int(note.read_text().split()[0]) for note in notes])
    out, err = sweep.communicate(timeout=60)
    assert (sweep.returncode, out) == (status, "")
    assert "Run the same command to continue" in err
    assert "Traceback" not in err
    for note in notes:
        run = Run(folder / "out" / f"learner.fault={note.name}" / "seed0")
        assert 1600 < Checkpoint.read(run.last).step < 4000
        assert (folder / f"visible-{note.name}").read_text() == "-1"
        with pytest.raises(ProcessLookupError):
            os.kill(int(note.read_text().split()[0]), 0)
