"""The size of a game."""

from dataclasses import dataclass

from inarow.errors import InputError
from inarow.game.arrays import LOSS, SEATS, TIE, WIN
from inarow.game.definition import Game
from inarow.game.symmetry import canonical_forms
from inarow.game.text.loading import GameLike, load_game
from inarow.game.tree.equivalence import Equivalence
from inarow.game.tree.walk import Walk

MAX_COUNTED = 3_000_000


@dataclass(frozen=True)
class Counts:
    """The size of a game."""

    positions: int
    positions_up_to_symmetry: int
    unfinished_positions: int
    games: int
    x_wins: int
    o_wins: int
    ties: int


def count_positions(game: GameLike) -> Counts:
    """Count a game's positions and complete games. One too large for that raises.

    >>> count_positions("3x3").games
    255168
    """
    game = load_game(game)
    if not game.fits_one_word:
        raise _too_large(game)
    walk = Walk(game, equivalence=Equivalence(game.symmetries), weight=1)
    classes, unfinished, finished, games = 1, 1, 0, {"x": 0, "o": 0, "tie": 0}
    while walk:
        games_fit = int(walk.open.weights.sum()) * game.cells < 2**63
        positions_fit = games_fit and walk.advance(limit=MAX_COUNTED - classes)
        classes += len(walk.open.positions) + len(walk.ended.positions)
        if not positions_fit or classes > MAX_COUNTED:
            raise _too_large(game)
        unfinished += int(canonical_forms(game.symmetries, walk.open.positions)[1].sum())
        finished += int(canonical_forms(game.symmetries, walk.ended.positions)[1].sum())
        seat = walk.ply % 2
        for result, name in (WIN, SEATS[1 - seat]), (LOSS, SEATS[seat]), (TIE, "tie"):
            games[name] += int(walk.ended.weights[walk.ended.results == result].sum())
    return Counts(unfinished + finished, classes, unfinished, sum(games.values()), *games.values())


def _too_large(game: Game) -> InputError:
    return InputError(
        f"{game} is too large to count: the limits are 64 cells, {MAX_COUNTED:,} positions, "
        "mirror images aside, and about 10^17 games."
    )
