import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import inarow
from inarow.agents.learners.planner.learner import Planner
from inarow.game.board import Board
from inarow.solver.engine import Engine
from inarow.solver.solver import Solver
from inarow.storage.checkpoint import Checkpoint
from inarow.storage.config_loading import load_config
from inarow.storage.files import read_arrays, write_arrays
from inarow.storage.run import Run
from inarow.training.exploiter.loop import Phase
from inarow.training.trainer import Trainer
from tests.learners.games import true_rules
from tests.strategies import games
from tests.training.test_presets import can_lose


def test_auto_finds_the_rules_and_stops_at_a_proof(tmp_path):
    result = inarow.train("auto", ["game=3x3+misere"], out=tmp_path)
    assert result.last["audit/proven"]
    assert result.last["step"] < 50_000
    checkpoint, player = Checkpoint.read(result.checkpoint), inarow.load_player(tmp_path)
    assert (checkpoint.knowledge, checkpoint.help) == (("rule-family", "planning"), ("exploiter",))
    assert checkpoint.learner == "planner"
    assert checkpoint.exploiter_positions == result.last["exploiter/positions"] > 0
    assert f"visited {checkpoint.exploiter_positions:,} positions" in repr(result)
    evaluating = sum(row["time/evaluation_seconds"] for row in Run(tmp_path).metrics())
    assert result.last["time/total_seconds"] == pytest.approx(result.last["seconds"] + evaluating)
    as_o = inarow.audit(result).o
    assert as_o.merged == ("symmetry", "dead-cells")
    assert "mirror images, and positions that differ only in dead cells" in as_o.reason
    assert player.learner.found_rules == true_rules("3x3+misere")
    assert not any(can_lose(player, Board(checkpoint.game), seat) for seat in "xo")


@pytest.mark.parametrize("game", ["4x5+gravity", "5x5"])
def test_auto_trains_with_no_solver_of_the_real_game_and_resumes_exactly(
    game, tmp_path, monkeypatch
):
    monkeypatch.delattr(Solver, "__init__")
    monkeypatch.delattr(Engine, "__init__")  # which is what opens a book
    small = [
        "parallel_games=16",
        "exploiter.every=400",
        "learner.mending=20",
        "learner.mending_nodes=10000",
        "exploiter.width=20",
        "learner.lookahead=99",
    ]
    config = load_config("auto", [f"game={game}", "learner.mistake_memory=100", *small])

    def restored(trainer):
        plain, arrays = trainer.state()
        write_arrays(tmp_path / "state", "state", {}, arrays)
        fresh = Trainer(config)
        fresh.load_state(plain, read_arrays(tmp_path / "state"))
        return fresh

    whole, resumed, rules, mended = Trainer(config), Trainer(config), set(), 0
    for number in range(60):
        if number >= 10 and mended > 1:  # when mending comes depends on the network's mistakes
            break
        for trainer in whole, resumed:
            trainer.prepare()
        resumed = restored(resumed) if number % 2 else resumed
        for trainer in whole, resumed:
            trainer.train_round()
        resumed = resumed if number % 2 else restored(resumed)
        rules.add(resumed.learner.found_rules)
        mended += resumed.exploiter.phase is Phase.MENDED
    assert len(rules) > 2
    assert mended > 1
    (_, first), (_, second) = whole.state(), resumed.state()
    assert first.keys() == second.keys()
    assert [name for name in first if first[name].tobytes() != second[name].tobytes()] == []


#: A wrong pattern can survive here, and have a few positions mended back and forth.
TRICKY = "01279 0139 02345 03579 067 12367 135 1489 2458 2479 456 4567"


@settings(max_examples=25)
@given(games(max_cells=12), st.integers(0, 9))
@example(inarow.Game(2, 5, [map(int, pattern) for pattern in TRICKY.split()]), 5)
def test_auto_masters_any_small_game(game, seed):
    trainer = Trainer(load_config("auto", {"game": game, "seed": seed}))
    for _ in range(100):
        trainer.prepare()
        if trainer.awaits_audit:
            break
        trainer.train_round()
    assert inarow.audit(trainer.player, game).proven


def test_mending_that_never_helps_gets_a_bounded_share(monkeypatch):
    shown = []
    monkeypatch.setattr(Planner, "mend", lambda _, found, rng: shown.append(found.games) or True)
    monkeypatch.setattr(Planner, "learn", lambda *_: {})
    trainer = Trainer(load_config("auto", ["exploiter.lines=5"]))
    for _ in range(100):
        trainer.prepare()
        trainer.train_round()
    assert 5 < len(shown) < 60
    assert sum(map(len, shown)) < trainer.step / 4
