"""Gymnasium's autoreset modes, and the last observations that `SAME_STEP` reports."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from inarow.envs.contract import Observation
from inarow.errors import InputError, suggestion


def as_autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        hint = suggestion(str(mode), [known.value for known in AutoresetMode])
        raise InputError(f"autoreset_mode cannot be {mode!r}. {hint}") from None


class FinalObservations(dict[Any, Any]):
    """`infos["final_obs"]`: batched arrays by key, which also act as an array of games.

    Gymnasium's own is an array with an object for each game, None where it goes on. That cannot be
    turned into tensors, and would take longer to make than the rest of a step.
    """

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            return super().__getitem__(index)
        if isinstance(index, int | np.integer):
            return self._of_game(int(index))
        return np.frompyfunc(self._of_game, 1, 1)(np.arange(len(self))[index])

    def __iter__(self) -> Iterator[Observation | None]:
        return map(self._of_game, range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[np.object_]:
        return self[:]

    def __len__(self) -> int:
        return len(self["action_mask"])

    def _of_game(self, game: int) -> Observation | None:
        if self["action_mask"][game].any():
            return None
        return {key: array[game] for key, array in self.items()}
