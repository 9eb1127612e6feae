import numpy as np
import pytest

import inarow
from inarow.agents.learners.lookahead import Lookahead
from inarow.game.encoding import positions_of
from inarow.solver import Solver
from tests.learners.games import random_games, scrambled, true_rules


def looked_ahead(rules_of, episodes, nodes, discount=1.0):
    shape = inarow.load_game(rules_of).shape
    return Lookahead(shape, true_rules(rules_of), nodes, discount).move_values(episodes)


@pytest.mark.parametrize("nodes", [30, 100_000])
@pytest.mark.parametrize(
    "text",
    [
        *("3x3", "3x4k3+misere", "4x4+squares", "4x4k3+gravity+misere", None),
        *("4x5+gravity", "5x4+gravity", "5x5+gravity", "4x4+squares+gravity"),
    ],
)
def test_whatever_it_settles_is_what_the_solver_says(text, nodes):
    game = inarow.load_game(text or scrambled("4x4"))
    episodes = random_games(game, 30)
    values = looked_ahead(game, episodes, nodes)
    settled = ~np.isnan(values)
    exact = Solver(game, table_mb=4).move_values(positions_of(episodes.observations))
    assert np.array_equal(values[settled], exact[settled])
    assert not settled[episodes.masks == 0].any()
    share = settled.sum() / episodes.masks.sum()
    assert 0 < share < 1 if nodes == 30 else share > 0.95


def test_it_goes_by_the_rules_that_it_is_given_and_prefers_quick_wins():
    episodes = random_games("8x8k5", 20)
    played = np.arange(len(episodes)), episodes.actions
    usual, misere = (looked_ahead(game, episodes, 3000, 0.5) for game in ("8x8k5", "8x8k5+misere"))
    won = episodes.ends[episodes.results == 1] - 1
    assert set(usual[played][won]) == {1} == set(-misere[played][won])
    assert set(usual[played][won - 1]) == {-0.5}
