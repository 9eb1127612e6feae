"""Makes environments from game and player text: the entry points of `inarow/Board-v0`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from inarow.agents.players.protocol import Player
from inarow.envs.contract import IllegalMoves
from inarow.envs.rendering import RenderMode
from inarow.envs.single import BoardEnv
from inarow.envs.vector import BoardVectorEnv
from inarow.errors import InputError, require_extra
from inarow.game.definition import Game
from inarow.game.loading import GameLike, load_game
from inarow.loading import game_for, load_player

if TYPE_CHECKING:
    from inarow.envs.aec import BoardAECEnv


def make_env(
    game: GameLike | None = None,
    opponent: Player | str | Path = "random",
    learner: str | None = None,
    **settings: Any,
) -> BoardEnv:
    """Behind `gym.make`. The `settings` are those of `BoardEnv`."""
    return BoardEnv(*_load(game, opponent, learner), **settings)


def make_vector_env(
    num_envs: int,
    game: GameLike | None = None,
    opponent: Player | str | Path = "random",
    learner: str | None = None,
    **settings: Any,
) -> BoardVectorEnv:
    """Behind `gym.make_vec`. The `settings` are those of `BoardVectorEnv`."""
    return BoardVectorEnv(num_envs, *_load(game, opponent, learner), **settings)


# Gymnasium reads the render modes here, to offer "ansi_list" and "rgb_array_list" as well.
make_env.metadata = BoardEnv.metadata  # type: ignore[attr-defined]


def pettingzoo_env(
    game: GameLike = "3x3",
    *,
    illegal_moves: IllegalMoves = "lose",
    render_mode: RenderMode | None = None,
    screen_height: int | None = None,
) -> "BoardAECEnv":
    """A PettingZoo AEC environment for `game`, in which `player_1` is x and `player_2` is o.

    Args:
        game: Game text, a `Game`, or the mapping or YAML file of a game with own patterns.
        illegal_moves: Whether a move on a masked-out cell loses the game or raises.
        render_mode: "ansi" returns text, "human" prints it, and "rgb_array" returns a picture.
        screen_height: The picture's height in pixels.

    >>> env = pettingzoo_env("4x4")
    >>> env.reset()
    >>> env.step(5)
    >>> env.agent_selection
    'player_2'
    """
    require_extra("pettingzoo", "pettingzoo")
    from inarow.envs.aec import BoardAECEnv

    return BoardAECEnv(
        load_game(game),
        illegal_moves=illegal_moves,
        render_mode=render_mode,
        screen_height=screen_height,
    )


def _load(
    game: GameLike | None, opponent: Player | str | Path, learner: str | None
) -> tuple[Game, Player | None]:
    if not isinstance(opponent, str | Path):
        if not isinstance(opponent, Player):
            raise InputError(
                f"An opponent is player text, or an object with `deterministic` and "
                f"`act(observations, masks, rng=None)`, not {opponent!r}."
            )
        return game_for([], game), opponent
    chosen = game_for([opponent], game)
    if opponent == "random":  # the environments have a quicker one built in
        return chosen, None
    return chosen, load_player(opponent, chosen, learner=learner)
