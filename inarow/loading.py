"""Turns player text into players."""

import inspect
import os
import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from inarow import agents, plugins
from inarow.agents.learners.base import GreedyPlayer, Learner
from inarow.agents.learners.found_rules import FoundRules
from inarow.agents.players.human import HumanPlayer
from inarow.agents.players.mcts import MctsPlayer
from inarow.agents.players.minimax_text import minimax_player
from inarow.agents.players.plan import PlanPlayer
from inarow.agents.players.protocol import ActionKind, Player, answers_by_column, as_player
from inarow.agents.players.random import RandomPlayer
from inarow.agents.players.search import SearchPlayer
from inarow.errors import InputError, Notice, suggestion
from inarow.game.definition import Game
from inarow.game.loading import GameLike, load_game
from inarow.storage.checkpoint import Checkpoint
from inarow.storage.labels import merged
from inarow.storage.run import Run, is_run

_PRETRAINED = Path(agents.__file__).parent / "pretrained"
_NAMES = (
    "random",
    "human",
    "perfect",
    "minimax:easy",
    "minimax:medium",
    "minimax:hard",
    "mcts:1000",
)
_SEARCH = re.compile(r"search:([0-9]{1,9}):(?P<checkpoint>.+)", re.IGNORECASE)
_PLAN = re.compile(r"plan:(?P<checkpoint>.+)", re.IGNORECASE)
_ON_A_CHECKPOINT = {
    "search": (_SEARCH, "search:N:CHECKPOINT, as in search:64:runs/mine"),
    "plan": (_PLAN, "plan:CHECKPOINT, as in plan:runs/mine"),
}
_MCTS = re.compile(r"mcts:([0-9]{1,9})", re.IGNORECASE)
_BUILT_IN = ("random", "human", "perfect", "minimax", "mcts", "py")


def load_player(
    player: str | os.PathLike[str],
    game: GameLike | None = None,
    seed: int | None = None,
    *,
    learner: str | None = None,
    actions: ActionKind | None = None,
) -> Player:
    """The player that `player` names, ready to play `game`.

    Args:
        player: `random`, `human`, `perfect`, `minimax:easy`, `minimax:medium`, `minimax:hard`,
            `minimax:depth=N`, `minimax:seconds=S`, `mcts:N`, `pretrained:5x5`, a checkpoint, a run
            folder (its best checkpoint), `search:N:CHECKPOINT` (a network with N simulations a
            move), `plan:CHECKPOINT` (the solver on the rules that it found), or `py:module:name`.
        game: By default a checkpoint's own game, and otherwise 3x3.
        seed: For the player's own randomness, which it uses when `act` is given no `rng`.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        actions: "columns" if a `py:` player answers by column and does not say so itself.

    >>> import numpy as np
    >>> player = load_player("perfect", game="3x3", seed=0)
    >>> player.act(np.zeros((2, 3, 3, 2), np.int8), np.ones((2, 9), np.int8)).shape
    (2,)
    """
    if seed is not None and seed < 0:
        raise InputError(f"A seed cannot be negative, as {seed} is.")
    if checkpoint := checkpoint_of(player):
        chosen = load_game(game or checkpoint.game)
        trained = _restore(checkpoint, chosen, permitted([player], learner))
        family = _family(player) if isinstance(player, str) else None
        if family == "plan":
            return PlanPlayer(_found_game(checkpoint, trained))
        if family == "search":
            known = _found_game(checkpoint, trained) if trained.found_rules else chosen
            return SearchPlayer(known, *trained.search_model(), int(str(player).split(":")[1]))
        return GreedyPlayer(trained)
    text, chosen = str(player).strip(), game_for([], game)
    if text.startswith(plugins.PREFIX):
        return _own_player(text, actions)
    if text.lower() == "random":
        return RandomPlayer(seed)
    if text.lower() == "human":
        return HumanPlayer(chosen)
    if _family(text) in ("perfect", "minimax"):
        return minimax_player(text.lower(), chosen, seed)
    if mcts := _MCTS.fullmatch(text):
        return MctsPlayer(chosen, int(mcts[1]), seed)
    raise _unknown_player(text)


def checkpoint_of(player: str | os.PathLike[str]) -> Checkpoint | None:
    """The checkpoint that `player` names, or None if it is another kind of player."""
    if isinstance(player, str) and _family(player) in _BUILT_IN:
        return None
    if isinstance(player, str) and (form := _ON_A_CHECKPOINT.get(_family(player))):
        pattern, usage = form
        found = pattern.fullmatch(player.strip())
        if not (found and (checkpoint := checkpoint_of(found["checkpoint"]))):
            raise InputError(f"{player!r} should read {usage}.")
        return checkpoint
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


def labels_of(player: str | Path) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The `knowledge` and `help` of a player as it plays; both empty if it was not trained."""
    if not (checkpoint := checkpoint_of(player)):
        return (), ()
    settings = checkpoint.config.get("learner", {})
    finds_rules = settings.get("network") == "patterns" or settings.get("lookahead")
    on_real_rules = isinstance(player, str) and _family(player) == "search" and not finds_rules
    return merged(checkpoint.knowledge, ["simulator"] * on_real_rules), checkpoint.help


def permitted(players: Iterable[object], learner: str | None) -> str | None:
    """`learner`, or else the code that a training result among `players` has just been run with."""
    brought = (getattr(one, "own_code", None) for one in players if isinstance(one, os.PathLike))
    return learner or next(filter(None, brought), None)


def found_rules(checkpoint: Checkpoint, learner: Learner[Any]) -> FoundRules:
    if learner.found_rules is None:
        raise InputError(
            f"{checkpoint.path} holds no rules. Only `learner.network: patterns` works them out, "
            "as in: inarow train auto game=4x4"
        )
    return learner.found_rules


def game_for(players: Iterable[str | os.PathLike[str]], game: GameLike | None = None) -> Game:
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


def _found_game(checkpoint: Checkpoint, learner: Learner[Any]) -> Game:
    """The game as the learner believes it to be. Nothing here comes from the real one."""
    found = found_rules(checkpoint, learner)
    if not found.patterns:
        raise InputError(f"{checkpoint.path} has found no pattern yet, so it has no rules to use.")
    switches = {"misere": found.misere, "gravity": found.gravity}
    return Game(*learner.shape, found.patterns, **switches, name="the game as it was found")


def _own_player(text: str, actions: ActionKind | None) -> Player:
    found = plugins.import_named(text)
    if inspect.isclass(found):
        try:
            found = found()
        except TypeError as error:
            raise InputError(f"Cannot make {text} without arguments: {error}.") from None
    by_cell = isinstance(found, Player) and not answers_by_column(found, actions)
    return found if by_cell else as_player(found, actions)
