"""Who steers a proof, and who estimates in an analysis, when the user names nobody."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import Masks, Model, Observations, Scores
from inarow.game.definition import Game
from inarow.loading.source import checkpoint_of
from inarow.protocols.gomocup import is_five_in_a_row

_FOR_FIVE_IN_A_ROW = "pretrained:gomoku-longer"


def default_guide(game: Game) -> Model | None:
    return _LoadedOnFirstUse(game) if is_five_in_a_row(game) else None


def default_analyst(game: Game) -> str:
    return f"search:100:{_FOR_FIVE_IN_A_ROW}" if is_five_in_a_row(game) else "mcts:2000"


@dataclass
class _LoadedOnFirstUse:
    game: Game

    def __call__(
        self, observations: Observations, masks: Masks
    ) -> tuple[Scores, NDArray[np.float32]]:
        return self._model(observations, masks)

    @cached_property
    def _model(self) -> Model:
        return checkpoint_of(_FOR_FIVE_IN_A_ROW).restore(self.game).search_model()[0]
