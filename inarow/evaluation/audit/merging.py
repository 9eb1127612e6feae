"""Which positions a proof may merge: those that neither the game nor the player tells apart.

The move that a symmetric player makes in a mirror image is, mirrored back, within rounding of its
best. A walk that follows near-ties has therefore followed that move too.
"""

import numpy as np

from inarow.agents.players.protocol import BasePlayer
from inarow.game import batch
from inarow.game.arrays import Actions, Masks, Observations
from inarow.game.definition import Game
from inarow.game.playout import Policy
from inarow.game.symmetry import Symmetries, keeps_patterns
from inarow.game.tree.equivalence import Equivalence
from inarow.kernels.bits import bitboard_of

_SAMPLE = 64
# A gap between two scores moves by twice the rounding, and a sample misses the largest.
_SAFETY_FACTOR = 4


def safe_equivalence(game: Game, player: BasePlayer, tolerance: float) -> Equivalence | None:
    if not game.fits_one_word:
        return None
    symmetries, own = safe_symmetries(game, player, tolerance), player.equivalence
    if not (tolerance and own and own.patterns is not None):
        return None if symmetries is None else Equivalence(symmetries)
    # The player's patterns may be wrong, so a cell is dead only if it is so by both sets of rules.
    patterns = np.union1d(own.patterns, np.array([*map(bitboard_of, game.patterns)], np.int64))
    identity, gravity = np.arange(game.cells)[None], game.gravity or own.gravity
    return Equivalence(identity if symmetries is None else symmetries, patterns, gravity)


def safe_symmetries(game: Game, player: BasePlayer, tolerance: float) -> Symmetries | None:
    """Those of both the game and the player's construction, if `tolerance` covers its rounding."""
    if not (tolerance and player.score_kind) or (own := player.equivalence) is None:
        return None
    # Sorted, as the identity must come first, in whatever order the player lists them.
    shared = np.unique([moved for moved in own.symmetries if _is_symmetry(game, moved)], axis=0)
    if len(shared) > 1 and _SAFETY_FACTOR * _rounding(game, player, shared) <= tolerance:
        return shared
    return None


def mirrored(policy: Policy, moved: Actions) -> Policy:
    """Shows `policy` the image of each position under one symmetry, and turns its move back."""
    back = np.argsort(moved)
    return lambda grids, masks, rng: back[policy(*_image(grids, masks, moved), rng)]


def _is_symmetry(game: Game, moved: Actions) -> bool:
    if game.gravity:
        return bool((game.symmetries == moved).all(axis=1).any())
    return keeps_patterns(moved.tolist(), game.patterns)


def _rounding(game: Game, player: BasePlayer, symmetries: Symmetries) -> float:
    """The most that a legal move's score differs between mirror images, over a sample."""
    rng = np.random.default_rng(0)
    positions, _ = batch.random_openings(game, rng.integers(game.cells, size=_SAMPLE), rng)
    grids, masks = batch.observe(game, positions)
    scores = [player.scores(*_image(grids, masks, moved))[:, moved] for moved in symmetries]
    return float(np.ptp(np.array(scores)[:, masks != 0], axis=0).max())


def _image(grids: Observations, masks: Masks, moved: Actions) -> tuple[Observations, Masks]:
    back = np.argsort(moved)
    return grids.reshape(len(masks), -1, 2).take(back, 1).reshape(grids.shape), masks.take(back, 1)
