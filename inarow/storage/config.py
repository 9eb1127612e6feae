"""A run's config: its keys, their defaults and their limits."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    SerializeAsAny,
    TypeAdapter,
    model_validator,
)

from inarow.agents.learners.base import LearnerSettings
from inarow.game.arrays import MAX_CELLS
from inarow.game.definition import Game
from inarow.game.text.loading import dump_game, load_game
from inarow.inputs.defaults import ACCURACY_POSITIONS, MAX_NODES
from inarow.inputs.settings import Settings
from inarow.storage.player_text import SELF, PlayerText
from inarow.threads import MAX_THREADS

_Weight = Annotated[float, Field(ge=0, le=1e9, allow_inf_nan=False)]
_STEADY, _MOVING = TypeAdapter(_Weight), TypeAdapter(tuple[_Weight, _Weight])


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _one_or_two_weights(value: Any) -> Any:
    if not isinstance(value, list | tuple):
        return _STEADY.validate_python(value)
    if len(value) != 2:
        raise ValueError("expected a weight, or two: at the run's start and at its end")
    return _MOVING.validate_python(value)


class Openings(Settings):
    #: The share of games, other than the exploiter's, that begin with random moves.
    share: float = Field(0.0, ge=0, le=1)
    #: Each such game gets from 1 to this many.
    plies: int = Field(2, ge=1, le=MAX_CELLS)
    #: Of this many such openings, it gets the one that the learner rates most even.
    candidates: int = Field(1, ge=1, le=100)


class SnapshotSettings(Settings):
    #: Steps between frozen copies of the learner.
    every: int = Field(50_000, ge=1)
    #: How many of the latest copies take turns as opponents.
    keep: int = Field(8, ge=1, le=1000)


class ExploiterSettings(Settings):
    #: Steps between searches for lines that beat the learner.
    every: int = Field(20_000, ge=1)
    #: Search by the learner's own scores and with no solver.
    guided: bool = False
    #: The most positions that a search follows at each ply.
    width: int = Field(10_000, ge=1, le=10_000_000)
    #: If set, and unless `guided`, the width grows to this over the run, by equal factors.
    final_width: int | None = Field(None, ge=1, le=10_000_000)
    #: It also follows moves that the learner scores within this of its best, to find near misses.
    tolerance: float = Field(0.0, ge=0)
    #: The most lines taken from one search, for each seat.
    lines: int = Field(500, ge=1, le=100_000)
    #: How many of the latest lines stay in play.
    memory: int = Field(5000, ge=1, le=1_000_000)
    #: With this budget for a position, the solver ends each line at the learner's first mistake.
    solver_nodes: int = Field(0, ge=0, le=10**12)
    #: Its games start from 1 to this many plies before the end of a line.
    rewind: int = Field(64, ge=1, le=MAX_CELLS)
    #: The share of its games in which one move of the line is changed.
    variation: float = Field(0.3, ge=0, le=1)
    #: The share of its games in which the sides trade places: it takes the seat that went wrong.
    swap: float = Field(0.0, ge=0, le=1)
    #: Who moves for it once a game has left its lines.
    fallback: PlayerText = SELF

    @model_validator(mode="after")
    def _guided_has_no_solver(self) -> Self:
        if self.guided and self.solver_nodes:
            raise ValueError("a guided exploiter uses no solver, so solver_nodes must be 0")
        return self

    def width_at(self, progress: float) -> int:
        if self.guided or not self.final_width:
            return self.width
        return round(self.width * (self.final_width / self.width) ** progress)


class Eval(Settings):
    #: Steps between evaluations. Each one is logged and saves a checkpoint.
    every: int = Field(50_000, ge=1)
    #: Before the first of those, also evaluate twice for each doubling of the steps.
    early: bool = True
    against: Annotated[tuple[PlayerText, ...], BeforeValidator(_listed)] = (
        "random",
        "minimax:depth=2",
    )
    #: Games from each seat against each opponent.
    games: int = Field(200, ge=1, le=1_000_000)
    #: Each of them begins with this many random moves.
    opening_moves: int = Field(0, ge=0, lt=MAX_CELLS)
    #: When to audit: as often as training pays for, always, or once the learner finds no mistake.
    audit_when: Literal["affordable", "always", "unbeaten"] = "affordable"
    #: The most positions that the audit may score for each seat; 0 turns exact measures off.
    audit_positions: int = Field(200_000, ge=0, le=10**9)
    #: Go on past the first failure and count them all, which is slow on a large board.
    count_failures: bool = True
    #: Accuracy covers all positions if there are at most this many, else a sample of this size.
    accuracy_positions: int = Field(ACCURACY_POSITIONS, ge=1, le=1_000_000)
    #: The solver's budget for one position.
    solver_nodes: int = Field(MAX_NODES, ge=1, le=10**12)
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
    #: A checkpoint to take the first weights from.
    init: PlayerText | None = None
    #: By default all cores, for the same weights. But a learner that is not thread-safe gets one,
    #: or else so many of torch's own, and there another count gives other weights.
    threads: int | None = Field(None, ge=1, le=MAX_THREADS)
    #: Moves to play, by both sides. The run ends with the round that reaches this.
    steps: int = Field(500_000, ge=1, le=10**12 - 1)
    #: Games in a round. They are played side by side, and then the learner learns from them.
    parallel_games: int = Field(256, ge=1, le=65_536)
    #: Teach the learner each game's mirror images too. Reported as `knowledge`.
    symmetry: bool = False
    learner: SerializeAsAny[LearnerSettings]
    #: Each game draws its opponent by weight: `self`, `snapshots`, `exploiter` or any player.
    #: Two weights are those at the run's start and end, between which it moves in a line.
    opponents: dict[
        PlayerText, Annotated[float | tuple[float, float], BeforeValidator(_one_or_two_weights)]
    ] = Field(default={SELF: 1.0}, max_length=100)
    openings: Openings = Openings()
    snapshots: SnapshotSettings = SnapshotSettings()
    exploiter: ExploiterSettings = ExploiterSettings()
    eval: Eval = Eval()

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        if not any(self.weights_at(0).values()):
            raise ValueError(
                "In 'opponents', at least one opponent needs a weight above 0 at first"
            )
        if self.eval.opening_moves >= self.game.cells:
            raise ValueError(f"'eval.opening_moves' must be below {self.game.cells}, the cells")
        return self

    def weights_at(self, progress: float) -> dict[str, float]:
        """Of each opponent that plays at some time. `progress` runs from 0 to 1 over the run."""
        ends = {name: w if isinstance(w, tuple) else (w, w) for name, w in self.opponents.items()}
        return {name: a + (b - a) * progress for name, (a, b) in ends.items() if a or b}

    def plain(self) -> dict[str, Any]:
        """Every key, defaults included, as data for YAML or JSON."""
        return self.model_dump(mode="json")
