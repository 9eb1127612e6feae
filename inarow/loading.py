"""Turns player text into players."""

import inspect
import os
import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from inarow import agents, plugins
from inarow.agents.human import HumanPlayer
from inarow.agents.learners.base import GreedyPlayer, Learner
from inarow.agents.minimax import minimax_player
from inarow.agents.random import RandomPlayer
from inarow.envs.arrays import Actions, Masks, Observations
from inarow.envs.game import Game
from inarow.envs.player import Player
from inarow.errors import InputError, Notice, suggestion
from inarow.storage.checkpoint import Checkpoint
from inarow.storage.games import GameLike, load_game
from inarow.storage.run import Run, is_run

__all__ = ["checkpoint_of", "game_for", "load_game", "load_player", "pretrained_names"]

_PRETRAINED = Path(agents.__file__).parent / "pretrained"
_NAMES = ("random", "human", "perfect", "minimax:easy", "minimax:medium", "minimax:hard")
_SEARCH = re.compile(r"search:([0-9]{1,9}):(.+)", re.IGNORECASE)
_BUILT_IN = ("random", "human", "perfect", "minimax", "py")


def load_player(
    player: str | Path,
    game: GameLike | None = None,
    seed: int | None = None,
    *,
    learner: str | None = None,
) -> Player:
    """The player that `player` names, ready to play `game`.

    Args:
        player: `random`, `human`, `perfect`, `minimax:easy`, `minimax:medium`, `minimax:hard`,
            `minimax:depth=N`, `minimax:seconds=S`, `pretrained:5x5`, a checkpoint file, a run
            folder (its best checkpoint), `search:N:CHECKPOINT` (AlphaZero with N simulations a
            move), or `py:module:name`.
        game: By default a checkpoint's own game, and otherwise 3x3.
        seed: For the player's own randomness, which it uses when `act` is given no `rng`.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.

    >>> player = load_player("perfect", game="3x3", seed=0)
    >>> player.act(np.zeros((2, 3, 3, 2), np.int8), np.ones((2, 9), np.int8)).shape
    (2,)
    """
    if seed is not None and seed < 0:
        raise InputError(f"A seed cannot be negative, as {seed} is.")
    if checkpoint := checkpoint_of(player):
        trained = _restore(checkpoint, load_game(game or checkpoint.game), learner)
        search = _SEARCH.fullmatch(str(player))
        return _search_player(trained, int(search[1])) if search else GreedyPlayer(trained)
    text, chosen = str(player).strip(), game_for([], game)
    if text.startswith(plugins.PREFIX):
        return _own_player(text)
    if text.lower() == "random":
        return RandomPlayer(seed)
    if text.lower() == "human":
        return HumanPlayer(chosen)
    if _family(text) in ("perfect", "minimax"):
        return minimax_player(text.lower(), chosen, seed)
    raise _unknown_player(text)


def checkpoint_of(player: str | Path) -> Checkpoint | None:
    """The checkpoint that `player` names, or None if it is another kind of player."""
    if isinstance(player, str) and _family(player) in _BUILT_IN:
        return None
    if isinstance(player, str) and _family(player) == "search":
        if not (search := _SEARCH.fullmatch(player)):
            raise InputError(
                f"{player!r} should read search:N:CHECKPOINT, as in search:64:runs/az."
            )
        return checkpoint_of(Path(search[2]))
    if isinstance(player, str) and _family(player) == "pretrained":
        name = player.strip().lower().replace("×", "x")
        if name not in pretrained_names():
            raise _unknown_player(player)
        return Checkpoint.read(_PRETRAINED / f"{name.partition(':')[2]}.safetensors")
    path = Path(os.path.expanduser(player))
    if not (str(player) and os.path.exists(path)):
        raise _unknown_player(str(player))
    if not path.is_dir():
        return Checkpoint.read(path)
    if not (is_run(path) and Run(path).best.exists()):
        raise InputError(f"The folder {player} is not a run with a checkpoint.")
    return Checkpoint.read(Run(path).best)


def game_for(players: Iterable[str | Path], game: GameLike | None = None) -> Game:
    """`game` if it is given, else that of the first checkpoint among `players`, else 3x3."""
    if game is not None:
        return load_game(game)
    checkpoint = next(filter(None, map(checkpoint_of, players)), None)
    return checkpoint.game if checkpoint else load_game("3x3")


def pretrained_names() -> list[str]:
    """The player text of each network that comes with the package."""
    return sorted(f"pretrained:{file.stem}" for file in _PRETRAINED.glob("*.safetensors"))


def _family(text: str) -> str:
    return text.strip().lower().partition(":")[0]


def _unknown_player(text: str) -> InputError:
    hint = suggestion(text, [*_NAMES, *pretrained_names()])
    return InputError(f"{text!r} is not a player, a checkpoint file or a run folder. {hint}")


def _restore(checkpoint: Checkpoint, game: Game, learner: str | None) -> Learner[Any]:
    trained_on = f"{checkpoint.path} was trained on {checkpoint.game}"
    if game.shape != checkpoint.game.shape:
        raise InputError(f"{trained_on}, so it cannot play on a {game.rows}x{game.columns} board.")
    if game != checkpoint.game:
        warnings.warn(f"{trained_on}, but is playing {game}.", Notice, stacklevel=3)
    return checkpoint.restore(game, learner)


def _search_player(trained: Learner[Any], simulations: int) -> Player:
    from inarow.agents.alphazero.learner import AlphaZero  # these load torch
    from inarow.agents.alphazero.player import SearchPlayer

    if not isinstance(trained, AlphaZero):
        raise InputError(f"Only alphazero plays with search, not {trained.settings.name}.")
    return SearchPlayer(trained, simulations)


def _own_player(text: str) -> Player:
    found = plugins.import_named(text)
    if inspect.isclass(found):
        try:
            found = found()
        except TypeError as error:
            raise InputError(f"Cannot make {text} without arguments: {error}.") from None
    if isinstance(found, Player):
        return found
    if hasattr(found, "act") or not callable(found):
        raise InputError(
            f"{text} must be a function of (observations, masks), "
            "or a player with `act(observations, masks, rng=None)` and `deterministic`."
        )
    return _FunctionPlayer(found)


class _FunctionPlayer:
    deterministic = True

    def __init__(self, function: Callable[[Observations, Masks], Actions]) -> None:
        self._function = function

    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        return np.asarray(self._function(observations, masks))
