"""Who is measured, and the ladder of built-in players."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import get_args

from inarow.agents.players.protocol import (
    ActionKind,
    BasePlayer,
    FalliblePlayer,
    IllegalMoves,
    as_player,
)
from inarow.errors import InputError, suggestion
from inarow.game.definition import Game
from inarow.loading.players import build_player
from inarow.loading.source import LADDER, PlayerLike, Source
from inarow.threads import thread_count, using_threads


def ladder(solved: bool) -> list[str]:
    """The built-in players, weakest first; `perfect` needs a game that the solver can solve."""
    return [name for name in LADDER if solved or name != "perfect"]


def listed(players: PlayerLike | Iterable[PlayerLike]) -> list[PlayerLike]:
    is_one = isinstance(players, str) or callable(players) or hasattr(players, "act")
    return [*players] if isinstance(players, Iterable) and not is_one else [players]  # type: ignore[list-item]


def load(
    source: Source,
    game: Game,
    seed: int,
    learner: str | None,
    actions: ActionKind | None,
    illegal_moves: IllegalMoves,
) -> BasePlayer:
    if illegal_moves not in (kinds := get_args(IllegalMoves)):
        hint = suggestion(str(illegal_moves), kinds)
        raise InputError(f"illegal_moves cannot be {illegal_moves!r}. {hint}")
    loaded = as_player(build_player(source, game, seed, learner, actions), actions)
    if loaded.is_human:
        raise InputError("A human cannot be measured here. To play yourself, run: inarow play")
    if illegal_moves == "lose" and isinstance(loaded, FalliblePlayer):
        return loaded.forfeiting()
    return loaded


def threads_for(players: Iterable[BasePlayer], wanted: int | None) -> AbstractContextManager[None]:
    """Spreads their work, unless one of them may not be safe or may have threads of its own."""
    count = thread_count(wanted)
    if all(player.is_thread_safe for player in players):
        return using_threads(count)
    return using_threads(1, in_torch=None)
