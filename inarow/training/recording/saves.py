"""A run's last complete save, and the checks of its folder against it. Nothing here writes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inarow.agents.named_arrays import Arrays
from inarow.errors import InputError
from inarow.evaluation.metrics import Row
from inarow.inputs.settings import flattened
from inarow.storage.checkpoint import Checkpoint, own_code, readable
from inarow.storage.config import Config
from inarow.storage.config_loading import load_config
from inarow.storage.files import FORMAT_VERSION, read_arrays, read_header
from inarow.storage.migration import current_arrays, current_save
from inarow.storage.run import Run

RESUME_KIND = "resume file"
CHANGEABLE_ON_RESUME = ("steps", "threads", "learner.device", "learner.memory_mb")


@dataclass(frozen=True)
class Save:
    checkpoint: Checkpoint  #: describes the run as it was saved
    trainer: dict[str, Any]  #: the plain part of the trainer's state
    history: list[Row]  #: the evaluations up to then
    lost_metrics: bool  #: `metrics.jsonl` was cut, so only the main rows stand for its end
    format: int

    def arrays(self, run: Run) -> Arrays:
        try:
            arrays = read_arrays(run.resume_file)
        except InputError as error:
            raise _beyond_repair(run, str(error)) from None
        if self.format == FORMAT_VERSION:
            return arrays
        return current_arrays(arrays, self.checkpoint.game.cells)


def last_save(run: Run, config: Config) -> Save | None:
    """What `config` resumes from; None if the run has not begun. Refuses whatever does not fit."""
    if not run.resume_file.exists():
        if any(saved.step for saved in readable([run.last, *run.checkpoints(), run.best])) or any(
            row["step"] for row in run.metrics()
        ):
            raise _beyond_repair(run, f"{run.resume_file} is missing.")
        return None
    try:
        header = current_save(read_header(run.resume_file, RESUME_KIND), _checkpoint_headers(run))
    except InputError as error:
        raise _beyond_repair(run, str(error)) from None
    if not header["checkpoint"]:
        raise _beyond_repair(run, f"{run.path} has no checkpoint to check its config against.")
    checkpoint = Checkpoint.described(run.resume_file, header | header["checkpoint"])
    _check_unchanged(run, checkpoint.config, config)
    played, recorded = header["trainer"]["step"], header["recorded_step"]
    if config.steps < min(played, checkpoint.config["steps"]):
        raise InputError(f"{run.path} has played {played:,} steps, so 'steps' cannot be lower.")
    history = [row for row in run.metrics() if row["step"] <= recorded]
    logged = history[-1]["step"] if history else -1
    if logged < recorded and not header["main_rows"]:
        raise _beyond_repair(run, f"{run.path / 'metrics.jsonl'} is missing or cut short.")
    history += [row for row in header["main_rows"] if row["step"] > logged]
    return Save(checkpoint, header["trainer"], history, logged < recorded, header["format"])


def _checkpoint_headers(run: Run) -> Iterator[dict[str, Any]]:
    for checkpoint in readable([run.last, run.best, *run.checkpoints()]):
        yield read_header(checkpoint.path, "checkpoint")


def _check_unchanged(run: Run, saved: Mapping[str, Any], config: Config) -> None:
    now = _comparable(config.plain())
    # Only the config may name code to import.
    same_code = own_code(saved["learner"]) == own_code(dict(config.learner))
    then = _comparable(load_config(saved).plain() if same_code else saved)
    for key in then | now:
        if key not in CHANGEABLE_ON_RESUME and then.get(key) != now.get(key):
            raise InputError(
                f"{run.path} was trained with {key}={then.get(key)}, but its config.yaml now has "
                f"{now.get(key)}. Put that back, or start a new run from it with init={run.last}"
            )


def _comparable(config: Mapping[str, Any]) -> dict[str, Any]:
    """Values by dotted key. A checkpoint's path may change, as folders move."""
    plain = dict(flattened({**config, "opponents": {}, "init": None}))
    plain["opponents"] = [(Path(name).name, weight) for name, weight in config["opponents"].items()]
    plain["eval.against"] = [Path(name).name for name in plain["eval.against"]]
    return plain | {"exploiter.fallback": Path(plain["exploiter.fallback"]).name}


def _beyond_repair(run: Run, problem: str) -> InputError:
    way_out = f" To go on from its weights, start a new run with init={run.last}"
    return InputError(
        f"{problem} The run cannot resume, and is left as it is.{way_out * run.last.exists()}"
    )
