"""Who takes part in a comparison: players, runs and folders of runs, each with a name."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from inarow.agents.catalog import LEARNERS
from inarow.errors import InputError, notify
from inarow.inputs.settings import flattened
from inarow.loading.source import PlayerLike, Source, may_be_trained, name_of, resolve
from inarow.storage.config_loading import load_config
from inarow.storage.run import Run, find_runs, is_run

MAX_ENTRANTS = 200


@dataclass(frozen=True)
class Entrant:
    name: str
    source: Source
    run: Run | None = None
    config: str | None = None  #: shared by the runs that differ only in their seed


def gather(players: Iterable[PlayerLike] | Mapping[str, PlayerLike], last: bool) -> list[Entrant]:
    """An entrant for each player, and for each run in a folder. A mapping gives their names.

    A run enters with its best checkpoint, or with its `last`.
    """
    if isinstance(players, Mapping):
        return [_named(name, source, last) for name, source in players.items()]
    runs: dict[Path, Run] = {}
    others: list[PlayerLike] = []
    for player in players:
        if found := _runs_in(player, last):
            runs |= {run.path.resolve(): run for run in found}
        elif player not in others:
            others.append(player)
    entrants = [
        *_run_entrants(list(runs.values()), last),
        *(Entrant(name_of(p), resolve(p)) for p in others),
    ]
    names = _numbered([entrant.name for entrant in entrants])
    return [replace(entrant, name=name) for entrant, name in zip(entrants, names, strict=True)]


def checkpoints_of(player: PlayerLike) -> list[Entrant]:
    """An entrant for each checkpoint of one run; an even choice of them if there are too many."""
    folder = name_of(player)
    run = Run(_folder_of(player))
    paths = run.checkpoints() if is_run(run.path) else []
    if not paths:
        raise InputError(f"{folder} is not a run folder with checkpoints.")
    if len(paths) > (most := MAX_ENTRANTS // 2):
        notify(f"{folder} has {len(paths)} checkpoints; {most} evenly spaced ones are compared.")
        paths = [paths[index] for index in np.linspace(0, len(paths) - 1, most).round().astype(int)]
    (config,) = _config_names([_settings(run)])
    saved = [(source.checkpoint, source) for source in map(resolve, paths)]
    return [Entrant(f"step {at.step:,}", source, run, config) for at, source in saved if at]


def _named(name: str, player: PlayerLike, last: bool) -> Entrant:
    runs = _runs_in(player, last)
    return Entrant(name, _source(runs[0], last) if len(runs) == 1 else resolve(player))


def _source(run: Run, last: bool) -> Source:
    return resolve(run.last if last else run.path)


def _folder_of(player: PlayerLike) -> Path:
    """A training result is a path to its best checkpoint, but here it stands for its run."""
    path = Path(name_of(player)).expanduser()
    is_result = not isinstance(player, str | Path) and path == Run(path.parent.parent).best
    return path.parent.parent if is_result else path


def _runs_in(player: PlayerLike, last: bool) -> list[Run]:
    """The runs with a checkpoint in the folder that `player` names, if it names one."""
    if not (name_of(player) and may_be_trained(player)):
        return []
    runs = find_runs(_folder_of(player))
    ready = [run for run in runs if (run.last if last else run.best).exists()]
    if ready and (waiting := [str(run.path) for run in runs if run not in ready]):
        notify(f"Left out, with no checkpoint: {', '.join(waiting)}")
    return ready


def _run_entrants(runs: list[Run], last: bool) -> list[Entrant]:
    settings = [_settings(run) for run in runs]
    configs = [one for index, one in enumerate(settings) if one not in settings[:index]]
    names = _config_names(configs)
    seeded = sorted(
        (configs.index(one), run.config.get("seed", 0), index)
        for index, (run, one) in enumerate(zip(runs, settings, strict=True))
    )
    return [
        Entrant(
            f"{names[config]}, seed {seed}", _source(runs[index], last), runs[index], names[config]
        )
        for config, seed, index in seeded
    ]


def _settings(run: Run) -> dict[str, Any]:
    """A run's config under dotted keys, without its seed. Keys newer than the run get defaults."""
    config = run.config
    if config.get("learner", {}).get("name") in LEARNERS:  # resolving another would import it
        with suppress(InputError):
            config = load_config(config).plain()
    return {key: value for key, value in flattened(config) if key != "seed"}


def _config_names(configs: list[dict[str, Any]]) -> list[str]:
    """The learner's name, with the settings that tell its configs apart if those are few."""
    names = []
    for config in configs:
        learner = config.get("learner.name", "run")
        rivals = [other for other in configs if other.get("learner.name", "run") == learner]
        keys = dict.fromkeys(key for rival in rivals for key in rival)
        varied = [key for key in keys if any(r.get(key) != config.get(key) for r in rivals)]
        told = [f"{key.removeprefix('learner.')}={config[key]}" for key in varied if key in config]
        names.append(" ".join([learner, *told]) if len(varied) <= 4 else learner)
    return _numbered(names)


def _numbered(names: list[str]) -> list[str]:
    """`names`, with a number added to each that occurs more than once."""
    totals, seen = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} #{seen[name]}" if totals[name] > 1 else name)
    return numbered
