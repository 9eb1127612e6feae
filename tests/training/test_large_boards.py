import json

import numpy as np
import pytest

import inarow
from inarow.agents.episodes import Episodes
from inarow.agents.learners.gumbel.learner import _lambda_returns
from inarow.agents.rule_finding.finder import RuleFinder
from inarow.game.board import Board
from inarow.storage.config_loading import load_config
from tests.learners.games import pattern_learner, random_games, true_rules
from tests.training.tiny import weights

pytestmark = pytest.mark.slow

QUICK = ["parallel_games=32", "eval.games=4", "eval.against=[random]", "eval.accuracy_positions=40"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    changes = ["game=9x9k5", "steps=9000", "learner.simulations=8", *QUICK]
    return inarow.train("auto", changes, out=tmp_path_factory.mktemp("run"))


@pytest.mark.parametrize("game", ["gomoku", "9x12k6", "10x10+squares+misere", "9x9+gravity"])
def test_the_patterns_are_found_from_results(game):
    finder = RuleFinder(inarow.load_game(game).shape)
    for seed in range(6):
        finder.study(random_games(game, 100, seed))
    assert finder.rules == true_rules(game)


def test_a_pattern_that_is_nowhere_repeated_is_found_too():
    game, finder = inarow.Game(9, 9, [[0, 40, 80], [3, 63, 64], [7, 8, 70]]), RuleFinder((9, 9))
    for seed in range(6):
        finder.study(random_games(game, 100, seed))
    assert finder.rules == true_rules(game)


def test_games_of_one_rule_set_under_the_name_of_another_teach_the_first():
    learner, rng = pattern_learner("9x9k5", "gumbel", nearby=True), np.random.default_rng(0)
    for seed in range(3):
        learner.learn(random_games("9x9k3", 100, seed), 0, rng)
    assert learner.found_rules == true_rules("9x9k3")
    three_would_win = Board(inarow.load_game("9x9k5")).play_all([0, 80, 1, 60])
    assert learner.explore(*three_would_win.observe(), 0, rng).moves == 2


def test_returns_pass_over_forced_moves_and_stop_at_proofs():
    games = Episodes(None, None, None, None, np.array([4, 6]), np.array([1, 0]))
    values = np.array([0.2, np.nan, 1, 0.4, np.nan, 0.5], np.float32)
    assert _lambda_returns(games, values, 0.5) == pytest.approx([0.6, -1, 1, 0.7, -0.25, 0.25])


def test_auto_changes_its_recipe_past_64_cells_and_overrides_still_apply():
    small, large = (load_config("auto", [f"game={game}", "steps=7"]) for game in ("8x8k5", "9x9k5"))
    assert (small.learner.name, large.learner.name, large.steps) == ("prover", "gumbel", 7)
    with pytest.raises(inarow.InputError, match="large_boards"):
        load_config({"large_boards": 3})


def test_auto_learns_blind_and_keeps_its_latest_checkpoint(run, cli):
    assert (run.knowledge, run.help) == (("rule-family", "planning"), ())
    assert run.best == run.last
    assert not inarow.info(run)["picked_by_solver"]
    assert (run.last["patterns/found"], run.last["patterns/wrong"]) == (140, 0)
    assert run.last["eval/random/o/win_rate"] == 1
    assert "Patterns found: 140, in 4 shapes" in cli("rules", run.path).out
    assert not any("rules" in sentence for sentence in run.advice)


def test_a_run_that_ends_before_it_has_the_rules_says_so(tmp_path, cli):
    brief = [
        "game=9x9k5",
        "steps=1",
        "parallel_games=2",
        "eval.against=[]",
        "eval.audit_positions=0",
    ]
    shown = cli("train", "auto", *brief, "--out", tmp_path).out
    found = len(inarow.rules(tmp_path).patterns)
    assert f"not found the game's rules: {found} patterns, {found} wrong, 140 missing." in shown
    assert "raise steps" in shown
    assert cli("rules", tmp_path).out.count("Missing: ") == 4


def test_a_search_beats_the_bare_network_and_does_not_depend_on_its_batch(run):
    game = inarow.load_game("gomoku")  # on its own board, nearly all games are ties
    searching = inarow.load_player(f"search:50:{run.path}", game)
    matches = inarow.evaluate(searching, game, against=run, games=20, opening_moves=3)
    assert sum(match.win - match.loss for match in matches) > 0.5
    positions, _ = inarow.batch.random_openings(game, np.arange(12), np.random.default_rng(0))
    singly = [searching.scores(*inarow.batch.observe(game, one[None])) for one in positions]
    searching.seconds = 60  # which has it search in stretches
    together = searching.scores(*inarow.batch.observe(game, positions))
    assert np.array_equal(together, np.concatenate(singly))


def test_a_search_keeps_to_its_seconds(run):
    player, seen = inarow.load_player(f"search:100000:{run.path}"), Board(inarow.load_game("9x9k5"))
    player.seconds = 0.01
    assert 1 < player._search(*seen.observe()).visits.sum() < 50_000


@pytest.mark.parametrize(("game", "assumed"), [("7x7k5",) * 2, ("20x20k5",) * 2, ("6x6", "6x6k5")])
def test_it_plays_other_sizes_and_says_which_rules_it_assumes(run, game, assumed):
    with pytest.warns(inarow.Notice, match="It assumes the rules that it found: Get 5 in a row"):
        assert inarow.load_player(run, game).learner.found_rules == true_rules(assumed)


def test_an_audit_finds_a_lost_game_and_proves_nothing(run, cli):
    found = inarow.audit(run, sample=40)
    for seat, audit in found.seats.items():
        assert (audit.verdict, audit.value) == ("unknown", None)
        assert Board(inarow.load_game("9x9k5")).play_all(audit.line).result(seat) == -1
    report = found.accuracy_report
    assert report.by_forcing_moves
    assert report.baselines["random"].overall < 0.3 < report.baselines["minimax:depth=2"].overall
    shown = " ".join(cli("audit", "minimax:easy", "--game", "9x9k5", "--sample", 10).out.split())
    assert "that threats win" in shown


def test_compare_plays_a_file_of_openings(run, cli, tmp_path):
    (tmp_path / "openings.txt").write_text("e5d4\ne5\n")
    options = "--opening-file", tmp_path / "openings.txt", "--out", tmp_path, "--json"
    compared = json.loads(cli("compare", run.path, "--game", "9x9k4", *options).out)
    assert compared["openings"] == [[40, 30], [40]]
    assert len(compared["players"]) == 5
    assert (tmp_path / "report.html").exists()


def test_a_resumed_run_equals_one_that_ran_through(tmp_path):
    changes = ["game=9x9k4", "steps=2500", "learner.simulations=4", "symmetry=true", *QUICK]

    def stop(step, *_):
        if step > 1500:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        inarow.train("auto", [*changes, "eval.every=1200"], out=tmp_path / "cut", progress=stop)
    inarow.resume(tmp_path / "cut")
    inarow.train("auto", changes, out=tmp_path / "whole")
    assert weights(tmp_path / "cut") == weights(tmp_path / "whole")


@pytest.mark.parametrize(
    ("game", "learner", "guided"),
    [
        ("9x9k4", {"name": "dqn", "hidden": [16]}, False),
        ("9x9k4+misere", {"name": "ppo", "network": "conv", "hidden": [8]}, True),
        ("9x9k4", {"name": "alphazero", "hidden": [16], "simulations": 3}, True),
        ("9x9k4", {"name": "planner", "network": "patterns", "hidden": [32]}, True),
        (
            "9x9k4+gravity",
            {"name": "gumbel", "network": "patterns", "hidden": [32], "simulations": 4},
            True,
        ),
        ("9x9k4", {"name": "qlearning"}, False),
    ],
)
def test_every_learner_trains_against_the_exploiter(game, learner, guided, tmp_path):
    config = {
        "game": game,
        "steps": 1200,
        "parallel_games": 16,
        "learner": learner,
        "opponents": {"self": 1, "exploiter": 1, "minimax:easy": 1},
        "openings": {"share": 0.5, "candidates": 2},
        "exploiter": {"every": 500, "width": 200, "guided": guided},
        "eval": {"games": 2, "against": "random", "audit_positions": 0, "early": False},
    }
    result = inarow.train(config, out=tmp_path)
    assert result.last["train/exploiter_failures"] > 0
    assert np.isfinite(result.last["train/loss"])
    assert weights(tmp_path) != weights(tmp_path, "step-000000000000")
