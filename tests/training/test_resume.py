import errno
import json
import os
import random
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from filelock import SoftFileLock
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import inarow
from inarow.inputs.yaml_text import to_yaml
from inarow.interrupts import Interrupts
from inarow.loading.source import checkpoint_of
from inarow.storage.run import Run
from inarow.training.trainer import Trainer
from tests.training.tiny import LEARNERS, tiny, weights

pytestmark = pytest.mark.slow


class Crash(Exception):
    pass


def at_step(step, action):
    def progress(played, _steps, _row):
        if played >= step:
            action()

    return progress


def crash():
    raise Crash


def untimed_metrics(run):
    return [
        {key: value for key, value in row.items() if "second" not in key}
        for row in Run(run).metrics()
    ]


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_run_stopped_and_resumed_equals_one_that_ran_through(learner, tmp_path):
    config = tiny(learner, symmetry=True)
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    inarow.train(config, out=whole)

    with pytest.raises(KeyboardInterrupt):
        inarow.train(config, out=broken, progress=at_step(400, lambda: signal.raise_signal(2)))
    with pytest.raises(Crash):
        inarow.resume(broken, progress=at_step(1150, crash))
    assert weights(broken) != weights(whole)
    inarow.resume(broken)

    assert weights(broken) == weights(whole)
    assert weights(broken, "best") == weights(whole, "best")
    assert untimed_metrics(broken) == untimed_metrics(whole)


@pytest.mark.parametrize("learner", ["qlearning", "dqn"])
def test_only_the_seed_decides_what_is_learned(learner, tmp_path):
    first = inarow.train(tiny(learner), out=tmp_path / "first").path
    watched = inarow.train(
        tiny(learner), ["eval.every=100", "eval.audit_positions=500"], out=tmp_path / "watched"
    ).path
    other = inarow.train(tiny(learner, seed=1), out=tmp_path / "other").path
    assert weights(first) == weights(watched) != weights(other)


def test_global_state_is_left_alone(tmp_path):
    def state():
        numpy_state = np.random.get_state()[1].tobytes()  # noqa: NPY002
        generators = random.getstate(), numpy_state, torch.get_rng_state().tolist()
        return generators, torch.get_num_threads(), signal.getsignal(signal.SIGTERM)

    before = state()
    inarow.train(tiny("dqn", threads=3, steps=100), out=tmp_path)
    assert state() == before


def test_a_full_disk_leaves_the_last_save_whole_and_curves_never_double_back(tmp_path, monkeypatch):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    inarow.train(tiny(), out=whole)
    sync = os.fsync

    def fill_disk_during_the_third_resume_file(descriptor):
        if (broken / ".resume.safetensors.partial").exists() and len(Run(broken).metrics()) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_disk_during_the_third_resume_file)
        with pytest.raises(OSError, match="No space"):
            inarow.train(tiny(), out=broken)
    assert not list(broken.glob("**/*.partial"))
    with (broken / "metrics.jsonl").open("a") as file:
        file.write('{"step": 99, "ga')
    inarow.resume(broken)

    assert weights(broken) == weights(whole)
    assert untimed_metrics(broken) == untimed_metrics(whole)
    curve = EventAccumulator(str(broken)).Reload().Scalars("eval/random/x/tie_rate")
    assert [point.step for point in curve] == [row["step"] for row in Run(whole).metrics()]


def test_curves_stay_whole_though_earlier_events_have_a_later_name(tmp_path):
    with pytest.raises(Crash):
        inarow.train(tiny(), out=tmp_path, progress=at_step(500, crash))
    (events,) = tmp_path.glob("events.out.tfevents.*")
    events.rename(tmp_path / f"events.out.tfevents.{int(time.time()) + 3600}.elsewhere.1.0")
    inarow.resume(tmp_path)

    curve = EventAccumulator(str(tmp_path)).Reload().Scalars("eval/random/x/tie_rate")
    assert [point.step for point in curve] == [row["step"] for row in Run(tmp_path).metrics()]


def test_signals_to_a_real_process(tmp_path, cli):
    """SIGKILL loses only what came after the last save; SIGTERM saves and says how to resume."""
    config, run = tmp_path / "config.yaml", tmp_path / "run"
    config.write_text(to_yaml(tiny(steps=120_000, eval=tiny()["eval"] | {"every": 5000})))

    def start(*arguments):
        rows = len(Run(run).metrics())
        command = [sys.executable, "-m", "inarow", "train", *map(str, arguments)]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        while process.poll() is None and len(Run(run).metrics()) < rows + 2:
            time.sleep(0.005)
        return process

    first = start(config, "--out", run)
    first.send_signal(signal.SIGSTOP)
    second_writer = cli("train", "--resume", run)
    first.kill()
    first.communicate()
    assert second_writer.status == 2
    assert "Another process" in second_writer.err

    second = start("--resume", run)
    second.terminate()
    assert f"train --resume {run}" in second.communicate()[1]
    assert second.returncode == 128 + signal.SIGTERM

    finished = cli("train", "--resume", run, "--json")
    assert json.loads(finished.out)["last"]["step"] >= 120_000
    assert weights(run) == weights(inarow.train(config, out=tmp_path / "whole").path)


@pytest.mark.parametrize("first", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("moment", ["play_round", "let_learner_review", "update_opponents"])
def test_a_sigterm_after_another_signal_still_saves(first, moment, tmp_path, monkeypatch):
    """Slurm signals every process of a job, and a sweep then signals its workers again."""
    original = getattr(Trainer, moment)

    def signalled(trainer):
        if trainer.step > 300:
            try:
                signal.raise_signal(first)
            finally:
                signal.raise_signal(signal.SIGTERM)
        return original(trainer)

    monkeypatch.setattr(Trainer, moment, signalled)
    with pytest.raises(KeyboardInterrupt):
        inarow.train(tiny(), out=tmp_path)
    assert checkpoint_of(Run(tmp_path).last).step > 300


def test_a_second_ctrl_c_does_not_wait():
    interrupts, reached = Interrupts(), []
    with pytest.raises(KeyboardInterrupt), interrupts.listening(), interrupts.held():  # noqa: PT012
        for count in 1, 2:
            signal.raise_signal(signal.SIGINT)
            reached.append(count)
    assert reached == [1]


def test_without_flock_the_message_says_how_to_clear_a_dead_jobs_lock(tmp_path, monkeypatch):
    monkeypatch.setattr("inarow.storage.run.FileLock", SoftFileLock)
    inarow.train(tiny(steps=1), out=tmp_path)
    with Run(tmp_path).locked():
        lock = (tmp_path / ".lock").read_text()
    (tmp_path / ".lock").write_text(lock.replace(socket.gethostname(), "another-node"))
    with pytest.raises(inarow.InputError, match=f"delete {tmp_path / '.lock'}"):
        inarow.resume(tmp_path)
    (tmp_path / ".lock").unlink()
    inarow.resume(tmp_path)


def test_resume_can_lengthen_a_run_but_not_change_what_it_is(tmp_path):
    first = inarow.train(tiny(), out=tmp_path)
    assert inarow.resume(tmp_path).last == first.last
    with pytest.raises(inarow.InputError, match="cannot change 'seed'"):
        inarow.resume(tmp_path, ["seed=3"])
    assert inarow.resume(tmp_path, ["steps=3000"]).last["step"] >= 3000
    assert Run(tmp_path).config["steps"] == 3000
