"""Trains a grid of settings times seeds, and compares the runs."""

import json
import math
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set, ValuesView
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from inarow.errors import InputError, require_extra
from inarow.evaluation.comparison import compare
from inarow.evaluation.ratings.budget import budget_at
from inarow.evaluation.ratings.entrants import MAX_ENTRANTS
from inarow.evaluation.ratings.standings import Comparison
from inarow.evaluation.report.folder import make_way_for_report
from inarow.evaluation.wording import Status, silent
from inarow.game.definition import Game
from inarow.game.text.loading import dump_game, load_game
from inarow.inputs.settings import as_data
from inarow.interrupts import Interrupts
from inarow.storage.checkpoint import permission_for
from inarow.storage.config_loading import ConfigLike
from inarow.sweeps.local import run_locally
from inarow.sweeps.plan import Trial, plan

#: Called as each trial ends, with the trial, how many have ended, and how many there are.
TrialEnded: TypeAlias = Callable[[Trial, int, int], None]


@dataclass(frozen=True)
class SweepResult:
    """A sweep in which every trial has finished or failed."""

    path: Path  #: its folder
    trials: list[Trial]  #: in the order of the grid
    reports: dict[Path, Comparison]  #: by the folder of each `report.html`; one for each game

    @property
    def failed(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.error]


def sweep(
    config: ConfigLike | list[ConfigLike] = "3x3",
    grid: Iterable[str] | Mapping[str, Any] = (),
    *,
    seeds: int = 1,
    out: str | Path | None = None,
    workers: int | None = None,
    address: str | None = None,
    cpus: float | None = None,
    gpus: float = 0,
    report: bool = True,
    last: bool = True,
    at: str | None = None,
    force: bool = False,
    progress: TrialEnded | None = None,
    status: Status = silent,
) -> SweepResult:
    """Train every combination of settings with every seed, or what an earlier call left undone.

    A trial that fails leaves the others running, and has its `error` set in the result. Local
    workers are spawned, so a script must call this under `if __name__ == "__main__":`.

    Args:
        config: A preset's name, a YAML file, or a mapping of the same keys. Or a list of those,
            to each of which the grid applies.
        grid: Text such as `learner.learning_rate=1e-3,3e-3`; a single value applies to all.
            Or a mapping from each key to the list of its values.
        seeds: How many, counted from the config's own.
        out: The sweep's folder. By default, one under `runs/` that is named after the settings.
        workers: The most trials at once. By default, as many as the cores or the cluster can take.
        address: Of a Ray cluster, as `HOST:PORT` or `auto`. Without one, trials run here.
        cpus: What a trial reserves on the cluster. By default one, or its `threads`.
        gpus: Likewise; a fraction lets trials share one.
        report: End by comparing the finished runs.
        last: False compares their best checkpoints, which were picked by the reported measures.
        at: `steps=N` or `seconds=S` compares their last checkpoints within that much training.
        force: Let the report replace files that are not an earlier report's.
        progress: Called as each trial ends, with it, how many have ended, and how many there are.
        status: Told what is being done, for a progress display.
    """
    _check_resources(workers, address, cpus, gpus)
    configs = [*config] if isinstance(config, list | tuple) else [config]
    folder, planned = plan(configs, _as_text(grid), seeds, out)
    if budget := budget_at(at, last):
        for trial in planned:
            budget.check_kept(trial.config)
    if report and max(map(len, _by_game(planned).values())) > MAX_ENTRANTS:
        raise InputError(f"A report takes at most {MAX_ENTRANTS} runs. Add --no-report.")
    for place in _report_folders(folder, _by_game(planned)) if report else ():
        make_way_for_report(place, has_runs=True, force=force)
    folder.mkdir(parents=True, exist_ok=True)
    trials = {trial.path: trial for trial in planned}
    if missing := [trial for trial in planned if not trial.finished]:
        status(f"training {len(missing)} of {len(planned)} trials in {folder}")
        if address is None:
            running = run_locally(missing, workers)
        else:
            from inarow.sweeps.cluster import run_on_ray

            running = run_on_ray(missing, address, cpus, gpus, workers)
        with Interrupts().listening(), closing(running):
            for ended, trial in enumerate(running, start=len(planned) - len(missing) + 1):
                trials[trial.path] = trial
                if progress:
                    progress(trial, ended, len(planned))
    options = {"last": last, "at": at, "force": force, "status": status}
    reports = _write_reports(folder, list(trials.values()), **options) if report else {}
    return SweepResult(folder, list(trials.values()), reports)


def _as_text(grid: Iterable[str] | Mapping[str, Any]) -> Iterable[str]:
    """The grid as the command line has it.

    >>> _as_text({"learner.hidden": [[8, 8], [16]], "game": "4x4"})
    ['learner.hidden=[8, 8],[16]', 'game=4x4']
    """
    if not isinstance(grid, Mapping):
        return [grid] if isinstance(grid, str) else grid
    settings = []
    for key, given in grid.items():
        values = as_data([*given] if isinstance(given, Iterator | Set | ValuesView) else given)
        texts = map(_value_as_text, values if isinstance(values, list) else [values])
        settings.append(f"{key}={','.join(texts)}")
    return settings


def _value_as_text(value: Any) -> str:
    if isinstance(value, os.PathLike):
        return json.dumps(os.fspath(value), ensure_ascii=False)
    value = dump_game(value) if isinstance(value, Game) else value
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _check_resources(
    workers: int | None, address: str | None, cpus: float | None, gpus: float
) -> None:
    if workers is not None and workers < 1:
        raise InputError(f"--workers must be 1 or more, not {workers}.")
    if address is None and (cpus is not None or gpus):
        raise InputError("--cpus and --gpus apply to a Ray cluster, so they need --address.")
    for flag, need in ("--cpus", cpus or 0), ("--gpus", gpus):
        if not (need == 0 or 0.001 <= need < 1 or (1 <= need < math.inf and need % 1 == 0)):
            raise InputError(f"{flag} must be a whole number or a fraction of one, not {need}.")
    if address is not None:
        require_extra("ray", "ray")


def _write_reports(folder: Path, trials: list[Trial], **options: Any) -> dict[Path, Comparison]:
    reports, groups = {}, _by_game(trials)
    for out, (game, group) in zip(_report_folders(folder, groups), groups.items(), strict=True):
        own_code = filter(None, (permission_for(trial.config["learner"]) for trial in group))
        learner = ",".join(dict.fromkeys(own_code)) or None
        if runs := [trial.path for trial in group if not trial.error]:
            reports[out] = compare(runs, game, out=out, learner=learner, **options)
    return reports


def _report_folders(folder: Path, games: Collection[Game]) -> list[Path]:
    if len(games) == 1:
        return [folder / "report"]
    names = (f"report-{number}-{game!s:.60}" for number, game in enumerate(games, start=1))
    return [folder / re.sub(r"[^\w+]+", "-", name) for name in names]


def _by_game(trials: list[Trial]) -> dict[Game, list[Trial]]:
    by_game: dict[Game, list[Trial]] = {}
    for trial in trials:
        by_game.setdefault(load_game(trial.config["game"]), []).append(trial)
    return by_game
