from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import inarow
from inarow.agents.learners.base import GreedyPlayer
from inarow.evaluation.audit.failures import find_failures
from inarow.evaluation.audit.lines import LineSearch
from inarow.evaluation.audit.merging import safe_equivalence
from inarow.game import batch
from inarow.game.arrays import SEATS, TIE, WIN
from inarow.game.board import Board
from inarow.game.tree.walk import Walk
from inarow.solver.solver import Solver
from tests.learners.games import pattern_learner, true_rules

GAMES = ["3x3", "3x4", "3x4k3+misere", "3x4+gravity", "3x4k3+gravity+misere"]
TOLERANCE = 1e-4


def network_on(game, rules):
    learner = pattern_learner(game, column_hidden=[8])
    learner.load_weights(learner.weights() | rules.arrays())
    return GreedyPlayer(learner)


def beliefs(game):
    """The true rules, and some that a learner may hold on its way to them."""
    rules = true_rules(game)
    return [
        rules,
        replace(rules, patterns=rules.patterns[1:]),
        replace(rules, patterns=((0, 7), *rules.patterns[2:])),
        replace(rules, gravity=False),
    ]


@pytest.mark.parametrize("text", GAMES)
def test_merged_positions_have_the_same_values_and_the_same_scores(text):
    game, merged = inarow.load_game(text), 0
    walk = Walk(game)
    while walk.ply < game.cells - 3:
        walk.advance()
    positions = walk.open.positions[:2000]
    grids, masks = batch.observe(game, positions)
    values = Solver(game, table_mb=1).values(positions)
    for rules in beliefs(text):
        player = network_on(game, rules)
        equivalence = safe_equivalence(game, player, TOLERANCE)
        keys = equivalence._replace(symmetries=equivalence.symmetries[:1]).keys(positions)
        _, first, group = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        scores = np.sort(np.where(masks, player.scores(grids, masks), 9))
        np.testing.assert_allclose(scores, scores[first][group], atol=TOLERANCE / 4)
        assert (values == values[first][group]).all()
        merged += len(positions) - len(first)
    assert merged > 50


@settings(max_examples=15)
@given(
    st.sampled_from(GAMES), st.integers(0, 3), st.sampled_from(SEATS), st.sampled_from([TIE, WIN])
)
def test_merging_finds_the_same_first_failure_and_a_line_that_is_played(text, belief, seat, goal):
    game = inarow.load_game(text)
    player = network_on(game, beliefs(text)[belief])
    search = LineSearch(Board(game), player, seat, TOLERANCE, 10**6, None)
    merged, plain = (
        search.prove(goal),
        find_failures(game, player, seat, goal, stop_at_failure=True),
    )
    assert (merged.plies, merged.worst) == (plain.plies, plain.worst)
    assert merged.positions <= plain.positions
    board = Board(game)
    for action in search.real_line(merged) or []:
        assert board.seat != seat or player.act(*board.observe()) == action
        board = board.play(action)
    assert board.ply in (0, merged.plies)
    assert board.winner != seat
    assert search.strayed_at is None


def test_dead_cells_merge_only_for_a_pattern_network_and_with_a_tolerance():
    game = inarow.load_game("3x3")
    player = network_on(game, true_rules(game))
    assert safe_equivalence(game, player, TOLERANCE).patterns is not None
    assert safe_equivalence(game, player, 0) is None
    planning_mlp = GreedyPlayer(pattern_learner(game, "planner", network="mlp"))
    assert safe_equivalence(game, planning_mlp, TOLERANCE) is None
