import json
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import inarow
from tests.training.tiny import tiny


@contextmanager
def hparams_api(folder):
    """TensorBoard's own server, on a free port of this machine."""
    options = f"--logdir={folder} --host=127.0.0.1 --port=0 --load_fast=false".split()
    command = [sys.executable, "-m", "tensorboard.main", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(word for line in server.stderr for word in line.split() if "//127." in word)

            def ask(route, **request):
                query = urlencode({"request": json.dumps(request)})
                direct = build_opener(ProxyHandler({}))
                with direct.open(f"{url}data/plugin/hparams/{route}?{query}", timeout=60) as reply:
                    return json.load(reply)

            yield ask
        finally:
            server.terminate()


def test_tensorboard_tabulates_and_sorts_runs_of_different_learners(tmp_path):
    moving = {"opponents.random": [1, 0], "exploiter.final_width": 60}
    inarow.train(tiny("qlearning", steps=1), {"opponents.random": 2}, out=tmp_path / "a")
    inarow.train(tiny("ppo", steps=1), moving, out=tmp_path / "b")
    with hparams_api(tmp_path) as ask:

        def runs_by(setting):
            column = {"hparam": setting, "order": "ORDER_ASC"}
            found = ask(
                "session_groups", colParams=[column], allowedStatuses=[0, 1, 2, 3], sliceSize=9
            )
            return {group["name"]: group["metricValues"] for group in found["sessionGroups"]}

        deadline = time.monotonic() + 60
        while sum(map(bool, runs_by("seed").values())) < 2 and time.monotonic() < deadline:
            time.sleep(0.1)  # it loads the runs in the background
        table = ask("experiment")
        columns = {column["name"]: column["type"] for column in table["hparamInfos"]}
        for setting in "learner.clip", "learner.memory_mb", "final_opponents.random":
            assert columns[setting] == "DATA_TYPE_FLOAT64"
        assert "eval/random/x/win_rate" in [
            metric["name"]["tag"] for metric in table["metricInfos"]
        ]
        assert (
            list(runs_by("opponents.random"))
            == list(runs_by("exploiter.final_width"))
            == ["b", "a"]
        )
