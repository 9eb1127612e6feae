"""Who takes part in a comparison: players, runs and folders of runs, each with a name."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from inarow.agents.catalog import LEARNERS
from inarow.errors import InputError, notify
from inarow.evaluation.ratings.names import config_names, numbered, run_name
from inarow.inputs.settings import flattened
from inarow.loading.source import BEST, Pick, PlayerLike, Source, may_be_trained, name_of, resolve
from inarow.storage.config_loading import load_config
from inarow.storage.run import Run, find_runs, is_run

MAX_ENTRANTS = 200


@dataclass(frozen=True)
class Entrant:
    name: str
    source: Source
    run: Run | None = None
    config: str | None = None  #: shared by the runs that differ only in their seed


def gather(players: Iterable[PlayerLike] | Mapping[str, PlayerLike], pick: Pick) -> list[Entrant]:
    """An entrant for each player, and for each run in a folder. A mapping gives their names.

    A run enters with the checkpoint that `pick` gives, also under `search:N:` and its like.
    """
    if isinstance(players, Mapping):
        return [one for name, player in players.items() for one in _named(name, player, pick)]
    runs: dict[Path, Run] = {}
    others: list[PlayerLike] = []
    for player in players:
        if found := _runs_in(player, pick):
            runs |= {run.path.resolve(): run for run in found}
        elif player not in others:
            others.append(player)
    entrants = [
        *_run_entrants(list(runs.values()), pick),
        *(Entrant(name_of(p), resolve(p, pick)) for p in others),
    ]
    names = numbered([entrant.name for entrant in entrants])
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
    (config,) = config_names([(_settings(run), [run])])
    saved = [(source.checkpoint, source) for source in map(resolve, paths)]
    return [Entrant(f"step {at.step:,}", source, run, config) for at, source in saved if at]


def _named(name: str, player: PlayerLike, pick: Pick) -> list[Entrant]:
    if not (runs := _runs_in(player, pick)):
        return [Entrant(name, resolve(player, pick))]
    if len(runs) == 1:
        return [Entrant(name, _source(runs[0], pick), runs[0], name)]
    entrants = _run_entrants(runs, pick)
    if len({entrant.config for entrant in entrants}) > 1:
        return [
            replace(one, name=f"{name}: {one.name}", config=f"{name}: {one.config}")
            for one in entrants
        ]
    names = numbered([f"{name}, seed {run.config.get('seed', 0)}" for run in runs])
    pairs = zip(names, runs, strict=True)
    return [Entrant(seeded, _source(run, pick), run, name) for seeded, run in pairs]


def _source(run: Run, pick: Pick) -> Source:
    return resolve(run.path if pick is BEST else pick(run))


def _folder_of(player: PlayerLike) -> Path:
    """A training result is a path to its best checkpoint, but here it stands for its run."""
    path = Path(name_of(player)).expanduser()
    is_result = not isinstance(player, str | Path) and path == Run(path.parent.parent).best
    return path.parent.parent if is_result else path


def _runs_in(player: PlayerLike, pick: Pick) -> list[Run]:
    """The runs with a checkpoint in the folder that `player` names, if it names one."""
    if not (name_of(player) and may_be_trained(player)):
        return []
    runs = find_runs(_folder_of(player))
    ready = [run for run in runs if (run.best if pick is BEST else run.last).exists()]
    if ready and (waiting := [str(run.path) for run in runs if run not in ready]):
        notify(f"Left out, with no checkpoint: {', '.join(waiting)}")
    return ready


def _run_entrants(runs: list[Run], pick: Pick) -> list[Entrant]:
    settings = {run: _settings(run) for run in runs}
    groups: list[tuple[dict[str, Any], list[Run]]] = []
    for config in settings.values():
        if config not in (earlier for earlier, _ in groups):
            groups.append((config, [run for run in runs if settings[run] == config]))
    return [
        Entrant(run_name(run, config), _source(run, pick), run, config)
        for config, (_, seeds) in zip(config_names(groups), groups, strict=True)
        for run in sorted(seeds, key=lambda run: run.config.get("seed", 0))
    ]


def _settings(run: Run) -> dict[str, Any]:
    """A run's config under dotted keys, without its seed. Keys newer than the run get defaults."""
    config = run.config
    if config.get("learner", {}).get("name") in LEARNERS:  # resolving another would import it
        with suppress(InputError):
            config = load_config(config).plain()
    config = config | {"threads": config.get("threads") or 1}  # all cores give the weights of one
    return {key: value for key, value in flattened(config) if key != "seed"}
