"""Sweeps and runs on a real Ray cluster that keeps to loopback."""

import json
import signal
import socket
import sys
import tempfile
from pathlib import Path

import pytest

import inarow
from tests.examples import ROOT
from tests.training.test_threads import CONFIGS
from tests.training.tiny import weights

pytestmark = pytest.mark.slow

#: On a cluster, it logs a dot for each shard that it begins, and dies in the fifth.
MORTAL = """
import os, signal
from pathlib import Path

from inarow.agents.learners.gumbel.learner import Gumbel

class Mortal(Gumbel):
    def explore(self, *arguments):
        if "RAY_RAYLET_PID" in os.environ and "begun" not in vars(self):
            self.begun, log = True, Path({log!r})
            with log.open("a") as file:
                file.write(".")
            if len(log.read_text()) == 5:
                os.kill(os.getpid(), signal.SIGKILL)
        return super().explore(*arguments)
"""


@pytest.fixture(scope="module")
def monkeypatch_for_module():
    with pytest.MonkeyPatch.context() as monkeypatch:
        yield monkeypatch


@pytest.fixture(scope="module")
def address(monkeypatch_for_module):
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    monkeypatch = monkeypatch_for_module
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_worker_niceness", "0")  # or its workers wait for all other tests
    # Otherwise Ray listens on the interface that it finds by routing to a public DNS server.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
    # With the dashboard and usage statistics off, Ray still starts the dashboard's process, which
    # asks cloud metadata services where it is.
    monkeypatch.setattr(Node, "start_api_server", lambda *_, **__: None)
    monkeypatch.setenv("PYTHONPATH", str(Path(inarow.__file__).parents[1]))
    with tempfile.TemporaryDirectory() as short_path:  # a socket's path must be short
        monkeypatch.setenv("RAY_TMPDIR", short_path)
        monkeypatch.setenv("HOME", short_path)  # Ray keeps a cluster's token there
        cluster = Cluster(shutdown_at_exit=False)
        try:
            cluster.add_node(num_cpus=0, include_dashboard=False, no_monitor=True)
            cluster.add_node(num_cpus=1, num_gpus=1)
            assert cluster.address.startswith("127.0.0.1:")
            yield cluster.address
        finally:
            cluster.shutdown()


def test_a_cluster_outlives_a_killed_worker_and_equals_local_training(
    address, folder, cli, assert_as_if_trained_here, monkeypatch
):
    monkeypatch.setattr("inarow.sweeps.cluster.SLICE_SECONDS", 0)  # a round to a slice
    command = ["sweep", "unlucky.yaml", "learner.fault=die,raise", "--no-report", "--json"]
    command += ["--address", address]
    first = cli(*command)
    assert first.status == 1, first.err
    killed, raised = json.loads(first.out)["trials"]
    assert killed["error"] is None
    assert raised["error"].endswith("RuntimeError: out of luck")
    source = Path((folder / "die").read_text().split(maxsplit=2)[2])
    assert not source.is_relative_to(folder)  # the learner's code was sent along
    assert (folder / "visible-die").read_text() == "-1"  # it reserved no GPU

    monkeypatch.setattr("inarow.sweeps.cluster.SLICE_SECONDS", 100)
    assert cli(*command, "--gpus", 0.5).status == 0  # the node only claims to have one
    assert (folder / "gpus").read_text() == "[0]"
    for trial in killed, raised:
        assert_as_if_trained_here(trial["path"])
        assert list(Path(trial["path"]).glob("events.out.tfevents.*"))
        assert all(file.stat().st_size for file in Path(trial["path"]).rglob("[!.]*"))


def test_all_the_code_that_a_config_names_is_sent_along(address, folder, cli):
    def write(name, code):
        """On the cluster, this folder is out of sight."""
        guard = f"assert 'RAY_RAYLET_PID' not in os.environ or {str(folder)!r} not in __file__"
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(f"import os\n{guard}\n{code}")

    write("no_init/net.py", "from its_layers import Net")
    write("its_layers.py", (ROOT / "examples/own_network.py").read_text())
    for name in "rival", "examiner":
        write(f"{name}.py", "act = lambda observations, masks: masks.argmax(axis=1)")
    settings = ["learner.name=dqn", "learner.network=py:no_init.net:Net", "steps=1"]
    settings += ["opponents.py:rival:act=1", "eval.against=py:examiner:act"]
    ran = cli("sweep", "unlucky.yaml", *settings, "--no-report", "--json", "--address", address)
    for name in "no_init", "no_init.net", "its_layers", "rival", "examiner":
        del sys.modules[name]
    assert [trial["error"] for trial in json.loads(ran.out)["trials"]] == [None]


def test_a_run_plays_on_the_cluster_to_the_same_weights_and_a_death_costs_one_shard(
    address, folder, cli
):
    (folder / "mortal.py").write_text(MORTAL.format(log=str(folder / "shards")))
    config = CONFIGS["compiled"] | {"steps": 1200, "parallel_games": 24}
    config["learner"] = config["learner"] | {"name": "py:mortal:Mortal"}
    (folder / "mortal.yaml").write_text(json.dumps(config))
    here = inarow.train("mortal.yaml", {"opponents": {"self": 1}}, out="here")
    ran = cli("train", "mortal.yaml", "opponents={self: 1}", "--out", "there", "--address", address)
    assert ran.status == 0, ran.err
    assert weights(folder / "there") == weights(here.path)
    assert len((folder / "shards").read_text()) == here.last["games"] / 8 + 1

    built_in = inarow.train(CONFIGS["compiled"], out="built-in")

    def terminate(step, *_):
        if step > played[-1]:
            played.append(step)
            signal.raise_signal(signal.SIGTERM)

    played, there = [0], {"address": address, "progress": terminate}
    with pytest.raises(KeyboardInterrupt):
        inarow.train(CONFIGS["compiled"], out="spread", **there)
    with pytest.raises(KeyboardInterrupt):
        inarow.resume("spread", **there)
    assert inarow.info("spread/checkpoints/last.safetensors")["step"] == played[2]
    spread = inarow.resume("spread")
    assert weights(spread.path) == weights(built_in.path)
    del sys.modules["mortal"]


def test_a_learner_that_plays_its_rounds_whole_is_refused_before_it_has_a_folder(folder, cli):
    refused = cli("train", "unlucky.yaml", "--out", "run", "--address", "auto")
    assert (refused.status, (folder / "run").exists()) == (2, False)
    assert "games_per_shard" in refused.err
    assert (
        "perfect may depend" in cli("train", "3x3", "opponents.perfect=1", "--address", "auto").err
    )


def test_a_bad_address_is_refused_at_once(folder, cli):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        refused = cli("sweep", "unlucky.yaml", "--address", f"127.0.0.1:{silent.getsockname()[1]}")
    assert refused.status == 2
    assert "No Ray cluster answers" in refused.err
    assert "Write HOST:PORT" in cli("sweep", "unlucky.yaml", "--address", "cluster").err


def test_a_cluster_with_another_python_is_explained(folder, cli, monkeypatch):
    def refuse(*_, **__):
        raise RuntimeError("Version mismatch: Python 3.11.6")

    monkeypatch.setattr("ray.init", refuse)
    refused = cli("sweep", "unlucky.yaml", "--address", "auto")
    assert refused.status == 2
    assert "patch version. Ray says: Version mismatch" in refused.err
