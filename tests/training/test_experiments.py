"""Warm starts, curricula, own networks and found rules, as a run handles them."""

import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import inarow
from inarow.loading.source import checkpoint_of
from inarow.storage.checkpoint import Parent
from inarow.storage.config_loading import load_config
from inarow.storage.run import Run
from inarow.training.trainer import Trainer
from tests import examples
from tests.training.tiny import tiny, weights

command = examples.inarow
ALONE = {"opponents": {"self": 1}}
ASKED = []


def first_free(observations, masks):
    ASKED.append(np.sum(observations.sum(axis=(1, 2, 3)) < 2))  # once in each game
    return masks.argmax(axis=1)


@pytest.mark.parametrize("learner", ["qlearning", "dqn"])
def test_a_run_starts_from_its_parent_inherits_its_labels_and_outlives_it(learner, tmp_path):
    parent = inarow.train(tiny(learner, symmetry=True, steps=300), out=tmp_path / "parent")
    config = tiny(learner, game="3x3+misere", steps=300, init=parent, **ALONE)
    child = inarow.train(config, out=tmp_path / "child").path
    assert weights(child, f"step-{0:012}") == weights(parent.path, "best")

    shutil.rmtree(parent.path)
    inarow.resume(child, ["steps=600"])
    saved = checkpoint_of(Run(child).last)
    assert (saved.knowledge, saved.help) == (("symmetry",), parent.help)
    counts = parent.best["step"], parent.best["games"]
    assert saved.parent == Parent(
        ".../parent/checkpoints/best.safetensors", "3x3", learner, *counts
    )
    assert inarow.load_player(child).deterministic


def test_a_convolution_starts_on_another_board(tmp_path):
    parent = inarow.train(tiny("ppo", steps=1, **ALONE), out=tmp_path / "parent")
    config = tiny("ppo", game="4x5", steps=1, init=parent, **ALONE)
    child = inarow.train(config, out=tmp_path / "child").path
    assert weights(child, f"step-{0:012}") == weights(parent.path, "best")


@pytest.mark.parametrize(
    ("learner", "changes", "message"),
    [
        ("dqn", {}, r"learner\.hidden=\[128, 128\].*do not fit"),
        ("dqn", {"game": "4x4"}, "game=3x3.*fit no other"),
        ("qlearning", {}, r"learner\.name=dqn.*do not fit"),
        ("dqn", {"init": "random"}, "'random' is not a checkpoint"),
        ("dqn", {"init": "runs/gone"}, "'runs/gone' is not"),
        ("dqn", {"init": "nope"}, "safetensors file or one of pretrained:3x3, .*gomoku-longer.$"),
    ],
)
def test_a_parent_that_does_not_fit_is_refused_before_any_folder(
    learner, changes, message, tmp_path
):
    with pytest.raises(inarow.InputError, match=f"In 'init'.*{message}"):
        inarow.train(tiny(learner, init="pretrained:3x3") | changes, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_an_opponents_share_of_the_games_moves_in_a_line():
    opponents = {f"py:{__name__}:first_free": [1, 0], "random": [0, 1]}
    trainer = Trainer(load_config(tiny(opponents=opponents, parallel_games=2000, openings={})))
    shares = []
    for progress in 0, 0.25, 0.999:
        ASKED.clear()
        trainer.step = round(progress * trainer.config.steps)
        trainer.train_round()
        shares.append(sum(ASKED) / 2000)
    assert shares == pytest.approx([1, 0.75, 0], abs=0.03)


def test_the_examples_run(command):
    taught = command("train curriculum.yaml steps=8000 eval.audit_positions=0")
    assert taught["help"] == ["minimax"]
    warm = command("train warm_start.yaml steps=8000 eval.audit_positions=0")
    assert (warm["init"], warm["help"]) == (
        "pretrained:3x3",
        ["exploiter", "game-value", "minimax"],
    )


@pytest.mark.parametrize("permitted", [None, "dqn", "py:json:dumps", "py:json:dumps,py:json:loads"])
@pytest.mark.parametrize("learner", ["dqn", "py:json:dumps"])
def test_a_checkpoint_imports_no_network_that_was_not_permitted(
    learner, permitted, tmp_path, monkeypatch
):
    (tmp_path / "uninvited.py").write_text("Net = None")
    monkeypatch.syspath_prepend(tmp_path)
    good = checkpoint_of("pretrained:3x3")
    config = good.config | {"learner": {"name": learner, "network": "py:uninvited:Net"}}
    path = tmp_path / "other.safetensors"
    replace(good, path=path, learner=learner, config=config).write(good.weights())
    with pytest.raises(inarow.InputError):
        inarow.load_player(path, learner=permitted)
    Trainer(load_config("3x3", {"init": path, **ALONE}))
    assert "uninvited" not in sys.modules


def test_found_patterns_are_counted_and_drawn(tmp_path):
    config = tiny("dqn", steps=3000, parallel_games=128, **ALONE)
    result = inarow.train(config, ["learner.network=patterns"], out=tmp_path)
    counts = [
        [row[f"patterns/{name}"] for name in ("found", "missing", "wrong")]
        for row in (Run(tmp_path).metrics()[0], result.last)
    ]
    assert counts == [[0, 8, 0], [8, 0, 0]]
    assert EventAccumulator(str(tmp_path)).Reload().Images("patterns")
    assert result.knowledge == ("rule-family",)


def test_a_checkpoint_holds_no_full_path_and_its_run_still_resumes(tmp_path):
    first = inarow.train(tiny(steps=1, **ALONE), out=tmp_path / "private/run").path
    second = shutil.copytree(first, tmp_path / "secret/run")
    config = tiny(steps=1, init=first, opponents={first: 1, second: 2, "exploiter": 1})
    config |= {"exploiter": {"fallback": f"sample:1:{first}"}, "snapshots": {}}
    child = inarow.train(config, {"eval.against": [second]}, out=tmp_path / "child").path
    inarow.resume(child, ["steps=400"])
    for checkpoint in (child / "checkpoints").iterdir():
        assert tmp_path.name.encode() not in checkpoint.read_bytes()
    assert inarow.info(child)["config"]["opponents"] == {
        ".../run": 1,
        "...2/run": 2,
        "exploiter": 1,
    }
