"""A checkpoint: one safetensors file with a learner's weights and a description of itself."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

import inarow
from inarow.agents.catalog import LEARNERS, build_learner, frozen_learner, learner_settings
from inarow.agents.learners.base import Learner
from inarow.agents.named_arrays import Arrays
from inarow.errors import InputError
from inarow.game.definition import Game
from inarow.game.text.loading import dump_game, load_game
from inarow.inputs import plugins
from inarow.storage.files import read_arrays, read_header, write_arrays
from inarow.storage.migration import current_description
from inarow.storage.player_text import config_without_folders, without_folders


@dataclass(frozen=True)
class Parent:
    """The checkpoint that a run took its first weights from, which need not exist any more."""

    source: str  #: as `init` named it; in a checkpoint, without its folders
    game: str | None = None  #: None, like the rest, for a plain state dict
    learner: str | None = None
    step: int | None = None
    games: int | None = None


@dataclass(frozen=True)
class Checkpoint:
    """What a checkpoint says about itself. Reading it loads neither weights nor code."""

    path: Path
    game: Game
    learner: str
    step: int  #: moves played in training, by both sides
    games: int
    seconds: float  #: of training, without compilation and evaluation
    knowledge: tuple[str, ...]  #: what the learner got beyond grids, masks, moves and results
    config: dict[str, Any]  #: the resolved config
    picked_by_solver: bool = False  #: chosen among the run's checkpoints by exact measures
    stopped_by_solver: bool = False  #: the run ended here because of a proof
    help: tuple[str, ...] = ()  #: what its training had beyond self-play and random moves
    parent: Parent | None = None  #: its labels are among this checkpoint's
    exploiter_positions: int | None = None  #: of the real game, if an exploiter counted them
    version: str = inarow.__version__  #: of inarow, when it was saved

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        return cls.described(path, read_header(path, "checkpoint"))

    @classmethod
    def described(cls, path: Path, header: dict[str, Any]) -> "Checkpoint":
        """The inverse of `header`, given the `format` too."""
        try:
            game = load_game(header.get("game", ""))
            current = current_description(header, game) | {"path": path, "game": game}
            return TypeAdapter(cls).validate_python(current)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(f"The description inside the checkpoint {path} is damaged.") from None

    def header(self) -> dict[str, Any]:
        """All but the path, as data for JSON."""
        header = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        return header | {"game": dump_game(self.game), "parent": self.parent and vars(self.parent)}

    def write(self, weights: Arrays) -> None:
        """People share checkpoints, so this leaves out the folders of the paths that it names."""
        parent = self.parent and replace(self.parent, source=without_folders(self.parent.source))
        shared = replace(self, config=config_without_folders(self.config), parent=parent)
        write_arrays(self.path, "checkpoint", shared.header(), weights)

    def weights(self) -> Arrays:
        weights = read_arrays(self.path)
        if has_diverged(weights, self._learner_section()):
            raise InputError(f"The checkpoint {self.path} has weights that are not finite.")
        return weights

    @property
    def fits_any_board(self) -> bool:
        """Whether no weight of its network belongs to a cell."""
        return self._learner_section().get("network") in ("conv", "patterns")

    def restore(
        self, game: Game, permitted: str | None = None, with_torch: bool = False
    ) -> Learner[Any]:
        """The learner, to play on the CPU. `permitted` must name any code of a user's own in it.

        Unless `with_torch`, a compiled network comes without its torch module.
        """
        section = self._learner_section()
        section |= self._permit(own_code(section), permitted)
        if "device" in section:
            section["device"] = "cpu"
        weights = self.weights()
        frozen = None if with_torch else frozen_learner(game, section, weights)
        learner = frozen or build_learner(game, learner_settings(section), seed=0)
        try:
            if game.shape == self.game.shape:
                learner.load_weights(weights)
            else:
                learner.warm_start(weights, self.game.shape)
        except (KeyError, RuntimeError, ValueError):
            raise InputError(f"The weights in {self.path} do not fit its learner.") from None
        return learner

    def _learner_section(self) -> dict[str, Any]:
        return {**self.config.get("learner", {}), "name": self.learner}

    def _permit(self, needed: dict[str, str], permitted: str | None) -> dict[str, str]:
        """What to import for `needed`: only what the user named, never what the file alone says."""
        given = [text.strip() for text in permitted.split(",")] if permitted else []
        if set(needed.values()) <= set(given):
            return needed
        if len(needed) == len(given):  # the code may have moved since
            return dict(zip(needed, given, strict=True))
        code = ",".join(needed.values())
        raise InputError(
            f"{self.path} was trained by {code!r}, which is not part of inarow. "
            f"If you trust that code, permit it with --learner {code} (in Python, learner=)"
        )


def readable(paths: Iterable[Path]) -> Iterator[Checkpoint]:
    for path in paths:
        with suppress(InputError, OSError):
            yield Checkpoint.read(path)


def is_whole(checkpoint: Checkpoint) -> bool:
    """This reads all its arrays, for their checksum."""
    try:
        read_arrays(checkpoint.path)
    except (InputError, OSError):
        return False
    return True


def own_code(section: Mapping[str, Any]) -> dict[str, str]:
    """The keys of a config's `learner` section that name a user's own code, with their values."""
    name, network = str(section.get("name")), str(section.get("network"))
    own = {"name": name} if name not in LEARNERS else {}
    return own | ({"network": network} if network.startswith(plugins.PREFIX) else {})


def permission_for(section: Mapping[str, Any]) -> str | None:
    """What `--learner` must say to load a checkpoint with this `learner` section."""
    return ",".join(own_code(section).values()) or None


def has_diverged(weights: Arrays, section: Mapping[str, Any]) -> bool:
    """A user's own code may hold infinities on purpose, as an attention mask does."""
    if own_code(section):
        return any(np.isnan(array).any() for array in weights.values())
    return not all(np.isfinite(array).all() for array in weights.values())
