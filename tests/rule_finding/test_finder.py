from dataclasses import replace

import numpy as np
import pytest

import inarow
from inarow.agents.rule_finding.finder import RuleFinder
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.errors import Notice
from tests.learners.games import pattern_learner, random_games, scrambled, true_rules

UNEVEN = inarow.Game(3, 4, [[0, 11], [1, 2, 7], [3, 4, 5, 6], [2, 8, 9, 10]])


def studied(game, games, rounds=1):
    finder = RuleFinder(inarow.load_game(game).shape)
    for seed in range(rounds):
        finder.study(random_games(game, games, seed))
    return finder


@pytest.mark.parametrize(
    ("game", "games"),
    [
        *[("3x3", 200), ("4x4+misere", 200), ("5x5+squares", 1000), ("6x6", 1000)],
        *[("4x5+gravity", 2000), ("4x4+gravity+misere", 1000), ("8x8k5", 3000)],
        *[(scrambled("4x5"), 1000), (UNEVEN, 500)],
    ],
)
def test_random_games_give_the_exact_rules(game, games):
    assert studied(game, games // 4, rounds=4).rules == true_rules(game)


def test_a_shape_is_assumed_where_no_game_has_shown_it_until_one_refutes_it():
    finder, (rare, *others) = RuleFinder((4, 5)), true_rules("4x5").patterns
    for game in random_games("4x5", 400).batches(1):
        marks = {*np.flatnonzero(game.observations[-1, ..., 0]), *game.actions[-1:]}
        if not marks >= {*rare}:
            finder.study(game)
    assert finder.rules == true_rules("4x5")
    gapped = inarow.Game(4, 5, others)
    assert studied(gapped, 100, rounds=4).rules == true_rules(gapped)


@pytest.mark.parametrize("seed", range(5))
def test_chance_patterns_go_once_an_assumed_shape_explains_their_games(seed):
    finder = RuleFinder((6, 6))
    finder.study(random_games("6x6", 128, seed))
    assert finder.rules == true_rules("6x6")


def test_wrong_patterns_are_revised_and_the_rules_always_agree_with_the_games():
    finder, true, ever_wrong = RuleFinder((5, 5)), set(true_rules("5x5").patterns), set()
    for seed in range(40):
        episodes = random_games("5x5", 10, seed)
        finder.study(episodes)
        ever_wrong |= set(finder.rules.patterns) - true
        marks = episodes.observations[..., 0].reshape(len(episodes), -1).copy()
        marks[np.arange(len(episodes)), episodes.actions] = 1
        complete = np.any([marks[:, cells].all(axis=1) for cells in finder.rules.patterns], axis=0)
        assert np.array_equal(np.flatnonzero(complete), episodes.ends[episodes.results != 0] - 1)
    assert ever_wrong
    assert set(finder.rules.patterns) == true


@pytest.mark.parametrize(("name", "more"), [("dqn", ()), ("ppo", ()), ("planner", ("planning",))])
def test_games_of_one_rule_set_under_the_name_of_another_give_the_first(name, more):
    shown, episodes = "4x4+squares+misere", random_games("4x4+squares+misere", 300)
    learners = [pattern_learner(game, name, batch_size=4096) for game in ("4x4k3+gravity", shown)]
    for learner in learners:
        learner.learn(episodes, 0, np.random.default_rng(0))
        assert learner.found_rules == true_rules(shown)
        assert learner.knowledge == ("rule-family", *more)
    first, second = (learner.weights() for learner in learners)
    assert all(np.array_equal(first[key], second[key]) for key in first)


def test_only_learners_that_find_rules_carry_the_label():
    plain, planning = (pattern_learner("3x3", name, network="mlp") for name in ("dqn", "planner"))
    assert (plain.knowledge, plain.found_rules) == ((), None)
    assert (planning.knowledge, planning.found_rules) == (
        ("rule-family", "planning"),
        FoundRules(3, 3),
    )


@pytest.mark.parametrize(
    ("symptom", "spoil"),
    [
        ("the same marks", lambda games, coins: {"results": games.results * coins}),
        ("won some games and lost", lambda games, coins: {"results": np.int8(1) - 2 * coins}),
        ("the legal moves", lambda games, coins: {"masks": np.eye(9, dtype="i1")[games.actions]}),
    ],
)
def test_games_that_no_patterns_explain_give_a_notice(symptom, spoil):
    games, learner = random_games("3x3", 200), pattern_learner("3x3", "planner", lookahead=100)
    coins = np.random.default_rng(0).integers(2, size=200, dtype=np.int8)
    with pytest.warns(Notice) as notices:
        metrics = learner.learn(replace(games, **spoil(games, coins)), 0, np.random.default_rng(0))
    assert any(symptom in str(notice.message) for notice in notices)
    assert np.isfinite(metrics["loss"])
