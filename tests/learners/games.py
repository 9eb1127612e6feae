"""Games to show to a learner."""

import numpy as np

import inarow
from inarow.agents.catalog import build_learner, learner_settings
from inarow.agents.rule_finding.found_rules import FoundRules
from tests.training.rounds import random_round


def random_games(game, count, seed=0):
    return random_round(inarow.load_game(game), count=count, rng=np.random.default_rng(seed))


def true_rules(game):
    game = inarow.load_game(game)
    return FoundRules(*game.shape, game.patterns, game.misere, game.gravity)


def pattern_learner(game, name="dqn", **changes):
    # The width of `auto`, whose kernels the tests compile anyway.
    settings = {"name": name, "network": "patterns", "hidden": [32, 32], **changes}
    return build_learner(inarow.load_game(game), learner_settings(settings), 0)


def scrambled(game, seed=0):
    """`game` with its cells shuffled, so that no line or mirror of the grid keeps its patterns."""
    game = inarow.load_game(game)
    cells = np.random.default_rng(seed).permutation(game.cells)
    return inarow.Game(*game.shape, [cells[list(pattern)] for pattern in game.patterns])
