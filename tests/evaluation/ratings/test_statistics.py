import numpy as np
import pytest

from inarow.evaluation.openings import distinct_openings
from inarow.evaluation.ratings.curves import is_bound, learning_curves, proof_rows
from inarow.evaluation.ratings.elo import fit_elo
from inarow.evaluation.ratings.tournament import points_of, round_robin
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.notation import parse_game
from tests.evaluation.policies import Arbitrary, Flawless

GAME = parse_game("3x3")


def chances(ratings):
    return (1 - np.eye(len(ratings))) / (1 + 10 ** ((ratings - ratings[:, None]) / 400))


def test_elo_recovers_the_ratings_behind_the_results():
    ratings = np.array([0, 150, -300, 700])
    assert fit_elo(1e6 * chances(ratings)) == pytest.approx(ratings, abs=0.1)


def test_elo_stays_finite_and_ordered_when_every_score_is_perfect():
    ratings = fit_elo(np.tril(np.full((30, 30), 4000.0), -1))
    assert np.isfinite(ratings).all()
    assert (np.diff(ratings) > 100).all()


@pytest.mark.parametrize(("plies", "expected"), [(0, 1), (1, 9), (2, 72), (3, 252)])
def test_openings_are_all_the_distinct_positions_when_there_are_few(plies, expected):
    openings = distinct_openings(GAME, 300, plies, np.random.default_rng(0)).tolist()
    assert len({Board(GAME).play_all(line) for line in openings}) == len(openings) == expected


def test_openings_never_end_a_game():
    game = Game(1, 3, [[0], [1], [2]])
    assert distinct_openings(game, 5, 2, np.random.default_rng(0)).shape == (1, 0)


def test_paired_openings_cancel_their_luck():
    rng = np.random.default_rng(0)
    openings = distinct_openings(GAME, 72, 2, rng)
    players = [Flawless(GAME), Flawless(GAME), Arbitrary()]
    results = round_robin(GAME, players, openings, rng, lambda _: None)
    points = points_of(results, openings)
    assert (results[0, 1] == 1).sum() == 48  # the openings that x wins by force
    assert (points[0, 1] == 1).all()
    assert (points[0, 2] >= 1).all()
    assert (points[0, 2] + points[2, 0] == 2).all()
    assert points[0, 2].mean() > 1.5


def history(*accuracies, pace=1, every=10):
    """None stands for an evaluation that left accuracy out."""
    return [
        {"step": every * number, "seconds": pace * number}
        | ({} if accuracy is None else {"accuracy/overall": accuracy})
        for number, accuracy in enumerate(accuracies, 1)
    ]


def curves_of(*histories):
    return learning_curves("a", histories)


def test_a_curve_is_the_interquartile_mean_wherever_every_seed_was_measured():
    by_step, _ = curves_of(history(0, 0.1), history(0.4, 0.6), history(0.6), history(1, 1))
    assert (by_step.metric, by_step.clock, by_step.seeds) == ("accuracy", "step", 4)
    assert (by_step.at, by_step.mean) == ([10], pytest.approx([0.5]))
    assert 0 <= by_step.low[0] < 0.4 < 0.6 < by_step.high[0] <= 1
    assert [seed.mean for seed in by_step.by_seed] == [[0, 0.1], [0.4, 0.6], [0.6], [1, 1]]


def test_seeds_are_pooled_at_about_the_same_step_and_never_interpolated():
    by_step, by_seconds = curves_of(history(0.2, 0.4, 0.8), history(0.4, 1, pace=3, every=11))
    assert (by_step.at, by_step.mean) == ([10.5, 21], pytest.approx([0.3, 0.7]))
    assert (by_seconds.at, by_seconds.mean) == ([2, 4], by_step.mean)
    assert curves_of(history(0.2, 0.4), history(0.4, every=15))[0].at == []


def test_a_curve_has_a_gap_where_an_evaluation_left_its_metric_out():
    by_step, _ = curves_of(history(0.2, None, None, 0.4, 0.8))
    assert (by_step.at, by_step.gaps) == ([10, 40, 50], [1])


@pytest.mark.parametrize(
    ("earlier", "bound"),
    [({}, True), ({"audit/proven": 0}, True), ({"audit/proven": 0, "audit/refuted": 1}, False)],
)
def test_a_proof_after_a_skipped_or_unfinished_audit_is_a_bound(earlier, bound):
    rows = [{"step": 0}, {"step": 1, **earlier}, {"step": 2, "audit/proven": 1}]
    assert is_bound(rows, rows[-1]) == bound


@pytest.mark.parametrize("seeds", [1, 2])
def test_few_seeds_get_no_interval(seeds):
    assert curves_of(*[history(0.5)] * seeds)[0].low is None


def test_a_proof_lasts_only_from_after_the_last_refutation():
    rows = [{"step": step, "audit/proven": proven} for step, proven in enumerate([0, 1, 0, 1, 1])]
    assert proof_rows(rows) == (rows[1], rows[3])
    assert proof_rows(rows[:3]) == (rows[1], None)


def test_a_curve_never_mixes_exact_odds_with_match_results():
    def row(step, **rates):
        losses = {f"{key}/random/{seat}/loss_rate": rates[key] for key in rates for seat in "xo"}
        return {"step": step, "seconds": step, **losses}

    def curve(*rows):
        return learning_curves("a", [list(rows)])[0].mean

    audited, skipped = row(1, exact=0.25, eval=0.5), row(2, eval=0.5)
    assert curve(audited, row(3, exact=0.0, eval=0.5)) == [0.25, 0.0]
    assert curve(audited, skipped) == [0.5, 0.5]
