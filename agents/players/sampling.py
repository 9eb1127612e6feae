"""`sample:T:RUN`: a checkpoint that draws its moves."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import BasePlayer, by_cell_or_column
from inarow.errors import check_range
from inarow.game.arrays import Actions, Masks, Observations, Probabilities
from inarow.game.moves import best_moves, softmax


class SamplingPlayer(BasePlayer):
    """Plays by the softmax of another player's scores over `temperature`."""

    gives_probabilities = True

    def __init__(self, scorer: BasePlayer, temperature: float, seed: int | None = None) -> None:
        check_range("The temperature", temperature, 0.001, 1000)
        self._scorer, self._temperature = scorer, temperature
        self._rng, self.is_thread_safe = np.random.default_rng(seed), scorer.is_thread_safe

    @by_cell_or_column
    def probabilities(self, observations: Observations, masks: Masks) -> Probabilities:
        return np.asarray(softmax(self._logits(observations, masks), masks), np.float64)

    @by_cell_or_column
    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        logits = self._logits(observations, masks)
        return best_moves(logits + (rng or self._rng).gumbel(size=logits.shape), masks)

    def position_values(self, observations: Observations, masks: Masks) -> NDArray[np.float32]:
        return self._scorer.position_values(observations, masks)

    def _logits(self, observations: Observations, masks: Masks) -> Any:
        return np.asarray(self._scorer.scores(observations, masks), np.float64) / self._temperature
