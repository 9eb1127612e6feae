import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import inarow
from inarow.game.board import Board
from inarow.solver.engine import Engine
from inarow.solver.solver import Solver
from inarow.storage.checkpoint import Checkpoint
from inarow.storage.config_loading import load_config
from inarow.storage.files import read_arrays, write_arrays
from inarow.storage.run import Run
from inarow.training.trainer import Trainer
from tests.learners.games import true_rules
from tests.strategies import games
from tests.training.test_presets import can_lose

pytestmark = pytest.mark.slow


def test_auto_finds_the_rules_and_stops_at_a_proof(tmp_path):
    result = inarow.train("auto", ["game=3x3+misere"], out=tmp_path)
    assert result.last["audit/proven"]
    assert result.last["step"] < 50_000
    checkpoint, player = Checkpoint.read(result.checkpoint), inarow.load_player(tmp_path)
    assert (checkpoint.knowledge, checkpoint.help) == (("rule-family", "planning"), ())
    assert checkpoint.learner == "prover"
    evaluating = sum(row["time/evaluation_seconds"] for row in Run(tmp_path).metrics())
    assert result.last["time/total_seconds"] == pytest.approx(result.last["seconds"] + evaluating)
    as_o = inarow.audit(result).o
    assert as_o.merged == ("symmetry", "dead-cells")
    assert "mirror images, and positions that differ only in dead cells" in as_o.reason
    assert player.learner.found_rules == true_rules("3x3+misere")
    assert not any(can_lose(player, Board(checkpoint.game), seat) for seat in "xo")


SMALL_PLANNER = [
    *("learner.column_hidden=[16]", "learner.lookahead=99", "learner.mistake_memory=100"),
    *("learner.position_memory=1000", "exploiter.every=400", "exploiter.width=20"),
]


@pytest.mark.parametrize(
    ("preset", "changes", "rounds"),
    [
        ("auto", ["game=4x4+gravity", "learner.memory_mb=4", "learner.batch_size=16"], 50),
        ("connect4", ["game=4x5+gravity", *SMALL_PLANNER], 10),
        ("connect4", ["game=5x5", *SMALL_PLANNER], 10),
    ],
)
def test_it_trains_with_no_solver_of_the_real_game_and_resumes_exactly(
    preset, changes, rounds, tmp_path, monkeypatch
):
    monkeypatch.delattr(Solver, "__init__")
    monkeypatch.delattr(Engine, "__init__")  # which is what opens a book
    monkeypatch.setattr("inarow.agents.learners.prover.learner._BATCHES_PER_ROUND", 5)
    monkeypatch.setattr("inarow.agents.learners.prover.learner._SETTLING_ROUNDS", 5)
    config = load_config(
        preset, ["parallel_games=16", *changes, *["learner.epochs=1"] * (preset == "auto")]
    )

    def restored(trainer):
        plain, arrays = trainer.state()
        write_arrays(tmp_path / "state", "state", {}, arrays)
        fresh = Trainer(config)
        fresh.load_state(plain, read_arrays(tmp_path / "state"))
        return fresh

    whole, resumed, rules, passes = Trainer(config), Trainer(config), set(), 0
    for number in range(rounds):
        for trainer in whole, resumed:
            trainer.let_learner_review()
            trainer.update_opponents()
        passes += whole.review is not None
        resumed = restored(resumed) if number % 2 else resumed
        for trainer in whole, resumed:
            trainer.train_round()
        resumed = resumed if number % 2 else restored(resumed)
        rules.add(resumed.learner.found_rules)
    assert len(rules) > 1
    assert passes > 1 or whole.exploiter.positions > 0
    (_, first), (_, second) = whole.state(), resumed.state()
    assert first.keys() == second.keys()
    assert [name for name in first if first[name].tobytes() != second[name].tobytes()] == []


#: A wrong pattern can survive here.
TRICKY = "01279 0139 02345 03579 067 12367 135 1489 2458 2479 456 4567"


@settings(max_examples=25)
@given(games(max_cells=12), st.integers(0, 9))
@example(inarow.Game(2, 5, [map(int, pattern) for pattern in TRICKY.split()]), 5)
@example(inarow.Game(1, 2, [[0]]), 0)  # every move of its tree is forced
@example(inarow.Game(1, 1, [[0]], misere=True), 0)  # its tree is empty
def test_auto_masters_any_small_game(game, seed):
    trainer = Trainer(load_config("auto", {"game": game, "seed": seed}))
    for _ in range(100):
        trainer.let_learner_review()
        if trainer.review and trainer.review.flawless:
            break
        trainer.train_round()
    assert inarow.audit(trainer.player, game).proven
