import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import inarow
from inarow.storage.run import Run
from inarow.sweeps.plan import Trial, plan
from inarow.sweeps.sweep import _as_text, _by_game

PRESET = "3x3-qlearning"


def folders(*grid, seeds=1, out="out"):
    return [trial.path.as_posix() for trial in plan([PRESET], grid, seeds, out)[1]]


def test_a_grid_is_every_combination_times_every_seed():
    grid = ["game=3x3,4x4", "steps=1e3", "seed=5", "eval.against=[random,perfect],[]"]
    _, trials = plan([PRESET], grid, 2, "out")
    assert [(t.config["game"], t.config["eval"]["against"], t.config["seed"]) for t in trials] == [
        (game, against, seed)
        for game in ("3x3", "4x4")
        for against in (["random", "perfect"], [])
        for seed in (5, 6)
    ]
    assert {trial.config["steps"] for trial in trials} == {1000}
    assert trials[0].path == Path("out/game=3x3,eval.against=_random,perfect_/seed5")


def test_equal_configs_are_trained_once():
    assert folders("steps=1e3,1000", "seed=0,1", seeds=2) == [
        f"out/steps=1e3/seed{seed}" for seed in range(3)
    ]


def test_different_configs_get_different_folders_inside_the_sweep():
    assert folders("eval.against=../A,'../a',..:a") == [
        "out/eval.against=.._A/seed0",
        "out/eval.against=_.._a_/seed0",
        "out/eval.against=.._a-2/seed0",
    ]


def test_the_default_folder_follows_the_settings_but_not_the_number_of_seeds():
    first, more, other = (
        plan([PRESET], [grid], seeds, None)[0]
        for grid, seeds in [("steps=1,2", 1), ("steps=1,2", 3), ("steps=1,3", 1)]
    )
    assert first == more != other


def test_a_wider_grid_finds_earlier_runs_and_other_settings_never_replace_them(tmp_path, cli):
    [trial] = plan([PRESET], ["steps=1"], 1, tmp_path)[1]
    with Run(trial.path).locked():
        Run(trial.path).create(trial.config)
    assert not trial.finished
    assert folders("steps=1,2", out=tmp_path)[0] == trial.path.as_posix()
    refused = cli("sweep", PRESET, "steps=2", "--out", tmp_path)
    assert refused.status == 2
    assert "holds a run with other settings" in refused.err


def test_each_game_gets_one_report_whatever_the_learners():
    trials = [
        Trial(Path(name), {"game": game, "learner": {"name": name}})
        for game, name in [("3x3", "dqn"), ("3x3", "py:a:A"), ("3x3k3", "py:b:B"), ("4x4", "ppo")]
    ]
    assert {str(game): [str(t.path) for t in runs] for game, runs in _by_game(trials).items()} == {
        "3x3": ["dqn", "py:a:A", "py:b:B"],
        "4x4": ["ppo"],
    }


def test_the_grid_applies_to_each_of_several_configs_whose_folders_bear_their_names(tmp_path):
    (report := tmp_path / "report.yaml").write_text("learner: {name: qlearning}")
    configs = [PRESET, {"learner": {"name": "montecarlo"}}, report]
    _, trials = plan(configs, ["steps=1,2", "game=4x4"], 1, "out")
    assert [(trial.path.parent.name, trial.config["learner"]["name"]) for trial in trials] == [
        (f"{name},steps={steps}", learner)
        for name, learner in [(PRESET, "qlearning"), ("montecarlo",) * 2, ("report", "qlearning")]
        for steps in (1, 2)
    ]
    assert {trial.config["game"] for trial in trials} == {"4x4"}
    assert plan(configs, [], 1, "out")[1][-1].path == Path("out/report-2/seed0")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stepz=1,2"], "Did you mean 'steps'"),
        (["steps=1,-2"], "Bad value -2 for 'steps'"),
        (["steps=1,", "2"], "has an empty value"),
        (["steps"], "is not an override"),
        (["3x3-dqm"], "Did you mean '3x3-dqn'"),
        (["eval.keep_checkpoints=1", "--at", "steps=5"], "would be deleted"),
        (["--at", "minutes=5"], "--at takes steps=N or seconds=S"),
        (["--at", "steps=5", "--best"], "does not go with --best"),
        (["eval.against=[random,perfect"], "Cannot read the value"),
        (["--seeds", 0], "from 1 to 1,000 trials, not 0"),
        (["--seeds", 10**12], "from 1 to 1,000 trials"),
        (["steps=" + "1," * 99 + "1"] * 9, "from 1 to 1,000 trials"),
        (["--seeds", 201], "Add --no-report"),
        (["--workers", 0], "--workers must be 1 or more"),
        (["--gpus", 1], "need --address"),
        (["--address", "auto", "--cpus", 1.5], "--cpus must be a whole number or a fraction"),
        (["--address", "auto", "--gpus", "nan"], "--gpus must be"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(cli, tmp_path, arguments, message):
    outcome = cli("sweep", PRESET, *arguments, "--out", tmp_path / "out")
    assert outcome.status == 2
    assert message in outcome.err
    assert not (tmp_path / "out").exists()


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    assert 'pip install ".[ray]"' in cli("sweep", PRESET, "--address", "auto").err


def test_a_finished_run_of_format_1_is_not_trained_again(tmp_path):
    old = shutil.copytree(Path(__file__).parents[1] / "data/format-1/qlearning", tmp_path / "old")
    [trial] = plan([old / "config.yaml"], [], 1, tmp_path)[1]
    assert (trial.path, trial.finished) == (old, True)


def test_a_grid_takes_values_as_python_makes_them():
    grid = {
        "learner.learning_rate": np.logspace(-3, -2, 2),
        "learner.hidden": [np.array([8, 8])],
        "steps": np.int64(5),
        "seed": (seed for seed in [7]),
        "game": inarow.Game(1, 3, [[0, 2]]),
        "init": Path("runs/a,b"),
    }
    configs = [trial.config for trial in plan(["3x3"], _as_text(grid), 1, "out")[1]]
    assert [config["learner"]["learning_rate"] for config in configs] == [1e-3, 1e-2]
    config = configs[0]
    assert (config["learner"]["hidden"], config["steps"], config["seed"]) == ([8, 8], 5, 7)
    assert (config["game"]["patterns"], config["init"]) == ([[0, 2]], "runs/a,b")
