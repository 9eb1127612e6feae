from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inarow.agents.players.minimax import MinimaxPlayer
from inarow.agents.players.random import RandomPlayer
from inarow.errors import InputError
from inarow.evaluation.audit import proof
from inarow.evaluation.intervals import wilson_interval
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.positions import plies_of, sampled_positions, solve_moves
from inarow.game import batch
from inarow.game.arrays import LOSS, RESULT_NAMES, SEATS, TIE, WIN
from inarow.game.board import Board
from inarow.game.text.notation import parse_game
from inarow.solver.solver import ILLEGAL, UNKNOWN, Solver
from inarow.training.recording.openings_plot import openings_plot
from tests.evaluation.policies import Arbitrary, Flawless, naive_ends, naive_value
from tests.strategies import games

GAME = parse_game("3x3")

pytestmark = pytest.mark.usefixtures("brief_determinism_test")


def assert_replays(game, player, seat, found):
    board = Board(game)
    for action in found.line:
        assert board.seat != seat or player.act(*board.observe()) == action
        board = board.play(action)
    assert RESULT_NAMES[board.result(seat)] == found.result != found.value


def deep_mistake(game, seat, ply, before, after):
    """A board that the flawless policy reaches after `ply` moves, and a move that errs there."""
    player, rng = Flawless(game), np.random.default_rng(0)
    while True:
        board = Board(game)
        while board.ply < ply and not board.finished:
            own = board.seat == seat
            board = board.play(
                player.act(*board.observe())[0] if own else rng.choice(board.legal_moves)
            )
        if not board.finished:
            values = player.solver.move_values(board.positions)[0].tolist()
            if max(values) == before and after in values:
                return board, values.index(after)


@given(games(max_cells=8), st.integers(0, 99), st.sampled_from(SEATS))
def test_the_verdict_agrees_with_a_naive_walk(game, seed, seat):
    player = Arbitrary(seed)
    value = naive_value(Board(game)) * (1 if seat == "x" else -1)
    ends = naive_ends(game, player, seat)
    failures = [end for end in ends if end.result(seat) < value]
    found = judge_of(game).audit_seat(player, seat, count=True, tolerance=1e-7)
    assert found.value == RESULT_NAMES[value]
    assert found.guaranteed == RESULT_NAMES[min(end.result(seat) for end in ends)]
    assert found.verdict == ("vacuous" if value == LOSS else "refuted" if failures else "proven")
    if failures:
        assert (found.failures, found.shortest) == (len(failures), True)
        assert len(found.line) == min(end.ply for end in failures)
        assert found.mistakes
        assert_replays(game, player, seat, found)


@pytest.mark.parametrize("text", ["3x3", "3x3+misere"])
def test_a_flawless_policy_is_proven(text):
    game = parse_game(text)
    found = judge_of(game).audit(Flawless(game))
    assert found.proven
    assert (found.x.verdict, found.o.guaranteed, found.o.line) == ("proven", "tie", None)
    assert found.accuracy == 1
    assert found.metrics()["exact/random/o/loss_rate"] == found.metrics()["audit/o/failures"] == 0


@pytest.mark.parametrize(
    ("text", "seat", "ply", "before", "after"),
    [("3x3", "o", 7, TIE, LOSS), ("4x4", "x", 14, TIE, LOSS), ("3x4k3", "x", 4, WIN, TIE)],
)
def test_a_single_planted_mistake_is_found(text, seat, ply, before, after):
    game = parse_game(text)
    board, move = deep_mistake(game, seat, ply, before, after)
    player = Flawless(game, {board: move})
    found = judge_of(game).audit_seat(player, seat)
    assert (found.verdict, found.shortest) == ("refuted", True)
    assert found.guaranteed == found.result == RESULT_NAMES[after]
    assert Board(game).play_all(found.line[:ply]) == board
    (mistake,) = found.mistakes
    assert (mistake.ply, mistake.played) == (ply, move)
    right = [cell for cell in board.legal_moves if -naive_value(board.play(cell)) == before]
    assert mistake.right_moves == right
    assert_replays(game, player, seat, found)


def test_a_seat_that_is_lost_anyway_is_vacuous():
    game = parse_game("3x4k3")
    found = judge_of(game, sample=100).audit(Flawless(game))
    assert (found.x.verdict, found.x.guaranteed) == ("proven", "win")
    assert (found.o.verdict, found.o.value) == ("vacuous", "loss")
    assert found.proven


def test_a_failure_that_needs_a_near_tie_is_unknown():
    board, move = deep_mistake(GAME, "o", 5, TIE, LOSS)
    player = Flawless(GAME, {board: move}, margin=-1e-5)
    found = judge_of(GAME).audit_seat(player, "o")
    assert (found.verdict, found.guaranteed, found.line) == ("unknown", None, None)
    assert "near-tie" in found.reason
    assert judge_of(GAME).audit_seat(player, "o", tolerance=1e-6).verdict == "proven"


