"""Makes environments from game text: Gymnasium's entry points, and `pettingzoo_env`."""

from typing import TYPE_CHECKING, Any, Literal

from inarow.agents.players.protocol import ActionKind
from inarow.envs.contract import IllegalMoves, checked
from inarow.envs.opponents import Opponents, resolved
from inarow.envs.rendering import RenderMode
from inarow.envs.single import BoardEnv
from inarow.envs.vector import BoardVectorEnv
from inarow.errors import require_extra
from inarow.game.text.loading import GameLike, load_game
from inarow.loading.source import game_for

if TYPE_CHECKING:
    from inarow.envs.aec import BoardAECEnv


def make_env(
    game: GameLike | None = None,
    opponent: Opponents = "random",
    **settings: Any,
) -> BoardEnv:
    """Behind `gym.make`. The `settings` are those of `BoardEnv`."""
    mix = resolved(opponent)
    return BoardEnv(game_for((source for source, _ in mix), game), mix, **settings)


def make_vector_env(
    num_envs: int,
    game: GameLike | None = None,
    opponent: Opponents = "random",
    **settings: Any,
) -> BoardVectorEnv:
    """Behind `gym.make_vec`. The `settings` are those of `BoardVectorEnv`."""
    mix = resolved(opponent)
    chosen = game_for((source for source, _ in mix), game)
    return BoardVectorEnv(num_envs, chosen, mix, **settings)


# Gymnasium reads the render modes here, to offer "ansi_list" and "rgb_array_list" as well.
make_env.metadata = BoardEnv.metadata  # type: ignore[attr-defined]


def pettingzoo_env(
    game: GameLike = "3x3",
    *,
    version: Literal[1] = 1,
    actions: ActionKind = "cells",
    illegal_moves: IllegalMoves = "lose",
    render_mode: RenderMode | None = None,
    screen_height: int | None = None,
) -> "BoardAECEnv":
    """A PettingZoo AEC environment for `game`. The first of its `possible_agents` is x.

    Args:
        game: Game text, a `Game`, or the mapping or YAML file of a game with own patterns.
        version: Of the environment, as in PettingZoo's own names. There is only 1.
        actions: With "cells" the agents are `player_1` and `player_2`, as in `tictactoe_v3`. With
            "columns", under gravity, they are `player_0` and `player_1`, as in `connect_four_v3`.
        illegal_moves: Whether a masked-out action loses the game or raises.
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

    checked("version", version, Literal[1])
    return BoardAECEnv(
        load_game(game),
        actions=actions,
        illegal_moves=illegal_moves,
        render_mode=render_mode,
        screen_height=screen_height,
    )
