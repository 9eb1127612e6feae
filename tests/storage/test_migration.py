"""Config files of earlier releases, and keys that have no effect."""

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
    ("stored", "kept"),
    [
        ("name: dqn, replays: 0, lookahead: 9, mistakes: 5", {"name": "planner", "mistakes": 5}),
        ("name: dqn, replays: 1, lookahead: 0, mistakes: 5, trace: 0", {"name": "dqn", "trace": 0}),
        ("name: planner, mending: 200, action_gap: 0.1", {"name": "planner", "lookahead": 1000}),
    ],
)
def test_an_earlier_releases_file_opens(stored, kept, tmp_path):
    (tmp_path / "old.yaml").write_text(f"learner: {{{stored}}}")
    assert dict(load_config(tmp_path / "old.yaml").learner).items() >= kept.items()


@pytest.mark.filterwarnings("ignore::inarow.Notice")
@pytest.mark.parametrize("learner", ["planner, mending: 200", "ppo"])
def test_a_guided_search_that_widened_only_as_needed_stays_narrow(learner, tmp_path):
    (tmp_path / "old.yaml").write_text(
        f"learner: {{name: {learner}}}\neval: {{audit_when: unbeaten}}\n"
        "exploiter: {guided: true, width: 300, final_width: 5e6}"
    )
    config = load_config(tmp_path / "old.yaml")
    assert (config.exploiter.width_at(1), config.eval.audit_when) == (300, "affordable")


def test_new_input_is_taken_as_it_is_written():
    assert load_config("auto", ["learner.name=dqn"]).learner.name == "dqn"
    for key in "lookahead", "replays", "mending":
        with pytest.raises(inarow.InputError, match=f"Unknown key 'learner.{key}'"):
            load_config("3x3", [f"learner.{key}=9"])


@pytest.mark.parametrize(
    ("config", "overrides", "said"),
    [
        ("connect4", ["game=9x9k5"], "Ignoring learner.lookahead: the exact search takes"),
        ("3x3", ["eval.audit_when=unbeaten"], "this learner makes no review"),
        ("connect4", ["learner.mistakes=0"], "Ignoring learner.mistake_memory"),
        ("connect4", ["learner.network=mlp"], "Ignoring learner.column_hidden"),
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


def test_a_sweeps_default_folder_follows_from_its_settings_alone():
    def folder(*settings):
        return plan(["3x3"], ["learner.learning_rate=1e-3,3e-3", *settings], 1, None)[0]

    assert folder() == folder("threads=null") != folder("threads=2")


def test_info_reports_only_the_keys_that_a_learner_has():
    assert "lookahead" not in inarow.info("pretrained:3x3")["config"]["learner"]
