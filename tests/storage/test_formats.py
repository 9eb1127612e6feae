"""Runs as format 2 stored them, which every later version must play and resume."""

import json
import shutil
from pathlib import Path

import pytest

import inarow
from inarow.game.board import Board
from inarow.loading import checkpoint_of
from inarow.storage.run import Run

FORMAT_2 = Path(__file__).parents[1] / "data/format-2"


def opening_scores(checkpoint):
    board = Board(checkpoint_of(checkpoint).game).play_all([0, 4, 1])
    return inarow.load_player(checkpoint).scores(*board.observe())[0].tolist()


@pytest.mark.parametrize(
    ("name", "knowledge", "parents_game"),
    [("patterns", ("rule-family",), None), ("warm-start", ("symmetry",), "3x3")],
)
def test_runs_of_format_2_still_play_and_resume(name, knowledge, parents_game, tmp_path):
    run = Run(shutil.copytree(FORMAT_2 / name, tmp_path / "run"))
    recorded = json.loads((FORMAT_2 / "scores.json").read_text())[name]
    assert opening_scores(run.last) == pytest.approx(recorded, abs=1e-4)
    history = run.metrics()
    inarow.resume(run.path, ["steps=1000"])
    assert run.metrics()[: len(history)] == history
    last = checkpoint_of(run.last)
    assert last.step >= 1000 > history[-1]["step"]
    assert (last.knowledge, last.parent and last.parent.game) == (knowledge, parents_game)
