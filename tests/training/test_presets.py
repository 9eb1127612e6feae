from itertools import product

import numpy as np
import pytest

import inarow
from inarow.game.board import Board
from inarow.storage.run import Run

pytestmark = pytest.mark.slow

# How often a run is evaluated does not change what it learns.
ONLY_AT_THE_ENDS = ["eval.every=1e9", "eval.early=false"]
# Their runs go on long after their first proof.
NEURAL = [
    *((f"3x3-{learner}", "3x3") for learner in ("dqn", "ppo", "alphazero")),
    ("3x3-dqn", "3x3+misere"),
]


def can_lose(player, board, seat):
    """Walks every reply, one position at a time, sharing nothing with the audit."""
    if board.finished:
        return board.result(seat) < 0
    moves = player.act(*board.observe()).tolist() if board.seat == seat else board.legal_moves
    return any(can_lose(player, board.play(move), seat) for move in moves)


def assert_ends_unbeatable(result):
    player = inarow.load_player(Run(result.path).last)
    empty = Board(inarow.load_game(Run(result.path).config["game"]))
    assert not can_lose(player, empty, "x")
    assert not can_lose(player, empty, "o")
    assert result.last["audit/proven"]
    assert not Run(result.path).metrics()[0]["audit/proven"]


@pytest.mark.parametrize(
    ("preset", "game"),
    [
        ("3x3", "3x3"),
        *product(("3x3-montecarlo", "3x3-qlearning"), ("3x3", "3x3+misere")),
        *(pytest.param(*case, marks=pytest.mark.long) for case in NEURAL),
    ],
)
def test_a_preset_ends_unbeatable(preset, game, tmp_path):
    assert_ends_unbeatable(inarow.train(preset, [f"game={game}", *ONLY_AT_THE_ENDS], out=tmp_path))


@pytest.mark.parametrize(("preset", "game"), NEURAL)
def test_a_preset_becomes_unbeatable(preset, game, tmp_path):
    until_proven = ["eval.stop_when_proven=true", "eval.early=false", "eval.games=1"]
    assert_ends_unbeatable(inarow.train(preset, [f"game={game}", *until_proven], out=tmp_path))


def test_an_unchanged_preset_learns_a_game_of_scrambled_patterns(tmp_path):
    usual = inarow.load_game("3x3").patterns
    shuffled = np.random.default_rng(0).permutation(9)
    patterns = [sorted(shuffled[list(pattern)].tolist()) for pattern in usual]
    assert len({*map(tuple, patterns)} & {*usual}) <= 1
    game = f"game={{rows: 3, columns: 3, patterns: {patterns}}}"
    assert_ends_unbeatable(inarow.train("3x3", [game, *ONLY_AT_THE_ENDS], out=tmp_path))


@pytest.mark.parametrize("game", ["4x4", "5x5", "6x6", "4x5+gravity"])
def test_the_neural_preset_improves_on_other_boards(game, tmp_path):
    quick = ["steps=3e5", *ONLY_AT_THE_ENDS, "eval.audit_positions=0", "eval.against=minimax:easy"]
    inarow.train("3x3-dqn", [f"game={game}", "eval.games=500", *quick], out=tmp_path)
    before, after = (
        sum(row[f"eval/minimax:easy/{seat}/loss_rate"] for seat in "xo") / 2
        for row in Run(tmp_path).metrics()
    )
    assert after < before - 0.1
