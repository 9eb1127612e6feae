from types import SimpleNamespace

import numpy as np
import pytest

from inarow.agents.learners.base import GreedyPlayer
from inarow.evaluation.audit import determinism
from inarow.evaluation.audit.proof import audit_seat
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.positions import all_positions
from inarow.game.arrays import TIE
from inarow.game.board import Board
from inarow.game.encoding import positions_of
from inarow.game.index import PositionIndex
from inarow.game.moves import best_moves, random_legal_moves
from inarow.game.text.notation import parse_game, parse_position
from inarow.loading.players import load_player
from inarow.solver.solver import Solver
from tests.evaluation.policies import Arbitrary, Greedy

GAME = parse_game("3x3")


@pytest.fixture(scope="module")
def values():
    """A quick function that scores each move with its value, so that right moves tie."""
    index = PositionIndex()
    index.add(all_positions(GAME, 5000))
    table = Solver(GAME).move_values(index.positions).astype(np.float32)
    return lambda grids, _masks: table[index.find(positions_of(grids))]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("by", ["position", "call"])
def test_one_random_move_in_a_thousand_is_caught(values, by, seed):
    rng = np.random.default_rng(seed)

    def player(grids, masks):
        slips = rng.random(len(masks) if by == "position" else 1) < 0.001
        best = best_moves(values(grids, masks), masks)
        return np.where(slips, random_legal_moves(masks, rng), best)

    found = audit_seat(GAME, player, "o", TIE)
    assert (found.verdict, found.guaranteed, found.failures) == ("unknown", None, None)
    assert f"not deterministic: asked again in {found.not_deterministic_at}" in found.reason
    assert parse_position(GAME, found.not_deterministic_at).seat == "o"


@pytest.mark.parametrize("when", ["alone", "in a batch", "given a generator"])
@pytest.mark.slow
def test_one_position_with_two_answers_leaves_both_seats_unproven(values, when):
    board = Board(GAME).play_all([4, 0, 8])

    class TwoFaced:
        deterministic = True

        def act(self, grids, masks, rng=None):
            moves = best_moves(values(grids, masks), masks)
            if {"alone": len(masks) == 1, "in a batch": len(masks) > 1}.get(when, rng):
                moves[(positions_of(grids) == board.positions).all(axis=1)] = 1
            return moves

    judge = judge_of(GAME, start=Board(GAME).play(4), sample=9)
    found = judge.audit(TwoFaced(), budget=1000)
    # Its other answer loses, and the attacker, who plays many games at once, draws that one out.
    assert (found.x.verdict, found.o.verdict) == (
        "unknown",
        "unknown" if when == "alone" else "refuted",
    )
    assert when == "alone" or found.o.line[:3] == [0, 8, 1]
    assert not found.proven
    assert found.x.not_deterministic_at == found.o.not_deterministic_at == str(board)
    assert found.against_random == {"x": None, "o": None}


@pytest.mark.usefixtures("few_single_moves")
@pytest.mark.parametrize(("tolerance", "verdict"), [(1e-4, "proven"), (0, "unknown")])
def test_near_ties_may_fall_either_way_within_the_tolerance(values, tolerance, verdict):
    class Rounding(Greedy):
        def scores(self, grids, masks):
            return values(grids, masks) + 1e-5 * np.sin(len(masks) * np.arange(9))

    assert audit_seat(GAME, Rounding(), "o", TIE, tolerance=tolerance).verdict == verdict


@pytest.fixture
def few_single_moves(monkeypatch):
    monkeypatch.setattr(determinism, "SINGLY", 300)


def test_a_long_walk_is_stopped_on_the_way(monkeypatch):
    monkeypatch.setattr(determinism, "_WATCH_EVERY", 500)
    test = determinism.DeterminismTest(GAME, load_player("random", seed=0), None)
    positions = np.zeros((300, 2), np.int64)
    test.watch(positions, np.ones(300, np.int64))
    with pytest.raises(determinism.NotDeterministicError):
        test.watch(positions, np.ones(300, np.int64))


def test_a_line_that_always_replays_still_refutes():
    rng = np.random.default_rng(0)

    class Careless(Arbitrary):
        def act(self, grids, masks, _rng=None):
            slips = rng.random(len(masks)) < 0.5 * (len(masks) > 1)
            return np.where(slips, random_legal_moves(masks, rng), super().act(grids, masks))

    found = audit_seat(GAME, Careless(), "o", TIE, count=True)
    assert (found.verdict, found.shortest, found.failures) == ("refuted", False, None)
    assert "not deterministic" in found.reason


def test_only_a_built_in_network_gets_the_short_test(values):
    def repeated(player):
        reason = audit_seat(GAME, player, "x", TIE).reason
        assert reason.startswith("No opponent beats it. This assumes that it is deterministic")
        return int(reason.split()[-3].replace(",", ""))

    def learner(**settings):
        return SimpleNamespace(
            settings=SimpleNamespace(**settings),
            scores=values,
            equivalence=None,
            is_thread_safe=False,
            score_kind="value",
        )

    assert repeated(load_player("pretrained:3x3")) < 1000
    assert repeated(GreedyPlayer(learner(name="py:own:Learner"))) == 30_000
    assert determinism.runs_users_code(GreedyPlayer(learner(name="dqn", network="py:own:Net")))
