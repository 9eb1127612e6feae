from functools import partial

import numpy as np
import pytest

import inarow
from inarow import Guide, gumbel_search, puct_search
from inarow.agents.search.policies import settings_of
from inarow.agents.search.running import search
from inarow.game import batch
from inarow.game.text.notation import parse_position

GOMOKU = inarow.load_game("gomoku")
EMPTY = batch.observe(GOMOKU, batch.empty_positions(1, GOMOKU))


def ignorant(observations, masks):
    return masks.astype(np.float32), np.zeros(len(masks), np.float32)


@pytest.mark.parametrize("text", ["3x3", "3x4k3", "3x3+misere", "4x4k3+gravity", "4x4+squares"])
@pytest.mark.parametrize("three_nodes", [0, 8])
def test_what_a_search_proves_is_so_and_it_keeps_only_the_best_moves(text, three_nodes):
    game, rng = inarow.load_game(text), np.random.default_rng(0)
    guide = Guide(ignorant, 1.5, 20, three_nodes=three_nodes)
    positions, _ = batch.random_openings(game, game.cells - rng.integers(2, 9, 200), rng)
    found = search(game.compiled, ignorant, positions, settings_of(guide, 3000))
    values, proven = inarow.Solver(game).move_values(positions), found.results != batch.ONGOING
    assert proven.mean() > 0.4
    assert np.array_equal(found.results[proven], values.max(axis=1)[proven])
    keeps = values == values.max(axis=1, keepdims=True)
    assert (found.priors > 0).any(axis=1).all()
    assert keeps[proven][found.priors[proven] > 0].all()


def test_lines_that_meet_share_a_node():
    game, seen = inarow.load_game("4x4"), []

    def noting(observations, masks):
        seen.extend(grid.tobytes() for grid in observations)
        return ignorant(observations, masks)

    for forcing_nodes, repeats in (0, True), (20, False):
        seen.clear()
        empty = batch.observe(game, batch.empty_positions(1))
        puct_search(game, Guide(noting, 1.5, forcing_nodes), *empty, simulations=2000)
        assert (len(seen), len(set(seen)) < len(seen)) == (2001, repeats)


def test_gumbel_improves_the_policy_by_the_values_and_halves_its_moves():
    asked = []

    def likes_the_corner(observations, masks):
        asked.extend(observations)
        marks = observations[:, 0, 0].astype(np.float32)
        return masks * np.float32(np.arange(225) < 4), (marks[:, 0] - marks[:, 1]) / 2

    guide, rng = Guide(likes_the_corner, 1.5, 20), np.random.default_rng(0)
    (move,), (policy,), (value,), _ = gumbel_search(
        GOMOKU, guide, *EMPTY, simulations=8, rng=rng, considered=4, value_scale=30
    )
    assert move == policy.argmax() == 0
    assert (policy[0], value) == pytest.approx((1, 0.5), abs=0.01)
    assert [grid.sum() for grid in asked] == [0, 1, 1, 1, 1, 2, 2, *map(np.sum, asked[7:])]
    assert len(asked) == 9


@pytest.mark.parametrize(
    ("position", "moves", "value"),
    [
        ("g8a1 h8a15 i8o1", {110, 114}, 1),  # the two open fours
        ("a1a3 b1b3 c1c5 d1", {4}, np.nan),  # forced
        ("g8a1 h8a15 i8", {110, 114}, 0),  # the other defences are refuted
    ],
)
def test_gumbel_reads_forcing_moves(position, moves, value):
    seen, rng = parse_position(GOMOKU, position).observe(), np.random.default_rng(0)
    (move,), (policy,), (found,), _ = gumbel_search(
        GOMOKU, Guide(ignorant, 1.5, 60), *seen, simulations=16, rng=rng, value_scale=30
    )
    assert move in {*np.flatnonzero(policy)} == moves
    assert found == pytest.approx(value, nan_ok=True, abs=0.2)


@pytest.mark.parametrize("position", ["g8a1 h8a15 i8o1", "a1a3 b1b3 c1c5 d1"])
def test_a_search_by_the_clock_ends_once_its_move_is_won_or_forced(position):
    looks, guide, seen = [], Guide(ignorant, 1.5, 60), parse_position(GOMOKU, position).observe()
    puct_search(GOMOKU, guide, *seen, simulations=1000, go_on=lambda: not looks.append(1))
    assert not looks


def test_caution_favours_a_move_that_turned_out_well_only_once_it_is_well_visited():
    def favourite(prior, caution):
        def underrates_b1(observations, masks):
            priors, marks = masks * np.float32([1, prior, *[0] * 223]), observations[:, 0, 1]
            return priors + masks * 1e-9, np.float32(marks[:, 0] - marks[:, 1]) / 5

        guide = Guide(underrates_b1, 5, 20, pessimism=0, caution=caution)
        return puct_search(GOMOKU, guide, *EMPTY, simulations=60).moves[0]

    assert [favourite(0.3, 0), favourite(0.3, 0.6), favourite(0.05, 0.6)] == [0, 1, 0]


SEARCHES = pytest.mark.parametrize(
    "searching", [puct_search, partial(gumbel_search, rng=np.random.default_rng(0))]
)


@SEARCHES
@pytest.mark.parametrize("forcing_nodes", [0, 20])
def test_on_rules_that_are_wrong_about_what_is_legal_the_mask_decides(searching, forcing_nodes):
    game, rng = inarow.load_game("connect4"), np.random.default_rng(0)
    observations, masks = batch.observe(game, batch.random_openings(game, np.arange(40), rng)[0])
    guide, nothing_found = Guide(ignorant, 1.5, forcing_nodes), inarow.FoundRules(*game.shape)
    found = searching(nothing_found, guide, observations, masks, simulations=4)
    assert masks[np.arange(40), found.moves].all()
    assert (found.policies * masks).sum(axis=1) == pytest.approx(np.ones(40))


@SEARCHES
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rules": None}, "finds_rules = True"),
        ({"rules": inarow.load_game("3x3")}, "These rules take"),
        ({"masks": 0 * EMPTY[1]}, "one mask has none"),
        ({"simulations": 0}, "from 1 to 100,000"),
        ({"guide": Guide(ignorant, temperature=0)}, "temperature"),
        ({"guide": Guide(lambda _, masks: (masks[:, :9], masks[:, 0]))}, r"gave \(1, 9\)"),
        ({"guide": Guide(lambda _, masks: (masks, masks[:, :1]))}, r"values \(1,\)"),
        ({"guide": Guide(lambda _, masks: (-masks, masks[:, 0]))}, "not logits"),
        ({"guide": Guide(lambda _, masks: (masks, [np.nan]))}, "not finite"),
    ],
)
def test_what_a_search_cannot_use_is_explained(searching, changes, message):
    usable = {"rules": GOMOKU, "guide": Guide(ignorant), "simulations": 2}
    with pytest.raises(inarow.InputError, match=message):
        searching(**usable | {"observations": EMPTY[0], "masks": EMPTY[1]} | changes)
