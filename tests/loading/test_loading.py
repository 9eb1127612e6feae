import itertools
import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

import inarow
from inarow.errors import Notice
from inarow.game.board import Board
from inarow.loading.source import checkpoint_of
from inarow.storage.checkpoint import Checkpoint
from inarow.storage.run import Run

FORMAT_1 = Path(__file__).parents[1] / "data/format-1"
SAMPLE = FORMAT_1 / "dqn/checkpoints/best.safetensors"
BOARD = Board(inarow.load_game("3x3")).play(4)


def total_scores(player):
    """For each cell, its scores summed over every 3x3 grid in which it is free."""
    grids = np.array([*itertools.product(range(3), repeat=9)])
    observations = np.stack([grids == 1, grids == 2], axis=-1).reshape(-1, 3, 3, 2).astype(np.int8)
    masks = (grids == 0).astype(np.int8)
    return (player.scores(observations, masks) * masks).sum(axis=0, dtype=float).tolist()


@pytest.mark.parametrize("learner", ["montecarlo", "qlearning", "dqn", "ppo", "alphazero"])
def test_runs_of_format_1_still_play_and_resume(learner, tmp_path):
    run = shutil.copytree(FORMAT_1 / learner, tmp_path / "run")
    recorded = json.loads((FORMAT_1 / "scores.json").read_text())[learner]
    assert total_scores(inarow.load_player(Run(run).last)) == pytest.approx(recorded, abs=0.01)
    history = Run(run).metrics()
    inarow.resume(run, ["steps=600"])
    assert Run(run).metrics()[: len(history)] == history
    assert Run(run).metrics()[-1]["step"] >= 600 > history[-1]["step"]


def write_bad_checkpoint(kind, path):
    good, weights = checkpoint_of(SAMPLE), load_file(SAMPLE)
    match kind:
        case "truncated":
            path.write_bytes(SAMPLE.read_bytes()[:-10])
        case "empty":
            path.touch()
        case "pickle":
            path.write_bytes(pickle.dumps(weights))
        case "foreign":
            save_file(weights, path)
        case "newer":
            save_file(weights, path, {"inarow": json.dumps({"format": 99, "kind": "checkpoint"})})
        case "undescribed":
            save_file(weights, path, {"inarow": json.dumps({"format": 1, "kind": "checkpoint"})})
        case "mismatched":
            replace(good, path=path).write({"head.bias": np.zeros(3, np.float32)})
        case "nan":
            replace(good, path=path).write({name: a * np.nan for name, a in weights.items()})
        case "own learner":
            replace(good, path=path, learner="py:never_imported:Learner").write(weights)


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("truncated", "is damaged"),
        ("empty", "is damaged"),
        ("pickle", "not an inarow checkpoint"),
        ("foreign", "not an inarow checkpoint"),
        ("newer", "newer inarow"),
        ("undescribed", "description"),
        ("mismatched", "do not fit"),
        ("nan", "not finite"),
        ("own learner", "--learner py:never_imported:Learner"),
    ],
)
def test_a_bad_checkpoint_gets_a_clear_error(kind, message, tmp_path, cli):
    write_bad_checkpoint(kind, tmp_path / "bad.safetensors")
    status, _, err = cli("eval", tmp_path / "bad.safetensors")
    assert status == 2
    assert message in err
    assert "bad.safetensors" in err


def test_another_size_is_refused_and_other_rules_get_a_notice(cli):
    with pytest.raises(inarow.InputError, match="trained on 3x3, so it cannot play on a 4x4"):
        inarow.load_player(SAMPLE, game="4x4")
    status, out, err = cli("eval", SAMPLE, "--game", "3x3+misere", "--against", "random", "--json")
    assert (status, len(json.loads(out))) == (0, 2)
    assert err.count("was trained on 3x3, but is playing 3x3+misere") == 1


def test_a_message_names_the_player_as_given_and_the_game_as_people_know_it():
    expected = "^pretrained:3x3 was trained on 3x3, so it cannot"
    with pytest.raises(inarow.InputError, match=expected):
        inarow.load_player("pretrained:3x3", game="4x4")
    with pytest.warns(Notice, match="^pretrained:connect4 was trained on Connect Four, but"):
        inarow.load_player("pretrained:connect4", game="5x6+gravity")


def test_a_run_folder_stands_for_its_best_checkpoint():
    assert checkpoint_of(FORMAT_1 / "dqn").path == SAMPLE
    with pytest.raises(inarow.InputError, match="not a run"):
        inarow.load_player(FORMAT_1)


def test_a_plain_function_is_a_deterministic_player():
    player = inarow.load_player("py:tests.training.tiny:highest")
    assert player.deterministic
    assert player.act(*BOARD.observe()).tolist() == [8]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("perfekt", "Did you mean 'perfect'"),
        ("pretrained:7x7", "Did you mean 'pretrained:"),
        ("py:no_such_module:act", "Cannot import"),
        ("py:json:no_such_name", "has no 'no_such_name'"),
        ("py:math:pi", "must be a function"),
        ("py:json", "py:module:name"),
        ("search:many:runs", "search:N:CHECKPOINT"),
    ],
)
def test_wrong_player_text_is_explained(text, message):
    with pytest.raises(inarow.InputError, match=message):
        inarow.load_player(text)


PREFIXES = ["", "minimax:", "minimax:depth=", "minimax:seconds=", "perfect", "random", "search:"]


@settings(max_examples=300)
@given(st.sampled_from(PREFIXES), st.text("0123456789.:=e-~ \0", max_size=5) | st.text(max_size=5))
def test_any_player_text_gives_a_player_or_a_clear_error(prefix, rest):
    try:
        player = inarow.load_player(prefix + rest)
    except inarow.InputError:
        return
    assert player.act(*BOARD.observe())[0] in BOARD.legal_moves


@pytest.mark.parametrize("command", ["audit", "eval"])
def test_a_command_reads_its_players_description_once(command, cli):
    with mock.patch.object(Checkpoint, "read", wraps=Checkpoint.read) as read:
        assert cli(command, "search:2:pretrained:3x3").status == 0
    assert read.call_count == 1
