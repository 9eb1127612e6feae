import json
import re
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import inarow
from inarow.evaluation.judges.choice import judge_of
from inarow.loading.source import checkpoint_of
from inarow.storage.run import Run
from inarow.training.recording.monitor import Monitor
from inarow.training.recording.proof_times import proof_times
from inarow.training.trainer import Trainer
from tests.training.tiny import tiny, weights


def test_the_command_ends_with_a_table_and_what_to_do_next(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, err = cli("train", "3x3-qlearning", "steps=2e5", "eval.every=1e5")
    assert status == 0
    assert re.search(r"perfect +o +0\.0% +100\.0% +0\.0%", out)
    assert "runs/3x3-qlearning-seed0/checkpoints/best.safetensors" in out
    assert "tensorboard --logdir runs/3x3-qlearning-seed0" in out
    assert "Knowledge: none. Help: none." in out
    assert "100%" in err

    run = Run(tmp_path / "runs/3x3-qlearning-seed0")
    last = run.metrics()[-1]
    events = EventAccumulator(str(run.path)).Reload()
    for name in (
        "eval/random/o/win_rate",
        "eval/perfect/x/tie_rate",
        "eval/perfect/x/distinct_games",
        "exact/random/x/loss_rate",
        "audit/proven",
        "accuracy/overall",
        "proof/first/games",
        "train/loss",
        "train/game_length",
        "time/steps_per_second",
        "games",
        "seconds",
    ):
        assert events.Scalars(name)[-1].value == pytest.approx(last[name])
    assert events.Images("openings")
    assert b"name: qlearning" in events.Tensors("config/text_summary")[0].tensor_proto.string_val[0]
    assert json.loads((run.path / "versions.json").read_text())["inarow"] == inarow.__version__


def test_an_existing_run_is_never_overwritten(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = inarow.train(tiny()).path
    before = weights(first)
    assert inarow.train(tiny()).path.name == f"{first.name}-2"
    with pytest.raises(inarow.InputError, match="--resume"):
        inarow.train(tiny(seed=1), out=first)
    assert weights(first) == before


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("opponents.randmo=1", "In 'opponents'.*Did you mean 'random'"),
        ("opponents.slef=1", "Did you mean 'self'"),
        ("eval.against=human", "cannot hold 'human'"),
        pytest.param(
            "learner.device=cuda",
            "no CUDA device",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU"),
        ),
    ],
)
def test_a_refused_config_leaves_no_folder(override, message, tmp_path):
    with pytest.raises(inarow.InputError, match=message):
        inarow.train(tiny("dqn"), [override], out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("learner", ["dqn", "ppo", "alphazero"])
def test_a_diverged_run_stops_and_keeps_its_good_checkpoints(learner, tmp_path):
    with pytest.raises(inarow.InputError, match="diverged"):
        inarow.train(tiny(learner), ["learner.final_learning_rate=1e30"], out=tmp_path)
    assert inarow.load_player(tmp_path).deterministic


def test_a_full_table_says_so_and_can_be_resumed_with_more(tmp_path):
    config = tiny(game="5x5", steps=12_000, opponents={"self": 1})
    with pytest.raises(inarow.InputError, match=r"table is full.*1 MB.*learner\.memory_mb"):
        inarow.train(config, ["learner.memory_mb=1"], out=tmp_path)
    assert inarow.resume(tmp_path, ["learner.memory_mb=10"]).last["step"] >= 12_000


def test_a_run_can_stop_once_proven_and_says_that_the_solver_stopped_it(tmp_path):
    result = inarow.train("3x3-qlearning", ["eval.stop_when_proven=true"], out=tmp_path)
    proven = [row["audit/proven"] for row in Run(tmp_path).metrics()]
    assert proven == [0] * (len(proven) - 1) + [1]
    assert result.last["proof/first/step"] == result.last["step"] < 500_000
    checkpoint = checkpoint_of(tmp_path)
    assert checkpoint.stopped_by_solver
    assert checkpoint.picked_by_solver


def test_knowledge_is_written_into_the_checkpoint(tmp_path):
    def knowledge(name, config):
        return checkpoint_of(inarow.train(config, ["steps=1"], out=tmp_path / name).path).knowledge

    assert knowledge("blind", tiny()) == ()
    assert knowledge("mirrored", tiny(symmetry=True)) == ("symmetry",)
    assert knowledge("searching", tiny("alphazero")) == ("simulator",)


def test_only_the_latest_checkpoints_are_kept(tmp_path):
    inarow.train(tiny(), ["eval.keep_checkpoints=2"], out=tmp_path)
    run = Run(tmp_path)
    assert run.checkpoints() == [run.checkpoint_at(row["step"]) for row in run.metrics()[-2:]]


def test_proof_times_tell_the_first_proof_from_the_lasting_one():
    history = [
        {"step": step, "games": 2 * step, "seconds": step / 2, "audit/proven": proven}
        for step, proven in enumerate([0, 1, 0, 1, 1])
    ]
    times = proof_times(history)
    assert (times["proof/first/step"], times["proof/since/games"]) == (1, 6)
    assert "proof/since/step" not in proof_times(history[:3])


def test_a_proof_outranks_accuracy_which_outranks_matches_and_failures():
    def row(step, proven, failures, accuracy, wins):
        return {
            "step": step,
            "audit/x/proven": proven,
            "audit/x/failures": failures,
            "accuracy/overall": accuracy,
            "eval/random/x/win_rate": wins,
        }

    ranked = [
        row(0, 1, 0, 0.8, 0.1),
        row(1, 1, 0, 0.7, 0.3),
        row(2, 1, 0, 0.7, 0.2),
        row(3, 0, 500, 1.0, 0.9),
        row(4, 0, 1, 0.9, 1.0),
    ]
    assert sorted(ranked, key=judge_of(inarow.load_game("3x3")).merit, reverse=True) == ranked


def test_a_checkpoint_as_an_opponent_passes_on_its_help(tmp_path):
    result = inarow.train(tiny(opponents={"pretrained:3x3": 1}, steps=1), out=tmp_path)
    assert (
        checkpoint_of(tmp_path).help
        == result.help
        == ("checkpoint", "exploiter", "game-value", "minimax")
    )


def test_a_result_is_a_path_prints_briefly_and_shows_as_a_table(tmp_path):
    result = inarow.train(tiny(), {"steps": 1, "eval": {"games": 4}}, out=tmp_path / "a<b")
    assert Run(result.path).config["eval"]["every"] == tiny()["eval"]["every"]
    assert Path(result) == result.checkpoint
    assert len(repr(result).splitlines()) < 10
    assert "Help: exploiter, game-value, minimax, solver" in repr(result)
    assert "<td>random</td><td>o</td>" in result._repr_html_()
    assert "a&lt;b" in result._repr_html_()
    assert inarow.resume(result, {"steps": 500}).last["step"] >= 500


def test_snapshots_count_against_a_tables_memory(tmp_path):
    config = tiny(game="4x4", steps=6000, opponents={"snapshots": 1})
    many = {"snapshots.keep": 1000, "learner.memory_mb": 2}
    with pytest.raises(
        inarow.InputError, match=r"snapshots do not fit in its 2 MB.*snapshots\.keep"
    ):
        inarow.train(config, many, out=tmp_path / "many")
    assert Run(tmp_path / "many").resume_file.stat().st_size < 2 * 2**20
    inarow.train(config, many | {"snapshots.keep": 1}, out=tmp_path / "one")
    assert inarow.resume(tmp_path / "many", ["learner.memory_mb=50"]).last["step"] >= 6000


@pytest.mark.parametrize(
    ("owner", "method", "allocate", "setting"),
    [
        (Trainer, "play_round", torch.empty, "while training.*parallel_games=32"),
        (Monitor, "measure", np.empty, "while evaluating.*eval.games=10"),
    ],
)
def test_running_out_of_memory_names_the_settings(
    owner, method, allocate, setting, tmp_path, monkeypatch
):
    monkeypatch.setattr(owner, method, lambda *_: allocate(2**56))
    with pytest.raises(inarow.InputError, match=f"Out of memory {setting}"):
        inarow.train(tiny(), out=tmp_path)
