import json
import re

import numpy as np
import pytest

import inarow
from inarow.storage.checkpoint import Checkpoint
from inarow.storage.run import Run
from tests.learners.games import random_games


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A network that has seen enough games to know the rules of 3x3+misere, and little else."""
    config = {
        "game": "3x3+misere",
        "steps": 3000,
        "learner": {"name": "dqn", "network": "patterns", "hidden": [32], "learning_rate": 1e-9},
        "openings": {"share": 1, "plies": 4},
        "eval": {"against": [], "audit_positions": 0},
    }
    return inarow.train(config, out=tmp_path_factory.mktemp("run")).path


def test_info_tells_of_the_solvers_part_in_a_shipped_network(cli):
    told = json.loads(cli("info", "pretrained:6x6", "--json").out)
    assert (told["game"], told["learner"], told["step"] // 10**6) == ("6x6", "dqn", 30)
    assert (told["knowledge"], told["help"]) == (
        ["symmetry"],
        ["exploiter", "game-value", "solver"],
    )
    assert (told["version"], inarow.info("pretrained:connect4")["version"]) == ("0.1.0", "0.2.0")
    assert "inarow 0.1.0" in cli("info", "pretrained:6x6").out
    assert "exploiter, game-value, solver" in cli("info", "pretrained:6x6").out


def test_info_does_not_count_the_exploiters_games_among_those_with_random_openings(cli):
    told = " ".join(cli("info", "pretrained:connect4").out.split())
    assert "the exploiter's lines; up to 22 random moves in" in told
    assert "of the other games" in told


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["info", "perfect"], "was not trained"),
        (["info", "search:5:random"], "should read search:N:CHECKPOINT"),
        (["rules", "pretrained:3x3"], "holds no rules"),
        (["eval", "plan:pretrained:3x3"], "holds no rules"),
    ],
)
def test_a_player_without_the_answer_is_refused(cli, arguments, message):
    outcome = cli(*arguments)
    assert outcome.status == 2
    assert message in outcome.err


def test_the_found_rules_are_drawn_and_listed(cli, run):
    found = json.loads(cli("rules", run, "--json").out)
    assert found["patterns"] == [*map(list, inarow.load_game("3x3").patterns)]
    assert found["misere"]
    drawn = cli("rules", run).out
    assert drawn.count("#") == 4 * 3
    assert re.findall(r"(\d) places?", drawn) == ["3", "3", "1", "1"]
    assert "Completing one loses" in drawn
    assert "0 missing, 0 wrong" in drawn


@pytest.mark.slow
@pytest.mark.usefixtures("brief_determinism_test")
def test_planning_on_the_found_rules_is_proven_where_the_bare_network_is_not(run):
    last = Run(run).last
    assert not inarow.audit(last).proven
    planned = inarow.audit(f"plan:{last}")
    assert (planned.proven, planned.accuracy) == (True, 1)
    with pytest.raises(inarow.InputError, match="no pattern yet"):
        inarow.load_player(f"plan:{Run(run).checkpoint_at(0)}")


@pytest.mark.parametrize("prefix", ["plan:", "search:50:"])
@pytest.mark.filterwarnings("ignore::inarow.Notice")
def test_planning_and_search_never_look_at_the_real_rules(run, prefix):
    game, rng = inarow.load_game("3x3"), np.random.default_rng(0)
    seen = inarow.batch.observe(game, inarow.batch.random_openings(game, [4] * 50, rng)[0])
    told_the_truth, told_otherwise = (
        inarow.load_player(f"{prefix}{Run(run).last}", name).act(*seen)
        for name in ("3x3+misere", "3x3")
    )
    assert np.array_equal(told_the_truth, told_otherwise)


def test_only_a_search_on_the_real_rules_is_labelled_simulator(run):
    assert Checkpoint.read(Run(run).last).knowledge == ("rule-family",)
    assert (
        inarow.info(f"search:8:{run}")["knowledge"]
        == inarow.info(f"plan:{run}")["knowledge"]
        == ["rule-family"]
    )
    assert inarow.info("search:8:pretrained:3x3")["knowledge"] == ["simulator"]


@pytest.mark.parametrize("told", ["3x3+gravity", None])
@pytest.mark.parametrize("prefix", ["plan:", "search:8:"])
@pytest.mark.filterwarnings("ignore::inarow.Notice")
def test_planning_and_search_keep_to_the_mask_under_a_gravity_never_seen(run, prefix, told):
    player = inarow.load_player(f"{prefix}{Run(run).last}", told)
    games = random_games("3x3+gravity", 20)
    assert games.masks[np.arange(len(games)), player.act(games.observations, games.masks)].all()


def test_a_missing_pattern_is_named_with_why_it_cannot_be_found(cli, tmp_path):
    game = {"rows": 2, "columns": 3, "patterns": [[0, 1], [0, 1, 2]]}
    inarow.train("auto", {"game": game, "steps": 1, "eval.audit_positions": 99}, out=tmp_path)
    told = " ".join(cli("rules", Run(tmp_path).last).out.split())
    assert "Missing: a1 b1 c1, which contains a smaller pattern and so changes nothing." in told
