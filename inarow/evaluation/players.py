"""Who is measured: players given as text or as objects, and the ladder of built-in ones."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeAlias

from inarow.agents.players.protocol import ActionKind, BasePlayer, Player, as_player
from inarow.errors import InputError
from inarow.game.arrays import Masks, Observations
from inarow.game.definition import Game
from inarow.game.loading import GameLike
from inarow.loading import game_for, load_player, permitted

#: Player text, the path of a checkpoint or run, a training result, a player or a plain function.
PlayerLike: TypeAlias = str | os.PathLike[str] | Player | Callable[[Observations, Masks], Any]

LADDER = ("random", "minimax:easy", "minimax:medium", "minimax:hard", "perfect")


def ladder(solved: bool) -> list[str]:
    """The built-in players, weakest first; `perfect` needs a game that the solver can solve."""
    return [name for name in LADDER if solved or name != "perfect"]


def listed(players: PlayerLike | Iterable[PlayerLike]) -> list[PlayerLike]:
    is_one = isinstance(players, str) or callable(players) or hasattr(players, "act")
    return [*players] if isinstance(players, Iterable) and not is_one else [players]  # type: ignore[list-item]


def text_of(player: PlayerLike) -> str | Path | None:
    """What `load_player` takes, or None for a player that is an object or a function."""
    if isinstance(player, os.PathLike):
        return Path(player)
    return player if isinstance(player, str) else None


def name_of(player: PlayerLike) -> str:
    return str(text_of(player) or getattr(player, "__name__", type(player).__name__))


def game_of(players: Iterable[PlayerLike], game: GameLike | None) -> Game:
    return game_for(filter(None, map(text_of, players)), game)


def check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"A seed cannot be negative, as {seed} is.")


def load(
    player: PlayerLike, game: Game, seed: int, learner: str | None, actions: ActionKind | None
) -> BasePlayer:
    check_seed(seed)
    if (text := text_of(player)) is not None:
        player = load_player(
            text, game, seed, learner=permitted([player], learner), actions=actions
        )
    loaded = as_player(player, actions)
    if loaded.is_human:
        raise InputError("A human cannot be measured here. To play yourself, run: inarow play")
    return loaded
