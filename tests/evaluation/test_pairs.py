"""The score over both seats, its interval and the sequential test, held to simulations."""

import json

import numpy as np
import pytest
from scipy.optimize import minimize

import inarow
from inarow.evaluation.intervals import wilson_interval
from inarow.evaluation.pairs import Sprt, decision, log_likelihood_ratio, overall

SCORES = np.linspace(0, 1, 5)
#: Chances of a pair's five scores between equal players.
KINDS = {
    "even openings, no ties": [0.25, 0, 0.5, 0, 0.25],
    "openings that decide most games": [0.05, 0, 0.9, 0, 0.05],
    "many ties": [0.02, 0.18, 0.6, 0.18, 0.02],
}


def score_at(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def chances_at(elo, kind):
    """Those of `kind`, tilted until their mean is the score that `elo` stands for."""
    tilted = np.array(KINDS[kind]) * np.exp(np.linspace(-9, 9, 100_001)[:, None] * SCORES)
    tilted /= tilted.sum(axis=1, keepdims=True)
    return tilted[abs(tilted @ SCORES - score_at(elo)).argmin()]


@pytest.mark.parametrize("wins", [0, 1, 13, 39, 40])
def test_where_each_pair_is_won_or_lost_the_interval_is_wilsons(wins):
    found = overall(np.array([40 - wins, 0, 0, 0, wins]), 40)
    assert found.interval == pytest.approx(wilson_interval(wins / 40, 40), abs=1e-6)


def test_elo_follows_from_the_score_and_is_null_where_it_has_no_bound():
    assert overall(np.array([1, 0, 0, 0, 10]), 11).elo == pytest.approx(400)
    swept = overall(np.array([0, 0, 0, 0, 30]), 30)
    assert (swept.score, swept.elo, swept.elo_interval[1]) == (1, None, None)
    assert score_at(swept.elo_interval[0]) == pytest.approx(swept.interval[0])
    assert swept.figures() == ["100.0%", "88.6–100.0%", "+inf", "+357 to +inf"]


def test_split_pairs_tell_more_than_as_many_independent_games():
    low, high = overall(np.array([2, 0, 96, 0, 2]), 100).interval
    assert 0.47 < low < 0.5 < high < 0.53 < wilson_interval(0.5, 200)[1]


def test_the_likelihood_ratio_is_that_of_a_general_optimiser():
    counts, test = np.array([7, 21, 50, 30, 12]), Sprt(0, 40)

    def best_fit(elo):
        means = {"type": "eq", "fun": lambda p: [p.sum() - 1, p @ SCORES - score_at(elo)]}
        options = {"bounds": [(1e-6, 1)] * 5, "constraints": means, "tol": 1e-12}
        return -minimize(lambda p: -counts @ np.log(p), np.full(5, 0.2), **options).fun

    ratio = log_likelihood_ratio(counts / 120, 120, test)
    assert ratio == pytest.approx(best_fit(40) - best_fit(0), abs=1e-4)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("elo", "pairs"), [(0, 20), (60, 100)])
@pytest.mark.slow
def test_the_interval_covers(kind, elo, pairs):
    drawn = np.random.default_rng(0).multinomial(pairs, chances_at(elo, kind), size=1000)
    distinct, times = np.unique(drawn, axis=0, return_counts=True)
    low, high = np.transpose([overall(counts, pairs).interval for counts in distinct])
    assert times @ ((low <= score_at(elo)) & (score_at(elo) <= high)) >= 935  # of 950 ± 7


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("elo", "wrong"), [(0, "stronger"), (80, "not stronger")])
@pytest.mark.slow
def test_the_sequential_test_errs_at_most_once_in_twenty_at_its_bounds(kind, elo, wrong):
    """It is asked after every pair, which is when it errs the most."""
    rng, chances, test = np.random.default_rng(0), chances_at(elo, kind), Sprt(0, 80)
    known, decisions = {}, []
    for _ in range(600):
        counts, decided = np.zeros(5, int), "undecided"
        while decided == "undecided":
            counts += rng.multinomial(1, chances)
            if (key := counts.tobytes()) not in known:
                known[key] = log_likelihood_ratio(counts / counts.sum(), counts.sum(), test)
            decided = decision(known[key])
        decisions.append(decided)
    assert decisions.count(wrong) <= 40  # once in twenty would be 30 ± 5
    if kind == "even openings, no ties":  # where most pairs are level, it is more cautious
        assert decisions.count(wrong) >= 10


def test_both_rows_have_the_score_of_the_games_that_were_saved(cli, tmp_path):
    saved, options = tmp_path / "games.jsonl", ["--games", 60, "--opening-moves", 2, "--json"]
    done = cli("eval", "minimax:easy", "--against", "random", "--save-games", saved, *options)
    as_x, as_o = json.loads(done.out)
    games = [*map(json.loads, saved.read_text().splitlines())]
    by_opening = {game["opening"]: 0 for game in games}
    for game in games:
        won = game["result"] != "tie" and game[game["result"]] == "minimax:easy"
        by_opening[game["opening"]] += 2 * won + (game["result"] == "tie")
    assert as_x["overall"] == as_o["overall"]
    assert as_x["overall"]["pairs"] == np.bincount([*by_opening.values()], minlength=5).tolist()
    assert as_x["overall"]["score"] == pytest.approx(sum(by_opening.values()) / 240)
    assert as_x["overall"]["sprt"] is None


@pytest.mark.parametrize(
    ("player", "opponent", "verdict"),
    [("minimax:medium", "random", "stronger"), ("random", "random", "not stronger")],
)
def test_a_match_stops_once_it_is_decided(cli, player, opponent, verdict):
    as_x, as_o = inarow.evaluate(player, "4x4", against=opponent, sprt=(0, 50))
    assert as_x.overall.sprt == verdict
    assert as_x.games == as_o.games < 400
    said = cli("eval", player, "--game", "4x4", "--against", opponent, "--sprt", "0,50").out
    assert f"against {opponent}: {verdict} after {as_x.games} pairs" in said


def lowest(_, masks):
    return masks.argmax(axis=1)


def test_repeated_games_are_no_evidence():
    once, _ = inarow.evaluate(
        "pretrained:3x3", against=lowest, sprt=(0, 10), games=500, opening_moves=0
    )
    assert (once.games, once.overall.sprt, once.overall.interval) == (1, "undecided", None)
    few, many = (
        inarow.evaluate("pretrained:3x3", against=lowest, games=games)[0] for games in (72, 720)
    )
    assert few.overall.interval == pytest.approx(many.overall.interval)


def test_a_test_of_deterministic_players_gets_enough_different_openings():
    as_x, _ = inarow.evaluate(lowest, "connect4", against=lowest, sprt=(0, 10), games=1000)
    assert (as_x.opening_moves, as_x.overall.sprt) == (4, "not stronger")
    assert as_x.distinct_games == as_x.games > 49


@pytest.mark.parametrize("bounds", ["5", "5,0", "0,0", "a,b", "0,nan", "0,5,9", "0,1e9", ""])
def test_bounds_that_make_no_test_are_refused(cli, bounds):
    refused = cli("eval", "random", "--sprt", bounds)
    assert (refused.status, "two Elo differences" in refused.err) == (2, True)
