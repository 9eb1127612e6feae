import signal
import threading

import numpy as np
import pytest

import inarow
from inarow.agents.expert.expert import Expert
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.game.encoding import positions_of
from inarow.solver.engine import FULL_TIMING, Engine
from inarow.solver.scores import WON
from inarow.solver.solver import Solver
from tests.learners.games import random_games, scrambled, true_rules


def looked_ahead(rules_of, episodes, nodes, discount=1.0):
    rules = rules_of if isinstance(rules_of, FoundRules) else true_rules(rules_of)
    positions = positions_of(episodes.observations)
    return Expert(rules, table_mb=8).move_values(positions, episodes.ends, nodes, discount)


@pytest.mark.parametrize("nodes", [30, 100_000])
@pytest.mark.parametrize(
    "text",
    [
        *("3x3", "3x4k3+misere", "4x4+squares", "4x4k3+gravity+misere", None),
        *("4x5+gravity", "5x4+gravity", "5x5+gravity", "4x4+squares+gravity"),
    ],
)
def test_whatever_it_solves_is_what_the_solver_says(text, nodes):
    game = inarow.load_game(text or scrambled("4x4"))
    episodes = random_games(game, 30)
    values = looked_ahead(game, episodes, nodes)
    solved = ~np.isnan(values)
    exact = Solver(game, table_mb=4).move_values(positions_of(episodes.observations))
    assert np.array_equal(values[solved], exact[solved])
    assert not solved[episodes.masks == 0].any()
    share = solved.sum() / episodes.masks.sum()
    assert 0 < share < 1 if nodes == 30 else share > 0.95


@pytest.mark.slow
def test_it_goes_by_the_rules_that_it_is_given_and_prefers_quick_wins():
    episodes = random_games("8x8k5", 20)
    played = np.arange(len(episodes)), episodes.actions
    usual, misere = (looked_ahead(game, episodes, 3000, 0.5) for game in ("8x8k5", "8x8k5+misere"))
    won = episodes.ends[episodes.results == 1] - 1
    assert set(usual[played][won]) == {1} == set(-misere[played][won])
    assert set(usual[played][won - 1]) == {-0.5}


def test_with_no_pattern_found_yet_every_move_ties():
    episodes = random_games("3x3", 5)
    values = looked_ahead(FoundRules(3, 3), episodes, 100)
    assert set(values[episodes.masks != 0]) == {0}


@pytest.mark.parametrize("text", ["3x4k3", "3x4k3+misere", "4x4k3+gravity"])
def test_with_nodes_to_spare_a_win_is_timed_exactly(text):
    game, episodes = inarow.load_game(text), random_games(text, 10)
    values = looked_ahead(game, episodes, 10**6, 0.5).astype(float)
    best = np.nanmax(values, axis=1)
    scores, _ = Engine(game, table_mb=1).search(
        positions_of(episodes.observations), timing=FULL_TIMING
    )
    assert (won := scores > 0).sum() > 10
    assert np.array_equal(best[won], 0.5 ** (WON - 1 - scores[won]))


def test_ctrl_c_does_not_wait_for_the_budget_to_run_out():
    expert, empty, ends = Expert(true_rules("8x8k5"), 8), np.zeros((1, 2), np.int64), np.array([1])
    expert.move_values(empty, ends, 1, 1)  # compiles
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        expert.move_values(empty, ends, 10**8, 1)
    assert 100 < expert.nodes < 10**7