@pytest.mark.parametrize(("errs_alone", "expected"), [(True, "refuted"), (False, "unknown")])
def test_only_what_a_player_does_one_position_at_a_time_refutes_it(errs_alone, expected):
    class Shifting(Flawless):
        def scores(self, observations, masks):
            self.margin = 1e-5 if (len(masks) == 1) == errs_alone else -1e-5
            return super().scores(observations, masks)

    board, move = deep_mistake(GAME, "o", 5, TIE, LOSS)
    assert judge_of(GAME).audit_seat(Shifting(GAME, {board: move}), "o").verdict == expected


def test_the_walk_leaves_a_player_that_is_not_deterministic_unknown():
    found = judge_of(GAME).audit_seat(RandomPlayer(), "x")
    assert (found.verdict, found.value, found.guaranteed) == ("unknown", "tie", None)
    assert "not deterministic" in found.reason


def test_a_budget_that_runs_out_says_how_far_it_got():
    found = judge_of(GAME).audit_seat(Flawless(GAME), "o", budget=100)
    assert (found.verdict, found.guaranteed, found.failures) == ("unknown", None, None)
    assert found.positions <= 100
    assert "No line of up to 5 moves fails" in found.reason


def test_a_game_past_the_solver_has_no_verdict():
    found = judge_of(parse_game("8x8k5"), max_nodes=10, sample=200).audit(Arbitrary(), budget=10)
    assert (found.x.verdict, found.x.value, found.o.value) == ("unknown", None, None)
    assert found.metrics()["accuracy/unsolved"] == found.accuracy_report.unsolved > 0


def test_the_interval_of_accuracy_allows_for_the_unsolved_positions():
    game = parse_game("4x4")
    player = MinimaxPlayer(game, depth=2)
    exact, partial = (
        judge_of(game, max_nodes=n, sample=2000).accuracy(player) for n in (1e7, 2000)
    )
    assert (exact.unsolved, partial.unsolved > partial.positions / 4) == (0, True)
    total, (low, high) = partial.positions + partial.unsolved, partial.interval
    right = partial.player.overall * partial.positions
    assert low < right / total < exact.player.overall < (right + partial.unsolved) / total <= high


def test_a_lost_game_is_shown_where_the_value_is_past_the_solver():
    game, player = parse_game("8x8k5"), Arbitrary()
    found = judge_of(game, max_nodes=10).audit_seat(player, "o", budget=20_000)
    assert (found.verdict, found.value, found.guaranteed) == ("unknown", None, "loss")
    assert "budget ran out on the game's value. It loses a game" in found.reason
    assert_replays(game, player, "o", found)


def test_a_tied_game_is_shown_where_no_lost_one_is_found():
    found = proof.audit_seat(GAME, Flawless(GAME), "o", None)
    assert (found.verdict, found.guaranteed, found.result) == ("unknown", None, "tie")


def test_a_sample_is_solved_within_its_nodes_and_rightly(monkeypatch):
    solvers = []
    monkeypatch.setattr(
        "inarow.evaluation.positions.Solver",
        lambda *game, **more: solvers.append(Solver(*game, **more)) or solvers[0],
    )
    game = parse_game("5x5+gravity")
    positions = sampled_positions(game, 8, np.random.default_rng(0))
    values = solve_moves(game, positions, 10**6, 20_000)
    assert 10_000 < solvers[0].nodes < 21_000
    known = values != UNKNOWN
    assert 0 < known.all(axis=1).sum() < len(positions)
    assert (values == Solver(game).move_values(positions))[known].all()


def test_what_the_early_plies_leave_of_the_nodes_goes_to_the_later_ones(monkeypatch):
    class Costly:
        """Each position takes 100 nodes, except that those after three moves take 3,000."""

        def __init__(self, game, max_nodes):
            self.game, self.max_nodes, self.nodes = game, max_nodes, 0

        def move_values(self, positions):
            return np.where(batch.observe(self.game, positions)[1], UNKNOWN, ILLEGAL)

        def values(self, positions):
            needed = 3000 if plies_of(positions) == 3 else 100
            self.nodes += min(needed, self.max_nodes)
            return [TIE if needed <= self.max_nodes else UNKNOWN]

    monkeypatch.setattr("inarow.evaluation.positions.Solver", Costly)
    positions = sampled_positions(GAME, 1, np.random.default_rng(0))[:3]
    assert UNKNOWN not in solve_moves(GAME, positions, 5000, 27_000)
    assert UNKNOWN in solve_moves(GAME, positions, 5000, 22_000)
    assert UNKNOWN in solve_moves(GAME, positions, 2999, 10**9)


