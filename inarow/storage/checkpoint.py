"""A checkpoint: one safetensors file with a learner's weights and a description of itself."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from inarow.agents.catalog import LEARNERS, build_learner, learner_settings
from inarow.agents.learners.base import Arrays, Learner
from inarow.errors import InputError
from inarow.game.definition import Game
from inarow.game.loading import dump_game, load_game
from inarow.storage.files import read_arrays, read_header, write_arrays
from inarow.storage.labels import help_in, merged, opponents_in
from inarow.storage.player_text import SELF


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
    config: dict[str, Any]  #: the resolved config, which remakes these weights
    picked_by_solver: bool = False  #: chosen among the run's checkpoints by exact measures
    stopped_by_solver: bool = False  #: the run ended here because of a proof
    help: tuple[str, ...] = ()  #: what its training had beyond self-play and random moves

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        header = read_header(path, "checkpoint")
        try:
            header |= {"path": path, "game": load_game(header.get("game", ""))}
            stored = TypeAdapter(cls).validate_python(header)
            return stored if "help" in header else stored._with_missing_labels()
        except (AttributeError, TypeError, ValueError):
            raise InputError(f"The description inside the checkpoint {path} is damaged.") from None

    def write(self, weights: Arrays) -> None:
        header = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        write_arrays(self.path, "checkpoint", header | {"game": dump_game(self.game)}, weights)

    def restore(self, game: Game, permitted: str | None = None) -> Learner[Any]:
        """The learner, on the CPU. If it is a user's own, `permitted` must name it."""
        if self.learner not in LEARNERS and permitted is None:
            raise InputError(
                f"{self.path} was trained by {self.learner!r}, which is not part of inarow. "
                f"If you trust that code, permit it with --learner {self.learner}"
            )
        section = dict(self.config.get("learner", {}))
        section["name"] = self.learner if self.learner in LEARNERS else permitted
        if "device" in section:
            section["device"] = "cpu"
        learner = build_learner(game, learner_settings(section), seed=0)
        weights = read_arrays(self.path)
        if not all_finite(weights):
            raise InputError(f"The checkpoint {self.path} has weights that are not finite.")
        try:
            learner.load_weights(weights)
        except (KeyError, RuntimeError, ValueError):
            raise InputError(f"The weights in {self.path} do not fit its learner.") from None
        return learner

    def _with_missing_labels(self) -> "Checkpoint":
        """Release 0.1 wrote no `help`, and its AlphaZero used symmetries without the label.

        That learner took the policy for an opponent's position from a mirror image of it.
        """
        opposed = set(opponents_in(self.config)) - {SELF}
        mirrored = self.learner == "alphazero" and opposed and len(self.game.symmetries) > 1
        knowledge = merged(self.knowledge, ["symmetry"] if mirrored else [])
        return replace(self, knowledge=knowledge, help=help_in(self.config, self.game))


def all_finite(weights: Arrays) -> bool:
    return all(np.isfinite(array).all() for array in weights.values())
