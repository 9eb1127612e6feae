"""Simulates round robins with known ratings, to see that the 95% intervals hold them."""

import numpy as np
import pytest

from inarow.evaluation.ratings.elo import Ratings
from inarow.evaluation.ratings.lead import Contender, lead_among
from inarow.evaluation.ratings.seeds import interquartile_mean, margin_over_seeds
from inarow.evaluation.ratings.tournament import points_of

pytestmark = pytest.mark.slow

TRIALS = 300
#: Three standard errors below 95%.
LEAST_COVERAGE = 0.91


def round_robin(elo, openings, rng, tied=0, together=0):
    """Points whose means are those that `elo` gives.

    As much as the share `tied` of an even game is a tie. In the share `together` of the openings,
    one piece of luck decides all games of a pair.
    """
    score = (1 / (1 + 10 ** ((elo - elo[:, None]) / 400)))[..., None]
    tie = 2 * tied * np.minimum(score, 1 - score)
    luck = rng.random((2, len(elo), len(elo), openings))
    luck[1] = np.where(rng.random(openings) < together, luck[0], luck[1])
    taken = ((luck < score - tie / 2) / 2 + (luck < score + tie / 2) / 2).sum(axis=0)
    upper = np.triu(np.ones((len(elo), len(elo))), 1)[..., None]
    return taken * upper + ((2 - taken) * upper).swapaxes(0, 1)


@pytest.mark.parametrize("openings", [10, 100])
@pytest.mark.parametrize(("tied", "together"), [(0, 0), (0, 1), (0.9, 0.5)])
@pytest.mark.parametrize("elo", [(0, 30), (0, 120, 250, 300, 310), (0, 500, 700, 900)])
def test_a_players_interval_covers_its_gap_to_the_anchor(elo, tied, together, openings):
    rng, covered = np.random.default_rng(0), []
    for _ in range(TRIALS):
        ratings = Ratings(round_robin(np.array(elo), openings, rng, tied, together), anchor=0)
        if interval := ratings.interval_of(len(elo) - 1):
            covered.append(interval[0] <= elo[-1] <= interval[1])
    assert len(covered) > TRIALS / 3
    assert np.mean(covered) >= LEAST_COVERAGE


@pytest.mark.parametrize("seeds", [3, 5, 10])
@pytest.mark.parametrize("spread", [0, 60])
def test_a_configs_interval_covers_the_middle_of_all_its_seeds(seeds, spread):
    rng, covered = np.random.default_rng(0), []
    for _ in range(TRIALS):
        elo = np.array([0, 100, *rng.normal(200, spread, seeds)])
        ratings = Ratings(round_robin(elo, 30, rng, tied=0.3, together=0.5), anchor=0)
        low, high = ratings.interval_over_seeds([*range(2, 2 + seeds)])
        covered.append(low <= 200 <= high)
    assert np.mean(covered) >= LEAST_COVERAGE


@pytest.mark.parametrize("seeds", [1, 3, 5])
def test_equal_contenders_seldom_have_a_winner_though_both_always_beat_the_anchor(seeds):
    rng, winners = np.random.default_rng(0), []
    contenders = [
        Contender(str(n), [*range(1 + n * seeds, 1 + (n + 1) * seeds)], True, None)
        for n in range(3)
    ]
    for _ in range(TRIALS):
        elo = np.array([0, *rng.normal(9000, 60 * (seeds > 1), 3 * seeds)])
        points = round_robin(elo, 30, rng, tied=0.3, together=0.5)
        lead = lead_among(contenders, points, Ratings(points, anchor=0).elo)
        winners.append(lead.elo_interval[0] > 0)
    assert np.mean(winners) <= 1 - LEAST_COVERAGE


@pytest.mark.parametrize("seeds", [3, 4, 5, 10])
def test_the_band_of_a_curve_covers_and_is_no_wider_than_that_needs(seeds):
    values = np.random.default_rng(0).normal(size=(4000, seeds))
    assert 0.92 < np.mean(np.abs(interquartile_mean(values)) <= margin_over_seeds(values)) < 0.97


def test_an_interval_has_the_width_that_the_binomial_gives():
    won = np.arange(400) < 200
    ratings = Ratings(np.array([[np.zeros(400), won], [~won, np.zeros(400)]]), anchor=0)
    gap = 1.96 * 400 / np.log(10) / np.sqrt(400 / 4)
    assert ratings.interval_of(1) == pytest.approx([-gap, gap], rel=0.02)


def test_openings_that_all_end_alike_leave_room_for_others():
    low, high = Ratings(np.ones((2, 2, 10)) - np.eye(2)[..., None], anchor=0).interval_of(1)
    assert low < -100 < 100 < high


def test_there_is_no_interval_where_the_data_are_too_few():
    rng, elo = np.random.default_rng(0), np.array([0, 50, 100, 9000])
    ratings = Ratings(round_robin(elo, 100, rng), anchor=0)
    assert [bool(ratings.interval_of(player)) for player in range(4)] == [False, True, True, False]
    assert ratings.interval_over_seeds([1, 2]) is None
    assert Ratings(round_robin(elo, 9, rng), anchor=0).interval_of(1) is None
    repeated = points_of(rng.integers(-1, 2, (3, 3, 100)), np.tile([4, 0], (100, 1)))
    assert Ratings(repeated, anchor=0).interval_of(1) is None