@given(games(max_cells=8), st.integers(0, 99), st.sampled_from(SEATS), st.integers(1, 3))
def test_an_audit_from_a_position_agrees_with_a_naive_walk(game, seed, seat, plies):
    player, start = Arbitrary(seed), Board(game)
    for _ in range(plies):
        after = start.play(start.legal_moves[seed % len(start.legal_moves)])
        start = start if after.finished else after
    value = naive_value(start) * (1 if seat == start.seat else -1)
    ends = naive_ends(game, player, seat, start=start)
    failures = [end for end in ends if end.result(seat) < value]
    found = judge_of(game, start=start).audit_seat(player, seat, count=True, tolerance=1e-7)
    assert found.verdict == ("vacuous" if value == LOSS else "refuted" if failures else "proven")
    if failures:
        assert found.failures == len(failures)
        assert start.play_all(found.line) in failures
        assert start.play_all(found.line[: found.mistakes[0].ply]).seat == seat


@pytest.mark.parametrize("budget", [10**6, 1])
def test_a_player_is_beaten_in_a_seat_that_is_lost_anyway(budget):
    game = parse_game("3x4k3")
    player, board = Flawless(game), Board(game)
    for action in proof.find_defeat(game, player, "o", budget=budget):
        assert board.seat == "x" or player.act(*board.observe()) == action
        board = board.play(action)
    assert board.winner == "x"
    assert proof.find_defeat(game, player, "x", budget=budget) is None


def test_a_sample_refutes_a_player_whose_tree_is_past_the_budget():
    game, player = parse_game("6x6"), Arbitrary()
    found = proof.audit_seat(game, player, "x", WIN, budget=5000)
    assert (found.verdict, found.shortest, found.failures) == ("refuted", False, None)
    assert_replays(game, player, "x", found)


def test_accuracy_equals_a_naive_count():
    player, boards, pending = Arbitrary(), set(), [Board(GAME)]
    while pending:
        if not (board := pending.pop()).finished and board not in boards:
            boards.add(board)
            pending += map(board.play, board.legal_moves)
    rows = []
    for board in boards:
        best = naive_value(board)
        keeps = {move: -naive_value(board.play(move)) == best for move in board.legal_moves}
        if not all(keeps.values()):
            kept = keeps[player.act(*board.observe())[0]]
            rows.append((board.ply, best, kept, np.mean(list(keeps.values()))))
    ply, best, kept, by_chance = np.array(rows).T

    report = judge_of(GAME).accuracy(player)
    assert len(boards) == 4520
    assert (report.positions, report.exhaustive, report.interval) == (len(rows), True, None)
    assert report.player.overall == pytest.approx(kept.mean())
    assert report.player.stages["middle"] == pytest.approx(kept[ply // 3 == 1].mean())
    assert report.player.thrown_wins == np.sum((best == WIN) & (kept == 0))
    assert report.player.thrown_ties == np.sum((best == TIE) & (kept == 0))
    assert report.baselines["random"].overall == pytest.approx(by_chance.mean())
    assert by_chance.mean() < report.baselines["minimax:depth=2"].overall < 1


def test_the_accuracy_sample_is_seeded():
    first, again, other = (
        judge_of(parse_game("4x4"), sample=400, seed=seed).accuracy(RandomPlayer())
        for seed in (1, 1, 2)
    )
    assert first == again != other
    assert not first.exhaustive
    assert first.interval == wilson_interval(first.player.overall, first.positions)
    assert 0 < first.positions <= 400


@pytest.mark.parametrize("text", ["3x3", "3x3+misere", "3x3+gravity"])
@pytest.mark.parametrize("seat", SEATS)
def test_the_odds_against_random_equal_a_naive_sum(text, seat):
    game, player = parse_game(text), Arbitrary()

    @cache
    def odds(board):
        if board.finished:
            return np.array([board.result(seat) == result for result in (WIN, TIE, LOSS)], float)
        moves = player.act(*board.observe()) if board.seat == seat else board.legal_moves
        return np.mean([odds(board.play(int(move))) for move in moves], axis=0)

    found = judge_of(game, sample=9).audit(player).against_random[seat]
    assert list(found.values()) == pytest.approx(odds(Board(game)))


def test_the_odds_against_random_keep_within_the_budget():
    assert judge_of(GAME).audit(Arbitrary(), budget=20).against_random["o"] is None


@pytest.mark.parametrize("limits", [{"tolerance": -1}, {"tolerance": np.nan}, {"budget": 0}])
def test_senseless_limits_are_refused(limits):
    with pytest.raises(InputError, match=next(iter(limits))):
        judge_of(GAME).audit(Arbitrary(), **limits)


def test_the_openings_figure_shows_the_solver_beside_the_policy():
    game = parse_game("3x3+misere")
    player = Flawless(game)
    policy, solver, *_ = openings_plot(game, player, player.solver).axes
    assert "".join(text.get_text() for text in solver.texts) == "LLLLTLLLL"
    assert policy.texts[4].get_text() == "-0.04"
