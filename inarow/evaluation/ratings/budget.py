"""An equal amount of training, to which a comparison holds its runs."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inarow.errors import InputError, notify
from inarow.evaluation import wording
from inarow.storage.checkpoint import readable
from inarow.storage.run import Run

#: The name of each in a run's metrics.
_CLOCKS = {"steps": "step", "seconds": "seconds"}
#: A checkpoint with less than this share of the budget gets a notice.
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Budget:
    unit: str
    amount: float

    @classmethod
    def parse(cls, text: str) -> "Budget":
        """From `steps=N` or `seconds=S`.

        >>> str(Budget.parse("steps=1e5"))
        '100,000 steps'
        """
        unit, _, number = str(text).partition("=")
        try:
            budget = cls(unit.strip().lower(), float(number))
        except ValueError:
            budget = cls("", math.nan)
        if not (budget.unit in _CLOCKS and 0 < budget.amount < math.inf):
            raise InputError(f"--at takes steps=N or seconds=S, above 0; not {text!r}.")
        return budget

    def __str__(self) -> str:
        return f"{self.amount:,.12g} {self.unit}"

    def covers(self, counters: dict[str, float]) -> bool:
        """`counters` are a row of a run's metrics, or a checkpoint's fields."""
        return self._spent(counters) <= self.amount

    def checkpoint_of(self, run: Run) -> Path:
        """The run's last one within this budget. Its best is left out, as measures picked that."""
        kept = [*readable([*run.checkpoints(), run.last])]
        if not (within := [one for one in kept if self.covers(vars(one))]):
            raise InputError(f"{run.path} has kept no checkpoint within {self}.")
        if (spent := self._spent(vars(within[-1]))) < _NEARLY_ALL * self.amount:
            later = [self._spent(vars(one)) for one in kept[len(within) :]]
            reason = f"its next checkpoint has {wording.number(later[0])}" if later else "it ended"
            notify(f"{run.path} enters with only {wording.number(spent)} of {self}: {reason}.")
        return within[-1].path

    def check_kept(self, config: dict[str, Any]) -> None:
        """Before a run with this resolved `config` trains: will it delete what is to be entered?"""
        every, keep = config["eval"]["every"], config["eval"]["keep_checkpoints"]
        later_steps = config["steps"] - (self.amount if self.unit == "steps" else 0)
        if later_steps <= 0 or math.ceil(later_steps / every) < keep:
            return
        deleted = f"A run keeps only {keep} checkpoints, so its last within {self}"
        if self.unit == "steps":
            raise InputError(f"{deleted} would be deleted. Raise eval.keep_checkpoints.")
        notify(f"{deleted} may be deleted. To be safe, raise eval.keep_checkpoints.")

    def _spent(self, counters: dict[str, float]) -> float:
        return counters[_CLOCKS[self.unit]]


def budget_at(at: str | None, last: bool) -> Budget | None:
    """From the options of a comparison."""
    if at is not None and not last:
        raise InputError("--at picks each run's checkpoint, so it does not go with --best.")
    return None if at is None else Budget.parse(at)
