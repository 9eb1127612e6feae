"""Runs as formats 2 to 4 stored them, which every later version must play and resume."""

import json
import shutil
from pathlib import Path

import pytest

import inarow
from inarow.game.board import Board
from inarow.loading.source import checkpoint_of
from inarow.storage.config_loading import load_config
from inarow.storage.run import Run

DATA = Path(__file__).parents[1] / "data"
PLANNER = "rule-family", "planning"


def opening_scores(checkpoint):
    board = Board(checkpoint_of(checkpoint).game).play_all([0, 4, 1])
    return inarow.load_player(checkpoint).scores(*board.observe())[0].tolist()


def copy_of(sample, folder):
    """A run with a search's table, which is large but nearly empty, is kept as an archive."""
    if (DATA / sample).is_dir():
        return Run(shutil.copytree(DATA / sample, folder / "run"))
    shutil.unpack_archive(DATA / f"{sample}.zip", folder / "run")
    return Run(folder / "run")


@pytest.mark.parametrize(
    ("sample", "knowledge", "parents_game"),
    [
        ("format-2/patterns", ("rule-family",), None),
        ("format-2/warm-start", ("symmetry",), "3x3"),
        ("format-2/lookahead", PLANNER, None),
        ("format-3/planner", PLANNER, None),
        ("format-3/gumbel", PLANNER, None),
        ("format-3/prover", PLANNER, None),
        ("format-4/prover", PLANNER, None),
    ],
)
@pytest.mark.slow
def test_stored_runs_still_play_and_resume(sample, knowledge, parents_game, tmp_path):
    run, stored = copy_of(sample, tmp_path), DATA / sample
    recorded = json.loads((stored.parent / "scores.json").read_text())[stored.name]
    assert opening_scores(run.last) == pytest.approx(recorded, abs=1e-4)
    history = run.metrics()
    steps = max(1000, history[-1]["step"] + 1)
    inarow.resume(run.path, {"steps": steps})
    assert run.metrics()[: len(history)] == history
    assert ("exploiter/positions" in run.metrics()[-1]) == ("exploiter/positions" in history[-1])
    last = checkpoint_of(run.last)
    assert last.step >= steps > history[-1]["step"]
    assert (last.knowledge, last.parent and last.parent.game) == (knowledge, parents_game)


def test_dqn_with_a_look_ahead_reads_as_the_planner(tmp_path):
    run = copy_of("format-2/lookahead", tmp_path)
    inarow.resume(run.path)  # it is finished, so this trains nothing
    told = inarow.info(run.last)
    assert (told["learner"], told["knowledge"], told["version"]) == ("planner", [*PLANNER], "0.2.0")
    assert inarow.compare(run.path, openings=1, budget=10).players[0].training.learner == "planner"


@pytest.mark.parametrize(
    ("sample", "key"), [("format-3/planner", "mending"), ("format-1/dqn", "replays")]
)
def test_a_method_that_is_gone_gets_a_notice_and_is_not_reported(sample, key, tmp_path):
    run = copy_of(sample, tmp_path)
    assert key not in inarow.info(run.last)["config"]["learner"]
    for open_it in inarow.resume, lambda folder: load_config(folder / "config.yaml"):
        with pytest.warns(inarow.Notice, match=f"Ignoring .*learner.{key}"):
            open_it(run.path)


def test_a_prover_that_learned_no_values_gives_a_search_none():
    learner = inarow.load_player("pretrained:connect4-proven").learner
    assert learner.position_values(*Board(inarow.load_game("connect4")).observe()) == 0
