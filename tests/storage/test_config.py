import codecs
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

import inarow
from inarow.agents.catalog import LEARNERS, learner_class
from inarow.configs import preset_names
from inarow.inputs.yaml_text import parse_yaml, read_yaml, to_yaml
from inarow.loading.source import checkpoint_of
from inarow.storage.config import Config
from inarow.storage.config_loading import load_config, readings_of
from inarow.storage.run import Run

PLAIN = "game: 5x5\nsteps: 1000000\nlearner:\n  name: qlearning\n  learning_rate: 0.001\n"


@pytest.fixture
def load_text(tmp_path):
    def load(content):
        path = tmp_path / "config.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_config(path)

    return load


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace("0.001", "1e-3"),
        PLAIN.replace("1000000", "1e6"),
        PLAIN.replace("1000000", "1_000_000"),
        PLAIN.replace("1000000", "'1000000'"),
        PLAIN.replace("5x5", "5X5"),
        PLAIN.replace("5x5", "5×5"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("  ", "\t"),
        PLAIN.replace(": ", ":\N{NO-BREAK SPACE}"),
        codecs.BOM_UTF8 + PLAIN.encode(),
        f"---\n{PLAIN}...\n",
    ],
)
def test_configs_work_as_people_type_and_save_them(content, load_text):
    config = load_text(content)
    assert (str(config.game), config.steps, config.learner.learning_rate) == ("5x5", 10**6, 0.001)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN.replace("5x5", "5×5").encode("cp1252"), "is not UTF-8 text. Save it as UTF-8"),
        (PLAIN.encode("utf-16"), "is not UTF-8 text"),
        (PLAIN + "stepz: 5", "Unknown key 'stepz'. Did you mean 'steps'?"),
        (PLAIN + "  discont: 1", "Unknown key 'learner.discont'. Did you mean 'learner.discount'?"),
        (PLAIN + "epsilon: 1", "Did you mean 'learner.epsilon'?"),
        (PLAIN + "eval: {evry: 1}", "Did you mean 'eval.every'?"),
        (PLAIN + "steps: 5", 'line 6: found duplicate key "steps"'),
        (PLAIN + "  discount: .nan", "'learner.discount'"),
        (PLAIN + "opponents: {self: .nan}", "'opponents.self'"),
        (PLAIN + "opponents: {self: 0}", "at least one opponent"),
        (PLAIN + "seed: true", "'seed': expected a number"),
        (PLAIN + "seed: 1.5", "'seed'"),
        (PLAIN + "parallel_games: 1e9", "'parallel_games'"),
        (PLAIN + "eval: 5", "'eval': expected keys and values"),
        (PLAIN.replace("5x5", "27x27"), "at most 26x26"),
        (PLAIN.replace("qlearning", "q-learning"), "Did you mean 'qlearning'?"),
        (PLAIN + "opponents: {self: [0, 1]}", "a weight above 0 at first"),
        (PLAIN + "opponents: {self: [1, 0, 1]}", "'opponents.self': expected a weight, or two"),
        (PLAIN + "opponents: {self: [1, -1]}", "-1 for 'opponents.self'"),
        (PLAIN + "eval: {opening_moves: 25}", "'eval.opening_moves' must be below 25"),
        (PLAIN + "\tdiscount: 1\nseed: 1", "line 6: it is indented with a tab"),
        (PLAIN.replace("  name", "\tname"), "line 4: it is indented with a tab"),
        (PLAIN.replace("  ", "\t") + "seed: [", "line 6: expected the node content"),
        ("game: 3x3", "'learner' is missing"),
        (f"learner: {{name: dqn, hidden: {[4096] * 20}}}", "more than 50,000,000 weights"),
        ("", "should hold lines of 'key: value'"),
        ("a: &a [1, 1]\nb: [*a, *a]", "aliases"),
        ("a: " + "[" * 5000, "nested more than 10 deep"),
        ("a: !!python/object/apply:os.getcwd []", "tags"),
        ("# " + "x" * 200_000, "more than 200,000 bytes"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named(content, message, load_text):
    with pytest.raises(inarow.InputError, match=re.escape(message)):
        load_text(content)


def test_overrides_reach_nested_keys_and_opponents_with_odd_names():
    config = load_config(
        {"learner": {"name": "dqn"}},
        ["learner.hidden=[8, 4]", "opponents.minimax:seconds=0.5=3", "eval.against=perfect"],
    )
    assert config.learner.hidden == (8, 4)
    assert config.opponents == {"self": 1, "minimax:seconds=0.5": 3}
    assert config.eval.against == ("perfect",)


def test_a_bad_item_of_a_list_gets_one_true_message():
    with pytest.raises(inarow.InputError) as refused:
        load_config("3x3", ["learner.hidden=[4097]"])
    assert str(refused.value) == (
        "Bad value 4097 for 'learner.hidden': input should be less than or equal to 4096."
    )


@pytest.mark.parametrize(
    "overrides", [["seed=1", "steps=9", " seed =1"], {"eval.games": 1, "eval": {"games": 2}}]
)
def test_a_repeated_override_is_an_error(overrides):
    with pytest.raises(inarow.InputError, match="overridden twice"):
        load_config("3x3", overrides)


def test_a_mapping_of_overrides_changes_a_sections_keys_but_replaces_the_opponents():
    mapping = {"learner": {"hidden": [8]}, "eval.games": 3, "opponents": {"random": [1, 0.5]}}
    texts = ["learner.hidden=[8]", "eval.games=3", "opponents={random: [1, 0.5]}"]
    assert load_config("3x3", mapping) == load_config("3x3", texts)


def test_a_path_is_stored_in_full_unless_it_is_a_players_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in "base", "random", "self":
        Path(folder).mkdir()
    names = ["base", "search:8:base", "plan:base", "random", "self"]
    config = load_config("3x3", {"opponents": dict.fromkeys(names, 1), "init": Path("base")})
    assert config.init == str(tmp_path / "base")
    assert list(config.opponents) == [name.replace("base", config.init) for name in names]


@pytest.mark.parametrize("repeats", range(3, 14))
def test_long_paths_read_back_also_as_the_first_release_folded_them(repeats, tmp_path):
    config = {"opponents": {"self": 1, "/My Projects" * repeats: 2, "random": 1}, "eval": {"a": []}}
    run, folding = Run(tmp_path), YAML(pure=True)
    run.write_config(config)
    assert read_yaml(tmp_path / "config.yaml") == config
    folding.default_flow_style = None
    folding.dump(config, tmp_path / "config.yaml")
    assert run.config == config


def test_a_config_of_format_1_stands_for_the_preset_that_made_it():
    stored = checkpoint_of("pretrained:4x4").config
    assert load_config("4x4").plain() in readings_of(stored)
    assert load_config("4x4", ["seed=1"]).plain() not in readings_of(stored)


def test_changing_the_learner_drops_the_old_ones_settings_but_not_other_overrides():
    config = load_config("3x3-dqn", ["learner.discount=0.5", "learner.name=qlearning"])
    assert (config.learner.name, config.learner.discount) == ("qlearning", 0.5)


def test_a_game_file_is_found_beside_its_config_and_stored_in_full(tmp_path, load_text):
    (tmp_path / "ends.yaml").write_text("rows: 1\ncolumns: 4\npatterns: [[0, 3], [[0, 1], 2]]")
    config = load_text("game: ends.yaml\nlearner: {name: qlearning}")
    (tmp_path / "ends.yaml").unlink()
    again = load_config(config.plain()).game
    assert (again.name, again.patterns) == ("ends", ((0, 3), (1, 2)))


@pytest.mark.parametrize("name", preset_names())
def test_a_resolved_preset_reads_back_the_same(name):
    config = load_config(name)
    assert load_config(parse_yaml(to_yaml(config.plain()), "it")) == config


def all_keys():
    plain = load_config("3x3").plain()
    sections = [name for name in Config.model_fields if name not in ("opponents", "learner")]
    keys = {
        f"{name}.{key}" for name in sections if isinstance(plain[name], dict) for key in plain[name]
    }
    for learner in LEARNERS:
        keys |= {f"learner.{key}" for key in learner_class(learner).settings_class.model_fields}
    return sorted(keys | {*Config.model_fields})


def test_the_manual_explains_every_key():
    docs = Path(__file__).parents[2] / "docs"
    pages = [docs / f"{name}.md" for name in ("training", "learners", "exploiter")]
    manual = "".join(page.read_text() for page in pages)
    assert [key for key in all_keys() if f"`{key}`" not in manual] == []


VALUES = st.text("0123456789.e-_x[]{}:,&*!?'\" \n#ynk+", max_size=12) | st.text(max_size=8)


@settings(max_examples=400)
@given(st.sampled_from(all_keys()) | st.text(max_size=6), st.sampled_from(["=", "", ".a="]), VALUES)
def test_any_override_gives_a_config_or_a_clear_error(key, equals, value):
    try:
        config = load_config({"learner": {"name": "dqn"}}, [key + equals + value])
    except inarow.InputError:
        return
    assert load_config(config.plain()) == config


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("learner.hidden=[257,257]", "^In 'learner': the patterns network needs equal widths"),
        (
            "exploiter={guided: true, solver_nodes: 1}",
            "^In 'exploiter': a guided exploiter uses no solver",
        ),
        ("eval.games.=1", r"^Unknown key 'eval\.games\.'"),
        ("game=torus", "is not a game.*Or name a game file"),
    ],
)
def test_a_message_says_what_to_change(override, message):
    with pytest.raises(inarow.InputError, match=message):
        load_config("auto", [override])
