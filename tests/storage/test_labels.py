from pathlib import Path

import pytest

import inarow
from inarow.loading.source import checkpoint_of
from inarow.storage.labels import help_in

RELEASED = Path(__file__).parents[1] / "data/format-1"


@pytest.mark.parametrize(
    ("opponents", "exploiter", "labels"),
    [
        ({"self": 1, "snapshots": 1, "random": 1, "perfect": 0}, {"solver_nodes": 9}, ""),
        ({"minimax:depth=2": 1, "exploiter": 1}, {}, "exploiter game-value minimax"),
        ({"exploiter": 1}, {"solver_nodes": 9}, "exploiter game-value solver"),
        ({"exploiter": 1}, {"fallback": "perfect"}, "exploiter game-value solver"),
        ({"exploiter": 1}, {"guided": True}, "exploiter"),
        ({"Perfect:nodes=1e3": [0, 1]}, {}, "solver"),
        ({"minimax:medium": 1}, {}, "minimax"),
        ({"minimax:hard": 1}, {}, "minimax solver"),
        ({"minimax:seconds=0.1": 1}, {}, "minimax solver"),
        ({"minimax:seconds=0.1, depth=3": 1}, {}, "minimax"),
        ({"mcts:50": 1, "py:mine:act": 1}, {}, "own-player tree-search"),
        ({"/runs/earlier": 1}, {}, "checkpoint"),
    ],
)
def test_help_follows_from_the_config(opponents, exploiter, labels):
    config = {"opponents": opponents, "exploiter": exploiter}
    assert help_in(config, inarow.load_game("3x3")) == tuple(labels.split())


def test_checkpoints_from_before_the_label_have_it_too():
    assert checkpoint_of("pretrained:3x3").help == ("exploiter", "game-value", "minimax")
    assert checkpoint_of("pretrained:4x4").help == ("exploiter", "game-value")
    assert checkpoint_of("pretrained:5x5").help == ("exploiter", "game-value", "solver")
    assert checkpoint_of("pretrained:6x6").help == ("exploiter", "game-value", "solver")
    assert checkpoint_of("pretrained:connect4").help == ("exploiter",)
    assert checkpoint_of("pretrained:connect4").knowledge == ("rule-family", "planning")
    assert checkpoint_of(RELEASED / "alphazero").knowledge == ("simulator", "symmetry")
