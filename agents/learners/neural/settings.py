"""The keys that the neural learners share."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from inarow.agents.learners.base import LearnerSettings
from inarow.agents.learners.exploration import between
from inarow.inputs import plugins

_NETWORKS = "mlp", "conv", "patterns"
_MAX_PATTERN_WIDTH = 256
_MAX_PARAMETERS = 50_000_000


class NeuralSettings(LearnerSettings):
    #: `mlp`, `conv`, `patterns`, or a user's own as `py:module:Net`.
    network: str = "mlp"
    #: The width of each layer, or its channels.
    hidden: tuple[Annotated[int, Field(ge=1, le=4096)], ...] = Field(
        (128, 128), min_length=1, max_length=32
    )
    #: For `patterns` under gravity: the width of each further layer, over whole columns.
    column_hidden: tuple[Annotated[int, Field(ge=1, le=512)], ...] = Field((), max_length=32)
    #: For `patterns`: its form for large boards, which leaves out the patterns with no mark.
    nearby: bool = False
    #: With `nearby`: it also leaves out each cell whose patterns hold fewer marks than this in all.
    min_marks: int = Field(1, ge=1, le=100)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    #: Moves in each gradient step.
    batch_size: int = Field(256, ge=1, le=65_536)
    #: With `muon`, the layers' matrices train by Muon and all else by Adam.
    optimiser: Literal["adam", "muon"] = "adam"
    #: The step size at the start of the run, and at its end.
    learning_rate: float = Field(2e-3, gt=0)
    final_learning_rate: float = Field(0.0, ge=0)
    #: 1 goes from one to the other in a line; more leaves longer for small steps at the end.
    decay_power: float = Field(1.0, gt=0, le=100)
    #: If set, the step size is also divided by 1 + gradient steps / this, however long the run is.
    decay_steps: int | None = Field(None, ge=1, le=10**9)
    weight_decay: float = Field(0.0, ge=0, le=10)
    #: Checkpoints hold a moving average of the weights, over about this many gradient steps.
    average_over: int = Field(1, ge=1, le=10**9)
    #: If set, that number moves to this over the run: a long average lags while learning is quick.
    final_average_over: int | None = Field(None, ge=1, le=10**9)

    def average_over_at(self, progress: float) -> float:
        return between(self.average_over, self.final_average_over or self.average_over, progress)

    @field_validator("network", mode="before")
    @classmethod
    def _known_network(cls, name: object) -> object:
        if name not in _NETWORKS and not str(name).startswith(plugins.PREFIX):
            raise ValueError(f"expected {', '.join(_NETWORKS)} or py:module:Net")
        return name

    @model_validator(mode="after")
    def _fits_the_network(self) -> Self:
        kernel = 9 if self.network == "conv" else 1
        if sum(kernel * a * b for a, b in pairwise(self.hidden)) > _MAX_PARAMETERS:
            raise ValueError(f"hidden gives more than {_MAX_PARAMETERS:,} weights")
        if self.network == "patterns":
            if len(set(self.hidden)) > 1 or self.hidden[0] > _MAX_PATTERN_WIDTH:
                raise ValueError(
                    f"the patterns network needs equal widths in hidden, up to {_MAX_PATTERN_WIDTH}"
                )
            if len(set(self.column_hidden)) > 1:
                raise ValueError("the patterns network needs equal widths in column_hidden")
        return self


class PolicyValueSettings(NeuralSettings):
    #: Simulations for each move in training.
    simulations: int = Field(32, ge=1, le=10_000)
    #: PUCT's constant: how much the search trusts the network's move probabilities.
    exploration: float = Field(1.5, ge=0, le=100)
    #: How often a position is trained on.
    epochs: int = Field(2, ge=1, le=100)
    value_weight: float = Field(1.0, ge=0)
