"""Makes the player that a `Source` stands for."""

import inspect
import os
import re
from dataclasses import asdict, replace
from typing import Any

from inarow.agents.learners.base import GreedyPlayer, Learner
from inarow.agents.players.clocked import ClockedPlayer
from inarow.agents.players.human import HumanPlayer
from inarow.agents.players.mcts import MctsPlayer
from inarow.agents.players.minimax import PlanPlayer
from inarow.agents.players.minimax_text import minimax_player, numbers_in
from inarow.agents.players.protocol import ActionKind, Player, answers_by_column, as_player
from inarow.agents.players.random import RandomPlayer
from inarow.agents.players.sampling import SamplingPlayer
from inarow.agents.players.search import SearchPlayer
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.agents.search.model import Guide
from inarow.errors import InputError, notify
from inarow.game.definition import Game
from inarow.game.text.drawing import rules_in_words
from inarow.game.text.loading import GameLike
from inarow.game.text.titles import title_of
from inarow.inputs import plugins
from inarow.loading.guides import default_guide
from inarow.loading.source import (
    Source,
    checkpoint_of,
    game_for,
    permitted,
    resolve,
    unknown_player,
)
from inarow.protocols.engine_player import engine_player
from inarow.protocols.text_player import TextPlayer
from inarow.storage.checkpoint import Checkpoint

_MCTS = re.compile(r"mcts:([0-9]{1,9})", re.IGNORECASE)


def load_player(
    player: str | os.PathLike[str],
    game: GameLike | None = None,
    seed: int | None = None,
    *,
    learner: str | None = None,
    actions: ActionKind | None = None,
) -> Player:
    """The player that `player` names, ready to play `game`.

    Given masks of columns, as by an environment with `actions="columns"`, it answers by column.

    Args:
        player: `random`, `human`, `perfect`, `minimax:easy`, `minimax:medium`, `minimax:hard`,
            `minimax:depth=N`, `minimax:seconds=S`, `mcts:N`, `pretrained:5x5`, a checkpoint, a run
            folder (its best checkpoint), `search:N:CHECKPOINT` (a network with N simulations a
            move), `search:seconds=S:CHECKPOINT` (the same by the clock), `plan:CHECKPOINT` (the
            solver on the rules that it found), `sample:T:CHECKPOINT` (it samples at temperature
            T), `engine:PATH` (a program that speaks the Gomocup protocol), `text:module:function`
            (from a prompt to a reply), or `py:module:name`.
        game: By default a checkpoint's own game, and otherwise 3x3.
        seed: For the player's own randomness, which it uses when `act` is given no `rng`.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        actions: "columns" if a `py:` player answers by column and does not say so itself.

    >>> import numpy as np
    >>> player = load_player("perfect", game="3x3", seed=0)
    >>> player.act(np.zeros((2, 3, 3, 2), np.int8), np.ones((2, 9), np.int8)).shape
    (2,)
    """
    source = resolve(player)
    return build_player(source, game_for([source], game), seed, learner, actions)


def build_player(
    source: Source,
    game: Game,
    seed: int | None = None,
    learner: str | None = None,
    actions: ActionKind | None = None,
) -> Player:
    """The arguments are those of `load_player`."""
    check_seed(seed or 0)
    if checkpoint := source.checkpoint:
        trained = restore(source, game, permitted([source.given], learner))
        if source.kind == "plan":
            return PlanPlayer(_found_game(checkpoint, trained, game.gravity))
        if source.kind == "search":
            return searching(checkpoint, trained, game, source.setting, source.name)
        if source.kind == "sample":
            return SamplingPlayer(GreedyPlayer(trained), float(source.setting), seed)
        return GreedyPlayer(trained)
    text = source.name.strip()
    if source.kind == "object":
        return as_player(source.given, actions)
    if text.startswith(plugins.PREFIX):
        return _own_player(text, actions)
    if text.lower() == "random":
        return RandomPlayer(seed)
    if text.lower() == "human":
        return HumanPlayer(game)
    if source.kind in ("perfect", "minimax"):
        return minimax_player(text.lower(), game, seed, default_guide(game))
    if source.kind == "engine":
        return engine_player(text, game)
    if source.kind == "text":
        if not callable(function := plugins.import_named(text, text[: len("text:")])):
            raise InputError(f"{text} must be a function from a prompt to a reply.")
        return TextPlayer(function, game)
    if mcts := _MCTS.fullmatch(text):
        return MctsPlayer(game, int(mcts[1]), seed)
    raise unknown_player(text)


def searching(
    checkpoint: Checkpoint, trained: Learner[Any], game: Game, effort: str, text: str
) -> Player:
    """`effort` is what the player `text` says after `search:`."""
    known = _found_game(checkpoint, trained, game.gravity) if trained.found_rules else game
    guide = Guide(*trained.search_model())
    if effort.isdecimal():
        return SearchPlayer(known, guide, int(effort), trained.is_thread_safe)
    settings = numbers_in(text, effort, ("seconds", "simulations", "threads", "memory_mb"))
    if not settings.keys() & {"seconds", "simulations"}:
        raise InputError(f"The player {text!r} needs seconds or simulations.")
    return ClockedPlayer(known, guide, **settings)


def check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"A seed cannot be negative, as {seed} is.")


def found_rules(checkpoint: Checkpoint, learner: Learner[Any]) -> FoundRules:
    if learner.found_rules is None:
        raise InputError(
            f"{checkpoint.path} holds no rules. Only `planner`, `gumbel`, the network `patterns` "
            "and a learner that `finds_rules` work them out, as in: inarow train auto game=4x4"
        )
    return learner.found_rules


def restore(
    source: Source, game: Game, learner: str | None, with_torch: bool = False
) -> Learner[Any]:
    checkpoint = checkpoint_of(source)
    trained_on = f"{source.name} was trained on {title_of(checkpoint.game)}"
    if game.shape != checkpoint.game.shape and not checkpoint.fits_any_board:
        raise InputError(
            f"{trained_on}, so it cannot play on a {game.rows}x{game.columns} board. "
            "Only the networks conv and patterns fit any board."
        )
    trained = checkpoint.restore(game, learner, with_torch)
    if game != checkpoint.game:
        notify(
            f"{trained_on}, but is playing {title_of(game)}. {_assumptions(checkpoint, trained)}"
        )
    return trained


def _assumptions(checkpoint: Checkpoint, learner: Learner[Any]) -> str:
    found = learner.found_rules
    if not (found and found.patterns):
        return (
            f"It is not told the rules here, and learned these: {rules_in_words(checkpoint.game)}"
        )
    believed = _found_game(checkpoint, learner, found.gravity)
    return f"It assumes the rules that it found: {rules_in_words(believed)}"


def _found_game(checkpoint: Checkpoint, learner: Learner[Any], gravity: bool) -> Game:
    """The game as the learner believes it to be. Any mask shows whether it has `gravity`."""
    found = found_rules(checkpoint, learner)
    if not found.patterns:
        raise InputError(f"{checkpoint.path} has found no pattern yet, so it has no rules to use.")
    rules = asdict(replace(found, gravity=gravity))
    return Game(**rules, name="the game as it was found")


def _own_player(text: str, actions: ActionKind | None) -> Player:
    found = plugins.import_named(text)
    if inspect.isclass(found):
        try:
            found = found()
        except TypeError as error:
            raise InputError(f"Cannot make {text} without arguments: {error}.") from None
    by_cell = isinstance(found, Player) and not answers_by_column(found, actions)
    return found if by_cell else as_player(found, actions)
