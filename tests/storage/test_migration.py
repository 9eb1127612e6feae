"""Configs and overrides of release 0.2.0, in which the planner was `dqn` with a look-ahead."""

import warnings

import pytest

import inarow
from inarow.configs import preset_names
from inarow.storage.config_loading import load_config
from inarow.storage.ignored_keys import notify_of_ignored_keys
from inarow.sweeps.plan import plan
from tests.training.tiny import tiny


def notices(config, overrides=()):
    with warnings.catch_warnings(record=True, action="always") as caught:
        notify_of_ignored_keys(load_config(config, overrides))
    return " ".join(str(warning.message) for warning in caught)


@pytest.mark.filterwarnings("ignore::inarow.Notice")
@pytest.mark.parametrize(
    ("config", "overrides", "name", "kept"),
    [
        ({"learner": {"name": "dqn", "lookahead": 9, "mending": 5}}, [], "planner", {"mending": 5}),
        (
            {"learner": {"name": "dqn", "mistakes": 5}},
            ["learner.lookahead=9"],
            "planner",
            {"mistakes": 5},
        ),
        ({"learner": {"name": "planner"}}, [], "planner", {"lookahead": 1000}),
        ({"learner": {"name": "dqn", "lookahead": 0}}, ["learner.name=planner"], "planner", {}),
        ("4x4", ["learner.lookahead=1e2"], "planner", {"lookahead": 100, "optimiser": "muon"}),
        ("auto", ["learner.name=dqn"], "planner", {"mending": 200}),
        (
            "auto",
            ["learner.lookahead=0", "learner.replay_memory=3"],
            "dqn",
            {"replay_memory": 3, "network": "patterns"},
        ),
    ],
)
def test_the_look_ahead_decides_the_name(config, overrides, name, kept):
    learner = dict(load_config(config, overrides).learner)
    assert learner.items() >= {"name": name, **kept}.items()
    assert ("lookahead" in learner) == (name == "planner")


@pytest.mark.parametrize(
    ("config", "overrides", "said"),
    [
        ("3x3", ["learner.mending=5"], "Ignoring learner.mending: only planner"),
        ("auto", ["learner.lookahead=0"], "the learner is dqn"),
        ("auto", ["learner.name=dqn"], "the learner is planner"),
        ("auto", ["learner.replay_memory=3"], "Ignoring learner.replay_memory: only dqn"),
        ("auto", ["exploiter.guided=false"], "Ignoring learner.mending: mending needs a guided"),
        ("auto", ["learner.network=mlp"], "Ignoring learner.column_hidden"),
        ("auto", ["learner.mending=0", "learner.mending_nodes=5"], "learner.mending is 0"),
        ("3x3", ["learner.replay_memory=3"], "learner.replays is 0"),
        ("3x3", ["snapshots.keep=3"], "Ignoring snapshots.keep: 'opponents' has no snapshots"),
    ],
)
def test_a_key_with_no_effect_gets_a_notice(config, overrides, said):
    assert said in notices(config, overrides)


@pytest.mark.parametrize("preset", preset_names())
def test_a_preset_has_no_such_key(preset):
    assert notices(preset) == ""


def test_a_run_gives_the_notice(tmp_path):
    with pytest.warns(inarow.Notice, match="Ignoring openings.plies"):
        inarow.train(tiny(steps=1, openings={"plies": 3}), out=tmp_path)


@pytest.mark.parametrize(
    ("preset", "folder"),
    [("3x3", "sweep-341e8fb4"), ("auto", "sweep-4284f630"), ("3x3-ppo", "sweep-c0755b4c")],
)
def test_a_sweep_keeps_the_default_folder_that_release_0_2_0_gave_it(preset, folder):
    as_then = ["learner.decay_power=12", "learner.decay_steps=null"] * (preset == "auto")
    assert plan(preset, ["learner.learning_rate=1e-3,3e-3", *as_then], 1, None)[0].name == folder


def test_the_planners_run_answers_to_its_earlier_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = inarow.train(tiny(steps=1) | {"learner": {"name": "planner"}}).path
    assert run.name == "3x3-planner-seed0"
    assert inarow.rules("runs/3x3-dqn-seed0") == inarow.rules(run)
    assert inarow.info("pretrained:3x3")["config"]["learner"]["lookahead"] == 0
