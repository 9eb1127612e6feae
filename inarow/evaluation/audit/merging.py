"""Which positions a proof may merge: those that neither the game nor the player tells apart."""

import numpy as np

from inarow.agents.learners.base import GreedyPlayer
from inarow.agents.learners.found_rules import FoundRules
from inarow.agents.players.protocol import BasePlayer
from inarow.evaluation.audit.determinism import runs_users_code
from inarow.evaluation.audit.mirrors import safe_symmetries
from inarow.game.definition import Game
from inarow.game.likeness import Likeness


def safe_likeness(game: Game, player: BasePlayer, tolerance: float) -> Likeness | None:
    symmetries, found = safe_symmetries(game, player, tolerance), _rules_seen_through(player)
    if not (tolerance and found):
        return None if symmetries is None else Likeness(symmetries)
    # What it found may be wrong, so a cell is dead only if it is so by both sets of rules.
    patterns = np.union1d(found.bitboards, FoundRules(game.patterns).bitboards)
    identity = np.arange(game.cells)[None]
    gravity = game.gravity or found.gravity
    return Likeness(identity if symmetries is None else symmetries, patterns, gravity)


def _rules_seen_through(player: BasePlayer) -> FoundRules | None:
    """Those of a pattern network, which sees nothing but free cells and live patterns."""
    if runs_users_code(player) or not isinstance(player, GreedyPlayer):
        return None
    learner = player.learner
    return learner.found_rules if getattr(learner.settings, "network", "") == "patterns" else None
