"""A sweep's trials: a config and a run folder for each point of a grid, and how one is trained."""

import hashlib
import itertools
import json
import math
import re
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inarow.errors import InputError
from inarow.storage.checkpoint import Checkpoint, permission_for
from inarow.storage.config import Config
from inarow.storage.config_loading import ConfigLike, load_config, readings_of, split_override
from inarow.storage.run import Run, find_runs, is_run

MAX_TRIALS = 1000

_VALUE_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|.""", re.DOTALL)


@dataclass(frozen=True)
class Trial:
    """One run of a sweep."""

    path: Path  #: its folder
    config: dict[str, Any]  #: resolved, as plain data
    error: str | None = None  #: why it failed, if it did

    @property
    def finished(self) -> bool:
        """Whether its folder holds the whole run, last evaluation included."""
        run = Run(self.path)
        try:
            last, metrics = Checkpoint.read(run.last), run.metrics()
        except (InputError, OSError):  # not begun, or damaged, which training will explain
            return False
        ended = last.step >= self.config["steps"] or last.stopped_by_solver
        return ended and bool(metrics) and metrics[-1]["step"] == last.step


def plan(
    configs: Sequence[ConfigLike], grid: Iterable[str], seeds: int, out: str | Path | None
) -> tuple[Path, list[Trial]]:
    """The sweep's folder and its trials. Every config is checked, and nothing is written."""
    axes = [_choices(setting) for setting in grid]
    if not 1 <= (count := len(configs) * math.prod(map(len, axes)) * seeds) <= MAX_TRIALS:
        raise InputError(f"A sweep has from 1 to {MAX_TRIALS:,} trials, not {count:,}.")
    loaded: list[tuple[list[str], Config]] = []  # each with what tells it from the others
    for config, point in itertools.product(configs, itertools.product(*axes)):
        one = load_config(config, point)
        varied = [choice for choice, axis in zip(point, axes, strict=True) if len(axis) > 1]
        origin = Path(config).stem if isinstance(config, str | Path) else one.learner.name
        loaded.append(([origin, *varied] if len(configs) > 1 else varied, one))
    points = [(varied, one.plain()) for varied, one in loaded]
    folder = Path(out) if out is not None else _default_folder([one for _, one in loaded])
    existing = _runs_by_identity(folder, {permission_for(plain["learner"]) for _, plain in points})
    names: dict[str, str] = {}
    trials: dict[str, Trial] = {}
    for varied, plain in points:
        name = names.setdefault(_identity(plain | {"seed": 0}), _name(varied, names.values()))
        for seed in range(plain["seed"], plain["seed"] + seeds):
            identity = _identity(seeded := plain | {"seed": seed})
            path = existing.get(identity, folder / name / f"seed{seed}")
            if identity not in existing and is_run(path):
                raise InputError(f"{path} holds a run with other settings. Choose another --out.")
            trials[identity] = Trial(path, seeded)
    return folder, list(trials.values())


def attempt(trial: Trial, progress: Callable[..., None] | None = None) -> str | None:
    """Start or resume `trial` in this process, and return why it failed, if it did."""
    from inarow.training import loop  # torch is slow to import, and only workers need it

    try:
        if is_run(trial.path):
            loop.resume(trial.path, progress=progress)
        else:
            loop.train(trial.config, out=trial.path, progress=progress)
    except (InputError, OSError) as error:
        return str(error)
    except Exception:  # a fault in a learner's code, which its author will want to trace
        return traceback.format_exc().rstrip()
    return None


def gpus_hidden(trials: list[Trial]) -> dict[str, str]:
    """The environment in which `device: auto` picks the CPU, unless a trial asks for `cuda`."""
    asked = any(trial.config["learner"].get("device") == "cuda" for trial in trials)
    return {} if asked else {"CUDA_VISIBLE_DEVICES": "-1"}  # on Windows, "" would unset it


def _choices(setting: str) -> list[str]:
    """An override for each value. Commas inside brackets or quotes belong to a value.

    >>> _choices("learner.hidden=[64,64],[256]")
    ['learner.hidden=[64,64]', 'learner.hidden=[256]']
    >>> _choices("opponents.minimax:depth=2=0,1")
    ['opponents.minimax:depth=2=0', 'opponents.minimax:depth=2=1']
    """
    key, text = split_override(setting)
    values, depth = [""], 0
    for token in _VALUE_TOKEN.findall(text):
        depth += (token in "[{") - (token in "]}")
        if token == "," and depth == 0:
            values.append("")
        else:
            values[-1] += token
    if not all(map(str.strip, values)):
        raise InputError(f"{setting!r} has an empty value. Write key=a,b,c with no spaces.")
    return [f"{key}={value.strip()}" for value in values]


def _runs_by_identity(folder: Path, own_code: set[str | None]) -> dict[str, Path]:
    """Runs of earlier releases are found too. Only the sweep's `own_code` is imported for that."""
    found: dict[str, Path] = {}
    for run in find_runs(folder):
        with suppress(InputError):  # it has other settings than any valid config
            if permission_for(run.config.get("learner", {})) in own_code:
                found |= {_identity(config): run.path for config in readings_of(run.config)}
    return found


def _identity(config: dict[str, Any]) -> str:
    return json.dumps(config, sort_keys=True)


def _name(varied: list[str], taken: Iterable[str]) -> str:
    """A folder name for these settings, distinct even where names ignore case."""
    told = ",".join(choice for choice in varied if not choice.startswith("seed="))
    name = re.sub(r"[^\w.,=+-]+", "_", told, flags=re.ASCII)[:120]
    lowered = {other.lower() for other in [*taken, "report"]}
    numbered = (f"{name}-{number}" for number in itertools.count(2))
    return next(free for free in itertools.chain([name], numbered) if free.lower() not in lowered)


def _default_folder(configs: list[Config]) -> Path:
    """Named after the settings, so that the same command finds the same folder.

    Defaults are left out, so that a release which adds a key keeps the name.
    """
    chosen = (one.model_dump(mode="json", exclude_defaults=True) for one in configs)
    digest = hashlib.sha256("".join(map(_identity, chosen)).encode()).hexdigest()
    return Path("runs", f"sweep-{digest[:8]}")
