import pytest

import inarow
from benchmarks.connect_four_network import POSITIONS
from benchmarks.pretrained import wins_after_edge_openings
from inarow.evaluation.judges.choice import judge_of
from inarow.loading.source import checkpoint_of, pretrained_names
from inarow.storage.config_loading import load_config, readings_of
from tests.learners.games import true_rules

FINDS_RULES, EXPLOITER = ("rule-family", "planning"), {"exploiter", "game-value"}
#: Each network's preset, knowledge and help.
NETWORKS = {
    "3x3": ("3x3", (), {*EXPLOITER, "minimax"}),
    "4x4": ("4x4", (), EXPLOITER),
    "5x5": ("5x5", ("symmetry",), {*EXPLOITER, "solver"}),
    "6x6": ("6x6", ("symmetry",), {*EXPLOITER, "solver"}),
    "connect4": ("connect4", FINDS_RULES, {"exploiter"}),
    "connect4-proven": ("prove", FINDS_RULES, set()),
    "gomoku": ("gomoku", FINDS_RULES, set()),
    "gomoku-longer": ("gomoku-longer", FINDS_RULES, set()),
}
#: Where a network's settings were not its preset's, as the results page says.
OVERRIDES = {
    "connect4-proven": ["learner.batch_size=256", "learner.learning_rate=0.007"],
    "gomoku-longer": ["threads=2"],
}


def test_there_is_a_network_for_each_board():
    assert pretrained_names() == [f"pretrained:{name}" for name in NETWORKS]


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_is_small_blind_and_made_by_its_preset(name):
    checkpoint, (preset, *labels) = checkpoint_of(f"pretrained:{name}"), NETWORKS[name]
    assert checkpoint.path.stat().st_size <= 2_000_000
    assert [checkpoint.knowledge, set(checkpoint.help)] == labels
    assert load_config(preset, OVERRIDES.get(name, [])).plain() in readings_of(checkpoint.config)


@pytest.mark.parametrize("board", ["3x3", "4x4", pytest.param("5x5", marks=pytest.mark.long)])
def test_no_opponent_beats_it(board):
    audit = inarow.audit(f"pretrained:{board}", sample=100)
    assert [(seat.verdict, seat.guaranteed) for seat in (audit.x, audit.o)] == [
        ("proven", "tie")
    ] * 2


def test_on_connect_four_it_found_the_rules_and_keeps_the_value_in_95_of_100_positions():
    player, game = inarow.load_player("pretrained:connect4"), inarow.load_game("connect4")
    assert player.learner.found_rules == true_rules(game)
    assert judge_of(game, positions=POSITIONS).accuracy(player).player.overall >= 0.95


@pytest.mark.parametrize("network", ["pretrained:gomoku", "pretrained:gomoku-longer"])
@pytest.mark.parametrize("game", ["9x9k5", "gomoku", "20x26k5"])
def test_a_gomoku_network_plays_five_in_a_row_on_any_size(game, network):
    assert inarow.load_player(network, game).learner.found_rules == true_rules(game)
    searching = f"search:30:{network}"
    matches = inarow.evaluate(searching, game, against="minimax:medium", games=10, opening_moves=2)
    assert sum(match.win - match.loss for match in matches) > 0.8


@pytest.mark.long
@pytest.mark.parametrize("name", ["6x6", "connect4-proven"])
def test_it_beats_every_opponent_as_x(name):
    audit = inarow.audit(f"pretrained:{name}", sample=100)
    assert (audit.x.verdict, audit.x.guaranteed, audit.o.verdict) == ("proven", "win", "vacuous")


@pytest.mark.long
def test_on_6x6_it_wins_as_o_after_x_opens_on_the_edge():
    wins, games = wins_after_edge_openings("pretrained:6x6")
    assert wins >= 0.9 * games


def test_the_proven_connect_four_network_wins_as_x_against_perfect_play():
    player = inarow.load_player("pretrained:connect4-proven")
    assert player.learner.found_rules == true_rules("connect4")
    as_x, _ = inarow.evaluate(player, "connect4", against="perfect", games=20)
    assert (as_x.win, as_x.distinct_games > 10) == (1, True)


@pytest.mark.long
def test_the_separate_checker_confirms_that_it_wins_connect_four(tmp_path):
    inarow.audit("pretrained:connect4-proven", sample=100, certificate=tmp_path / "proof.xz")
    holds, (_, claim) = inarow.check(tmp_path / "proof.xz")
    assert (holds, claim.startswith("Proven: x wins from the empty board")) == (True, True)
