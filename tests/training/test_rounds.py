import numpy as np
import pytest

import inarow
from inarow.game import batch
from inarow.game.arrays import ONGOING
from inarow.game.encoding import positions_of
from tests.training.rounds import Extreme, play_round, random_round, self_play_plan


@pytest.mark.parametrize("symmetry", [False, True])
@pytest.mark.parametrize("text", ["3x3", "3x4+misere", "4x5+gravity", "8x8k5"])
def test_episodes_are_whole_legal_games_also_when_turned_or_mirrored(text, symmetry):
    game = inarow.load_game(text)
    episodes = random_round(game, symmetry)
    before = positions_of(episodes.observations)
    assert np.array_equal(batch.observe(game, before)[1], episodes.masks)
    after = before.copy()
    results = batch.play(game, after, episodes.actions)
    assert np.array_equal(np.flatnonzero(results != ONGOING), episodes.ends - 1)
    assert np.array_equal(results[episodes.ends - 1], episodes.results)
    after[episodes.ends - 1] = 0
    assert np.array_equal(after[:-1], before[1:])


@pytest.mark.parametrize(
    ("text", "first_moves"), [("3x3", {0, 2, 6, 8}), ("4x4+gravity", {12, 15})]
)
def test_symmetry_shows_every_image_that_keeps_the_rules(text, first_moves):
    plan = self_play_plan(inarow.load_game(text), 99, Extreme(-1).act)
    episodes = play_round(plan, np.random.default_rng(0), symmetry=True)
    assert set(episodes.actions[episodes.ends[:-1]]) == first_moves
