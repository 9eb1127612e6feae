import signal

import numpy as np
import pytest

import inarow
from inarow.agents.learners.base import GreedyPlayer
from inarow.agents.learners.prover.tree import Pass
from inarow.game.board import Board
from inarow.storage.run import Run
from tests.learners.games import pattern_learner, random_games
from tests.plain_walk import always_wins_as_x
from tests.training.test_presets import can_lose
from tests.training.test_resume import Crash, at_step, crash, untimed_metrics
from tests.training.tiny import highest, weights

SMALL = {"hidden": [32, 32], "column_hidden": [], "batch_size": 16, "memory_mb": 4}
QUICK = {"learner": SMALL, "eval": {"against": [], "accuracy_positions": 100}, "steps": 200_000}

pytestmark = pytest.mark.filterwarnings("ignore::inarow.errors.Notice")


@pytest.fixture(autouse=True)
def short_rounds(monkeypatch):
    monkeypatch.setattr("inarow.agents.learners.prover.learner._BATCHES_PER_ROUND", 25)


@pytest.mark.parametrize("game", ["3x3", "3x3+misere"])
def test_it_ends_unbeatable_and_logs_each_pass_by_ply(game, tmp_path):
    result = inarow.train("prove", QUICK | {"game": game}, out=tmp_path)
    assert (result.knowledge, result.help) == (("rule-family", "planning"), ())
    player, empty = inarow.load_player(result), Board(inarow.load_game(game))
    seats = [seat for seat in "xo" if f"audit/{seat}/proven" in result.last]
    assert [result.last[f"audit/{seat}/proven"] for seat in seats] == [1] * len(seats) != []
    assert not any(can_lose(player, empty, seat) for seat in seats)
    _, first, *later = Run(tmp_path).metrics()
    assert [row["tree/passes"] for row in (first, *later)] == [*range(1, len(later) + 2)]
    assert "tree/mistakes" not in first
    assert [row["tree/mistakes"] > 0 for row in later] == [True] * (len(later) - 1) + [False]
    for row in later:
        for total in "tree/positions", "tree/mistakes":
            assert row[total] == sum(row[key] for key in row if key.startswith(f"{total}/"))


def test_a_plain_walk_confirms_its_proof_and_refutes_a_weak_player(tmp_path):
    result = inarow.train("prove", QUICK | {"game": "4x4k3+gravity"}, out=tmp_path)
    wins, asked = always_wins_as_x(inarow.load_player(result), 4, 4, 3)
    assert wins
    assert asked >= result.last["tree/positions"] > 20
    assert not always_wins_as_x(inarow.load_player(result), 4, 4, 4)[0]
    assert not always_wins_as_x(inarow.load_player(highest, "4x4k3+gravity"), 4, 4, 3)[0]


def test_stopping_in_a_lesson_or_in_a_pass_changes_nothing(tmp_path, monkeypatch):
    overrides = QUICK | {"game": "4x4", "steps": 43_000, "learner": SMALL | {"epochs": 1}}
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    inarow.train("prove", overrides, out=whole)
    _, first, second, *_ = Run(whole).metrics()
    assert second["games"] - first["games"] > 128  # the lesson took more than one round

    interrupt = at_step(first["step"] + 1, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        inarow.train("prove", overrides, out=broken, progress=interrupt)
    with monkeypatch.context() as patched:
        patched.setattr(Pass, "_after", lambda *_, **__: signal.raise_signal(signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            inarow.resume(broken)
    with pytest.raises(Crash):
        inarow.resume(broken, progress=at_step(second["step"], crash))
    inarow.resume(broken)
    assert weights(broken) == weights(whole)
    assert untimed_metrics(broken) == untimed_metrics(whole)


def taught(learner, game, rounds):
    for number in range(rounds):
        rng = np.random.default_rng(number)
        learner.review(rng)
        if learner.findings.get("tree/mistakes") == 0:
            return True
        learner.learn(random_games(game, 64, number), 0, rng)
    return False


def test_it_solves_the_game_that_it_is_shown_and_begins_again_when_the_rules_change():
    learner = pattern_learner("3x3+misere", "prover", **SMALL, optimiser="muon")
    assert taught(learner, "3x3", 80)
    player, empty = GreedyPlayer(learner), Board(inarow.load_game("3x3"))
    assert not any(can_lose(player, empty, seat) for seat in "xo")
    rng = np.random.default_rng(0)
    learner.learn(random_games(inarow.Game(3, 3, [[0, 1]]), 64), 0, rng)
    assert "lesson" not in learner.training_state()


def test_a_large_board_is_refused_at_once(tmp_path):
    with pytest.raises(inarow.InputError, match="up to 64 cells"):
        inarow.train("prove", ["game=gomoku"], out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
