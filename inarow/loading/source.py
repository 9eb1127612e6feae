"""What a user's player stands for. It is resolved once, and a `Source` is passed on from there."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeAlias

from inarow import agents
from inarow.agents.players.protocol import Player
from inarow.agents.rule_finding.found_rules import holds_rules
from inarow.errors import InputError, suggestion
from inarow.game.arrays import Masks, Observations
from inarow.game.definition import Game
from inarow.game.text.loading import GameLike, load_game
from inarow.storage.checkpoint import Checkpoint
from inarow.storage.files import array_names
from inarow.storage.labels import merged
from inarow.storage.run import Run, is_run

LADDER = ("random", "minimax:easy", "minimax:medium", "minimax:hard", "perfect")

_PRETRAINED = Path(agents.__file__).parent / "pretrained"
_UNTRAINED = ("random", "human", "perfect", "minimax", "mcts", "py")
#: Alone, with no colon, these are names of folders.
_PREFIXES = ("engine", "text", "sample")
_ON_A_CHECKPOINT = {
    "search": (
        "search:([0-9]{1,9}|[^:]+=[^:]*):(.+)",
        "search:N:CHECKPOINT, as in search:64:runs/mine, or search:seconds=S:CHECKPOINT",
    ),
    "plan": ("plan:()(.+)", "plan:CHECKPOINT, as in plan:runs/mine"),
    "sample": (
        r"sample:([0-9]*\.?[0-9]+(?:e-?[0-9])?):(?!search:|plan:|sample:)(.+)",
        "sample:TEMPERATURE:CHECKPOINT, as in sample:0.5:runs/mine",
    ),
}


@dataclass(frozen=True)
class Source:
    name: str
    kind: str  #: the first word of its text, or else "checkpoint" or "object"
    given: Any
    checkpoint: Checkpoint | None = None
    setting: str = ""  #: the effort of `search`, or the temperature of `sample`

    @property
    def knowledge(self) -> tuple[str, ...]:
        """As it plays: a search takes the real rules unless the checkpoint has found its own."""
        if not self.checkpoint:
            return ()
        on_real_rules = self.kind == "search" and not holds_rules(array_names(self.checkpoint.path))
        return merged(self.checkpoint.knowledge, ["simulator"] * on_real_rules)


#: Player text, the path of a checkpoint or run, a training result, a player or a plain function.
PlayerLike: TypeAlias = (
    str | os.PathLike[str] | Player | Callable[[Observations, Masks], Any] | Source
)


#: Which of its checkpoints a run stands for.
Pick: TypeAlias = Callable[[Run], Path]
BEST: Pick = attrgetter("best")
LAST: Pick = attrgetter("last")


def resolve(player: PlayerLike, pick: Pick = BEST) -> Source:
    """Reads the description of any checkpoint that `player` names, but no weights and no code."""
    if isinstance(player, Source):
        return player
    name, kind = name_of(player), _kind_of(player)
    if not may_be_trained(player):
        return Source(name, kind, player)
    if kind not in _ON_A_CHECKPOINT:
        return Source(name, "checkpoint", player, Checkpoint.read(_file(name, kind, pick)))
    pattern, usage = _ON_A_CHECKPOINT[kind]
    found = re.fullmatch(pattern, name.strip(), re.IGNORECASE)
    if not (found and (inner := resolve(found[2], pick)).checkpoint):
        raise InputError(f"{player!r} should read {usage}.")
    return replace(inner, name=name, kind=kind, given=player, setting=found[1])


def checkpoint_of(player: PlayerLike) -> Checkpoint:
    if not (checkpoint := resolve(player).checkpoint):
        raise InputError(
            f"{name_of(player)} was not trained. Name a run, a checkpoint or pretrained:3x3."
        )
    return checkpoint


def name_of(player: PlayerLike) -> str:
    if isinstance(player, str | os.PathLike):
        return os.fspath(player)
    if isinstance(player, Source):
        return player.name
    return getattr(player, "__name__", type(player).__name__)


def may_be_trained(player: PlayerLike) -> bool:
    """A built-in name never stands for a folder, even if there is one of that name."""
    return _kind_of(player) not in (*_UNTRAINED, "engine", "text", "object")


def game_for(sources: Iterable[Source], game: GameLike | None = None) -> Game:
    """`game` if it is given, else that of the first checkpoint among `sources`, else 3x3."""
    trained_on = (source.checkpoint.game for source in sources if source.checkpoint)
    return load_game(next(trained_on, "3x3") if game is None else game)


def permitted(players: Iterable[object], learner: str | None) -> str | None:
    """`learner`, or else the code that a training result among `players` has just been run with."""
    brought = (getattr(one, "own_code", None) for one in players if isinstance(one, os.PathLike))
    return learner or next(filter(None, brought), None)


def pretrained_names() -> list[str]:
    """The player text of each network that comes with the package."""
    return sorted(f"pretrained:{file.stem}" for file in _PRETRAINED.glob("*.safetensors"))


class UnknownPlayerError(InputError):
    """Its message suggests the nearest name."""


def unknown_player(text: str) -> InputError:
    hint = suggestion(text, [*LADDER, "human", "mcts:1000", *pretrained_names()])
    return UnknownPlayerError(
        f"{text!r} is not a player, a checkpoint file or a run folder. {hint}"
    )


def _kind_of(player: PlayerLike) -> str:
    if isinstance(player, str):
        kind, colon, _ = player.strip().lower().partition(":")
        return "checkpoint" if (kind in _PREFIXES and not colon) or kind == "object" else kind
    return "checkpoint" if isinstance(player, os.PathLike) else "object"


def _file(name: str, kind: str, pick: Pick) -> Path:
    if kind == "pretrained":
        if (shipped := name.strip().lower().replace("×", "x")) not in pretrained_names():
            raise unknown_player(name)
        return _PRETRAINED / f"{shipped.partition(':')[2]}.safetensors"
    path = Path(os.path.expanduser(name))
    if not (name and os.path.exists(path)):
        raise unknown_player(name)
    if not path.is_dir():
        return path
    if not (is_run(path) and (checkpoint := pick(Run(path))).exists()):
        raise InputError(f"The folder {name} is not a run with a checkpoint.")
    return checkpoint
