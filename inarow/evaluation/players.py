"""Who is measured: players given as text or as objects, and the ladder of built-in ones."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from inarow.agents.players.protocol import ActionKind, BasePlayer, Player, as_player
from inarow.errors import InputError
from inarow.game.definition import Game
from inarow.game.loading import GameLike
from inarow.loading import game_for, load_player

#: Player text, the path of a checkpoint or run, or a player itself.
PlayerLike: TypeAlias = str | Path | Player

LADDER = ("random", "minimax:easy", "minimax:medium", "minimax:hard", "perfect")


def ladder(solved: bool) -> list[str]:
    """The built-in players, weakest first; `perfect` needs a game that the solver can solve."""
    return [name for name in LADDER if solved or name != "perfect"]


def name_of(player: PlayerLike) -> str:
    return str(player) if isinstance(player, str | Path) else type(player).__name__


def game_of(players: Iterable[PlayerLike], game: GameLike | None) -> Game:
    return game_for([player for player in players if isinstance(player, str | Path)], game)


def load(
    player: PlayerLike, game: Game, seed: int, learner: str | None, actions: ActionKind | None
) -> BasePlayer:
    if seed < 0:
        raise InputError(f"A seed cannot be negative, as {seed} is.")
    if isinstance(player, str | Path):
        player = load_player(player, game, seed, learner=learner, actions=actions)
    loaded = as_player(player, actions)
    if loaded.is_human:
        raise InputError("A human cannot be measured here. To play yourself, run: inarow play")
    return loaded
