import json
import re
import runpy

import numpy as np
import pytest

from inarow.errors import Notice
from inarow.evaluation.datasets.dataset import dataset
from inarow.game.board import Board
from inarow.game.encoding import positions_of
from inarow.game.text.notation import parse_game
from inarow.game.tree.counting import count_positions
from tests.evaluation.policies import naive_value
from tests.examples import ROOT


def test_the_whole_game_has_the_values_of_plain_minimax(cli, tmp_path):
    game, path = parse_game("2x4k3+gravity"), tmp_path / "new" / "data.npz"
    described = json.loads(cli("dataset", game, "--out", path, "--json").out)
    with np.load(path) as file:
        data = dict(file)
    assert list(data) == ["observations", "masks", "values", "move_values"]
    boards = [Board.at(game, position) for position in positions_of(data["observations"])]
    assert len(set(boards)) == described["positions"] == count_positions(game).unfinished_positions
    assert described["exhaustive"]
    for board, mask, value, move_values in zip(boards, *list(data.values())[1:], strict=True):
        assert (tuple(np.flatnonzero(mask)), value) == (board.legal_moves, naive_value(board))
        assert move_values.tolist() == [
            -naive_value(board.play(cell)) if mask[cell] else -3 for cell in range(game.cells)
        ]


def test_a_sample_is_seeded_and_has_the_size_asked_for():
    first, again, other = (dataset("4x4", sample=500, seed=seed) for seed in (1, 1, 2))
    assert len(np.unique(first.observations, axis=0)) == len(first) == 500
    assert not first.exhaustive
    assert np.array_equal(first.observations, again.observations)
    assert not np.array_equal(first.observations, other.observations)
    assert len(dataset("3x3", sample=4519)) == 4519


def test_unsolved_positions_are_left_out_with_a_notice():
    with pytest.warns(Notice, match="past the solver's budget"):
        data = dataset("8x8k5", sample=100, max_nodes=50)
    assert 0 < len(data) == 100 - data.unsolved < 100
    assert set(data.move_values[data.masks == 1].tolist()) <= {-1, 0, 1}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("4x4 --out data.npz", "--sample"),
        ("3x3 --out data.csv", ".npz"),
        ("3x3 --out data.npz --sample 0", "sample must be"),
        ("3x3 --out data.npz --max-nodes 0", "node budget"),
    ],
)
def test_mistakes_get_a_message_and_write_nothing(cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.setattr("inarow.evaluation.datasets.solved.MAX_POSITIONS", 5000)
    monkeypatch.chdir(tmp_path)
    outcome = cli("dataset", *arguments.split())
    assert (outcome.status, list(tmp_path.iterdir())) == (2, [])
    assert cause in outcome.err


@pytest.mark.usefixtures("brief_determinism_test")
def test_the_example_fits_the_data_and_audits_its_network(cli, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    cli("dataset", "3x3", "--out", "3x3.npz")
    runpy.run_path(str(ROOT / "examples" / "supervised.py"))
    assert float(re.search(r"Accuracy ([0-9.]+)%", capsys.readouterr().out)[1]) > 90


def test_a_sample_size_may_be_typed_as_a_float():
    assert len(dataset("3x3", sample=1e2)) == len(dataset("3x3", sample=100))
