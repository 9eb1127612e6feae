"""A run's config: its keys, their defaults and their limits."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    SerializeAsAny,
    field_validator,
    model_validator,
)

from inarow.agents.learners.base import LearnerSettings
from inarow.envs.bits import MAX_CELLS
from inarow.envs.game import Game
from inarow.settings import Settings
from inarow.storage.games import dump_game, load_game

#: The opponents that exist only in training.
SELF, SNAPSHOTS, EXPLOITER = "self", "snapshots", "exploiter"


def _absolute(player: str) -> str:
    """A checkpoint's path made absolute, so that the run can resume from any folder."""
    is_path = "/" in player or player.endswith(".safetensors")
    return str(Path(player).absolute()) if is_path and Path(player).exists() else player


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


PlayerText = Annotated[str, AfterValidator(_absolute)]


class Openings(Settings):
    #: The share of games that begin with random moves.
    share: float = Field(0.0, ge=0, le=1)
    #: Each such game gets from 1 to this many.
    plies: int = Field(2, ge=1, le=MAX_CELLS)


class Snapshots(Settings):
    #: Steps between frozen copies of the learner.
    every: int = Field(50_000, ge=1)
    #: How many of the latest copies take turns as opponents.
    keep: int = Field(8, ge=1, le=1000)


class Exploiter(Settings):
    #: Steps between searches for lines that beat the learner.
    every: int = Field(20_000, ge=1)
    #: The most positions that a search follows at each ply.
    width: int = Field(10_000, ge=1, le=10_000_000)
    #: If set, the width grows to this over the run, by equal factors.
    final_width: int | None = Field(None, ge=1, le=10_000_000)
    #: It also follows moves that the learner scores within this of its best, to find holes early.
    tolerance: float = Field(0.0, ge=0)
    #: The most lines taken from one search, for each seat.
    lines: int = Field(500, ge=1, le=100_000)
    #: How many of the latest lines stay in play.
    memory: int = Field(5000, ge=1, le=1_000_000)
    #: With this budget for a position, the solver ends each line at the learner's first mistake.
    solver_nodes: int = Field(0, ge=0, le=10**12)
    #: Its games start from 1 to this many plies before the end of a line.
    rewind: int = Field(MAX_CELLS, ge=1, le=MAX_CELLS)
    #: The share of its games in which one move of the line is changed.
    variation: float = Field(0.3, ge=0, le=1)
    #: The share of its games in which the sides trade places: it takes the seat that went wrong.
    swap: float = Field(0.0, ge=0, le=1)
    #: Who moves for it once a game has left its lines.
    fallback: PlayerText = SELF

    def width_at(self, progress: float) -> int:
        return round(self.width * ((self.final_width or self.width) / self.width) ** progress)


class Eval(Settings):
    #: Steps between evaluations. Each one is logged and saves a checkpoint.
    every: int = Field(50_000, ge=1)
    against: Annotated[tuple[PlayerText, ...], BeforeValidator(_listed)] = (
        "random",
        "minimax:depth=2",
    )
    #: Games from each seat against each opponent.
    games: int = Field(200, ge=1, le=1_000_000)
    #: The most positions that the audit may score for each seat; 0 turns exact measures off.
    audit_positions: int = Field(200_000, ge=0, le=10**9)
    #: Go on past the first failure and count them all, which is slow on a large board.
    count_failures: bool = True
    #: Accuracy covers all positions if there are at most this many, else a sample of this size.
    accuracy_positions: int = Field(6000, ge=1, le=1_000_000)
    #: The solver's budget for one position.
    solver_nodes: int = Field(1_000_000, ge=1, le=10**12)
    stop_when_proven: bool = False
    #: How many of the latest checkpoints to keep, beside the last and the best.
    keep_checkpoints: int = Field(100, ge=0)

    @model_validator(mode="after")
    def _proofs_need_the_audit(self) -> Self:
        if self.stop_when_proven and not self.audit_positions:
            raise ValueError("stop_when_proven needs audit_positions above 0")
        return self


class Config(Settings):
    """Everything that decides a run. On one machine's CPU, equal configs give equal weights."""

    game: Annotated[Game, PlainValidator(load_game), PlainSerializer(dump_game)] = load_game("3x3")
    seed: int = Field(0, ge=0, lt=2**63)
    #: For torch. Another count gives other weights, which is why it is part of the config.
    threads: int = Field(1, ge=1, le=256)
    #: Moves to play, by both sides. The run ends with the round that reaches this.
    steps: int = Field(500_000, ge=1, le=10**12 - 1)
    #: Games in a round. They are played side by side, and then the learner learns from them.
    parallel_games: int = Field(256, ge=1, le=65_536)
    #: Teach the learner each game's mirror images too. Reported as `knowledge`.
    symmetry: bool = False
    learner: SerializeAsAny[LearnerSettings]
    #: Each game draws its opponent by weight: `self`, `snapshots`, `exploiter` or any player.
    opponents: dict[PlayerText, Annotated[float, Field(ge=0, le=1e9)]] = Field(
        default={SELF: 1.0}, max_length=100
    )
    openings: Openings = Openings()
    snapshots: Snapshots = Snapshots()
    exploiter: Exploiter = Exploiter()
    eval: Eval = Eval()

    @field_validator("opponents")
    @classmethod
    def _needs_an_opponent(cls, weights: dict[str, float]) -> dict[str, float]:
        if not any(weights.values()):
            raise ValueError("at least one opponent needs a weight above 0")
        return weights

    def plain(self) -> dict[str, Any]:
        """Every key, defaults included, as data for YAML or JSON."""
        return self.model_dump(mode="json")
