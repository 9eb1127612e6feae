import numpy as np
import pytest

from inarow.agents.players.random import RandomPlayer
from inarow.errors import InputError
from inarow.evaluation.intervals import wilson_interval
from inarow.evaluation.matches import play_games, play_match
from inarow.evaluation.openings import random_openings
from inarow.game.board import Board
from inarow.game.text.notation import parse_game
from tests.evaluation.policies import Arbitrary

GAME = parse_game("3x3")


def match(player, opponent, games, seed=0, opening_moves=0):
    rng = np.random.default_rng(seed)
    openings = random_openings(GAME, games, opening_moves, rng)
    return play_match(GAME, player, opponent, "other", openings, rng)


def test_random_play_gives_the_known_rates_in_each_seat():
    x, o = match(RandomPlayer(), RandomPlayer(), 20_000)
    assert (x.seat, o.seat) == ("x", "o")
    for found, rates in (x, (737, 160, 363)), (o, (363, 160, 737)):
        assert [found.win, found.tie, found.loss] == pytest.approx(
            np.divide(rates, 1260), abs=0.012
        )
        assert found.intervals["win"][0] < found.win < found.intervals["win"][1]
        assert 15_000 < found.distinct_games < 20_000


def test_two_deterministic_players_give_one_game_and_no_interval():
    for found in match(Arbitrary(1), Arbitrary(2), 100):
        assert (found.games, found.distinct_games, found.intervals) == (100, 1, None)


def test_an_interval_is_as_wide_as_the_distinct_games_make_it():
    class TwoOpenings(Arbitrary):
        def act(self, observations, masks, rng=None):
            opening = rng.integers(2, size=len(masks))
            return np.where(masks.all(axis=1), opening, super().act(observations, masks))

    as_x, _ = match(TwoOpenings(), Arbitrary(), 200)
    assert as_x.distinct_games == 2
    assert as_x.intervals["win"] == wilson_interval(as_x.win, 2)
    assert np.ptp(as_x.intervals["win"]) > 0.65


def test_random_openings_give_deterministic_players_different_games():
    as_x, as_o = match(Arbitrary(), Arbitrary(), 100, opening_moves=2)
    assert (as_x.games, as_x.distinct_games, as_x.opening_moves) == (100, 72, 2)
    assert (as_x.win, as_x.loss) == (as_o.loss, as_o.win)
    with pytest.raises(InputError, match="from 0 to 8 moves"):
        match(Arbitrary(), Arbitrary(), 100, opening_moves=9)


def test_a_seed_repeats_a_match():
    first, again, other = (match(RandomPlayer(), RandomPlayer(), 200, seed) for seed in (1, 1, 2))
    assert first == again != other


def test_games_start_with_their_opening_and_replay_to_their_result():
    openings = np.array([[0, 4], [8, 7]] * 20, np.int16)
    rng = np.random.default_rng(0)
    seating = rng.integers(2, size=(40, 2))
    lines, results, _ = play_games(GAME, [RandomPlayer(), Arbitrary()], seating, rng, openings)
    assert lines[:, :2].tolist() == openings.tolist()
    for result, line in zip(results, lines, strict=True):
        assert Board(GAME).play_all(line[line >= 0].tolist()).result("x") == result


def test_wilson_interval_has_its_textbook_value():
    assert wilson_interval(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


@pytest.mark.parametrize("games", [0, -1, 10**12])
def test_an_absurd_number_of_games_is_refused(games):
    with pytest.raises(InputError, match="number of games"):
        match(RandomPlayer(), RandomPlayer(), games)
