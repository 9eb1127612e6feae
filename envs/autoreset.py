"""Gymnasium's autoreset modes, and the last observations that `SAME_STEP` reports."""

from collections.abc import Iterator
from typing import Any

from gymnasium.vector import AutoresetMode

from inarow.envs.contract import Observation
from inarow.errors import InputError, suggestion


def as_autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        hint = suggestion(str(mode), [known.value for known in AutoresetMode])
        raise InputError(f"autoreset_mode cannot be {mode!r}. {hint}") from None


class FinalObservations(dict[Any, Any]):
    """`infos["final_obs"]`: batched arrays by key, which also index and iterate by game.

    Gymnasium's own is an array with an object for each game, None where it goes on. That cannot be
    turned into tensors, and would take longer to make than the rest of a step.
    """

    def __missing__(self, game: int) -> Observation | None:
        if isinstance(game, str):
            raise KeyError(game)
        if self["action_mask"][game].any():
            return None
        return {key: array[game] for key, array in self.items()}

    def __iter__(self) -> Iterator[Observation | None]:
        return (self[game] for game in range(len(self)))

    def __len__(self) -> int:
        return len(self["action_mask"])
