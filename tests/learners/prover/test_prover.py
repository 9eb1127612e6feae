import signal

import numpy as np
import pytest
import torch

import inarow
from inarow.agents.expert.expert import Expert
from inarow.agents.learners.base import GreedyPlayer
from inarow.agents.learners.prover.losses import sample_losses
from inarow.agents.learners.prover.samples import Samples, solved_samples
from inarow.agents.learners.prover.tree import Choices, Pass
from inarow.game.arrays import TIE
from inarow.game.board import Board
from inarow.game.moves import softmax
from inarow.game.tree.equivalence import Equivalence
from inarow.solver.solver import Solver
from inarow.storage.run import Run
from tests.learners.games import pattern_learner, random_games, true_rules
from tests.training.test_presets import can_lose
from tests.training.test_resume import Crash, at_step, crash, untimed_metrics
from tests.training.tiny import weights

SMALL = {"hidden": [32, 32], "column_hidden": [], "batch_size": 16, "memory_mb": 4}
QUICK = {"learner": SMALL, "eval": {"against": [], "accuracy_positions": 100}, "steps": 200_000}

pytestmark = pytest.mark.filterwarnings("ignore::inarow.errors.Notice")


@pytest.fixture(autouse=True)
def short_rounds(monkeypatch):
    monkeypatch.setattr("inarow.agents.learners.prover.learner._BATCHES_PER_ROUND", 25)


@pytest.mark.parametrize("game", ["3x3", "3x3+misere"])
@pytest.mark.slow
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


def test_the_separate_checker_confirms_its_proof(tmp_path):
    result = inarow.train("prove", QUICK | {"game": "4x4k3+gravity"}, out=tmp_path)
    inarow.audit(result, sample=10, certificate=tmp_path / "proof.xz")
    holds, (_, claim) = inarow.check(tmp_path / "proof.xz")
    assert (holds, claim.startswith("Proven: x wins from the empty board")) == (True, True)
    assert result.last["tree/positions"] > 20


@pytest.mark.slow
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
        if (review := learner.review(rng)) and review.flawless:
            return True
        learner.learn(random_games(game, 64, number), 0, rng)
    return False


@pytest.mark.slow
def test_it_solves_the_game_that_it_is_shown_and_begins_again_when_the_rules_change():
    learner = pattern_learner("3x3+misere", "prover", **SMALL, optimiser="muon")
    assert taught(learner, "3x3", 80)
    player, empty = GreedyPlayer(learner), Board(inarow.load_game("3x3"))
    assert not any(can_lose(player, empty, seat) for seat in "xo")
    rng = np.random.default_rng(0)
    learner.learn(random_games(inarow.Game(3, 3, [[0, 1]]), 64), 0, rng)
    assert "lesson" not in learner.training_state()


@pytest.mark.parametrize("game", ["3x4k3+misere", "4x5+gravity"])
def test_samples_hold_the_true_value_of_each_position_and_of_each_solved_move(game):
    samples = solved_samples(Expert(true_rules(game), 4), 0, np.random.default_rng(0))
    solver, solved = Solver(game, table_mb=4), ~np.isnan(samples.values)
    assert len(samples.positions) > 1000
    assert np.array_equal(np.sign(np.nanmax(samples.values, 1)), solver.values(samples.positions))
    assert np.array_equal(
        np.sign(samples.values[solved]), solver.move_values(samples.positions)[solved]
    )


def test_a_sample_asks_for_any_best_move_and_leaves_out_the_unsolved():
    values = np.float32([[0, 0, -0.9, np.nan]] * 2)
    scores = torch.tensor([[1.0, -1, 0, 9], [0, 0, 1, 0]])
    of_moves, of_values = sample_losses(Samples(0, 0, values, 0), scores, torch.tensor([0, 0.5]))
    assert of_moves[0] < 1e-4 < 5 < of_moves[1]
    assert of_values.tolist() == [0, 0.25]


def test_a_win_that_a_tie_does_not_need_is_a_mistake_only_once():
    game, rng = inarow.load_game("3x3"), np.random.default_rng(0)
    solver, expert = Solver(game), Expert(true_rules(game), 4)

    def ties_if_it_can(nodes):
        values = solver.move_values(nodes.positions)
        played = 1 << np.where(values == TIE, 2, values).argmax(axis=1)
        followed = np.where(played & nodes.good, played, nodes.followed)
        return Choices(played, followed, np.ones(len(played), np.float32))

    walker = Pass(expert, Equivalence(game.symmetries), rng, ties_if_it_can)
    trees = [walker.walk(TIE, None)]
    while trees[-1].mistakes.any() and len(trees) < 9:
        trees.append(walker.walk(TIE, trees[-1].nodes))
    assert trees[0].mistakes.any()
    assert not trees[-1].mistakes.any()


@pytest.mark.slow
def test_it_learns_values_for_a_search_and_without_samples_claims_none():
    game, solver = inarow.load_game("3x3"), Solver("3x3")
    games = random_games(game, 50, seed=99)
    errors = []
    for samples in 64, 0:
        learner = pattern_learner(game, "prover", **SMALL, optimiser="muon", samples=samples)
        assert taught(learner, game, 80)
        values = learner.position_values(games.observations, games.masks)
        errors.append(np.square(values - solver.values(games.observations)).mean())
    assert not values.any()
    assert errors[0] < errors[1] / 2


@pytest.mark.slow
def test_a_game_that_it_cannot_solve_trains_by_self_play_and_resumes_exactly(tmp_path):
    learner = SMALL | {"lookahead": 1000, "simulations": 4, "epochs": 1, "batch_size": 64}
    evaluation = {"against": [], "audit_positions": 0, "stop_when_proven": False, "every": 500}
    overrides = {"game": "4x4", "steps": 3000, "parallel_games": 24}
    overrides |= {"learner": learner, "eval": evaluation}
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    with pytest.warns(inarow.Notice, match="takes more than 1,000 nodes. It goes on by self-play"):
        result = inarow.train("auto", overrides, out=whole)
    assert result.last["train/policy_loss"] > 0
    with pytest.raises(Crash):
        inarow.train("auto", overrides, out=broken, progress=at_step(2500, crash))
    assert "train/policy_loss" in Run(broken).metrics()[-1]
    inarow.resume(broken)
    assert weights(broken) == weights(whole) != weights(whole, f"step-{0:012}")


def test_on_a_large_board_it_learns_by_self_play_from_the_start():
    learner = pattern_learner("9x9k3", "prover", **SMALL)
    assert not taught(learner, "9x9k3", 21)
    assert "rules/out_of_reach" in learner.weights()
    seen = Board(inarow.load_game("9x9k3")).play(40).observe()
    priors, _ = learner.inner.evaluate(*seen)
    assert softmax(learner.scores(*seen), seen[1]) == pytest.approx(priors)
