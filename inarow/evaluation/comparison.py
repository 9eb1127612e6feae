"""Many players measured in the same way: a round robin, audits and learning curves."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np

from inarow.agents.players.protocol import ActionKind, IllegalMoves
from inarow.errors import InputError, keeping
from inarow.evaluation.audit.result import Audit
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.judges.judge import check_limits
from inarow.evaluation.labels import had, labels_in, training_of
from inarow.evaluation.openings import distinct_openings, read_openings
from inarow.evaluation.players import ladder, listed, load, threads_for
from inarow.evaluation.ratings import curves
from inarow.evaluation.ratings.budget import Budget, budget_at
from inarow.evaluation.ratings.curves import History, RunsByConfig
from inarow.evaluation.ratings.elo import Floats, Ratings
from inarow.evaluation.ratings.entrants import MAX_ENTRANTS, Entrant, checkpoints_of, gather
from inarow.evaluation.ratings.lead import Contender, lead_among
from inarow.evaluation.ratings.match_curves import match_curves
from inarow.evaluation.ratings.seeds import interquartile_mean
from inarow.evaluation.ratings.standings import Comparison, Group, Moment, Pairing, Standing
from inarow.evaluation.ratings.tournament import points_of, round_robin
from inarow.evaluation.report.folder import make_way_for_report
from inarow.evaluation.wording import Status, silent
from inarow.game.arrays import NO_MOVE, RESULT_NAMES, Results
from inarow.game.definition import Game
from inarow.game.text.loading import GameLike
from inarow.inputs.defaults import BUDGET, OPENING_MOVES, OPENINGS, TOLERANCE
from inarow.loading.input_files import input_files
from inarow.loading.source import BEST, LAST, Pick, PlayerLike, game_for, permitted, resolve
from inarow.storage.labels import merged
from inarow.storage.run import Run

MAX_OPENINGS = 2000
_MISTAKES_KEPT = 24


def compare(
    players: PlayerLike | Iterable[PlayerLike] | Mapping[str, PlayerLike],
    game: GameLike | None = None,
    *,
    out: str | Path | None = None,
    force: bool = False,
    all_checkpoints: bool = False,
    last: bool = True,
    at: str | None = None,
    openings: int = OPENINGS,
    opening_moves: int = OPENING_MOVES,
    opening_file: str | Path | None = None,
    count: bool = False,
    budget: int = BUDGET,
    seed: int = 0,
    learner: str | None = None,
    actions: ActionKind | None = None,
    illegal_moves: IllegalMoves = "lose",
    threads: int | None = None,
    status: Status = silent,
) -> Comparison:
    """Rate and audit `players` together with `random`, the minimax levels and `perfect`.

    Args:
        players: Player text, checkpoints, runs, folders of runs, training results, players or
            plain functions. A mapping gives them names.
        game: By default that of the first checkpoint among the players, and otherwise 3x3.
        out: A folder for `report.html`, with its tables as CSV and its figures as SVG and PDF.
        force: Replace files of those names even if they are not an earlier report's.
        all_checkpoints: Enter every checkpoint of the first player, a run, instead of one.
        last: False enters each run's best checkpoint, which was picked by the reported measures.
        at: `steps=N` or `seconds=S`: each run enters with its last checkpoint within that much
            training, and its curves end there.
        openings: The most openings. Every pair plays each of them twice, changing seats.
        opening_moves: The number of random moves in an opening.
        opening_file: Take the openings from this file, in place of those two. See `read_games`.
        count: Count the end positions of all lines that refute a player.
        budget: The most positions that a player scores for one seat's verdict.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        actions: "columns" if players of your own answer by column and do not say so themselves.
        illegal_moves: "lose" makes one forfeit its game, and "raise" makes it an error.
        threads: For networks and searches of ours; by default all cores. It changes no result.
        status: Told what is being done, for a progress display.
    """
    check_limits(TOLERANCE, budget)
    if not (1 <= openings <= MAX_OPENINGS and opening_moves >= 0):
        raise InputError(f"Give from 1 to {MAX_OPENINGS:,} openings, of 0 or more moves.")
    players = players if isinstance(players, Mapping) else listed(players)
    learner = permitted(players.values() if isinstance(players, Mapping) else players, learner)
    if all_checkpoints and at is not None:
        raise InputError("`at` picks one checkpoint of a run, so it does not go with all of them.")
    training = budget_at(at, last)
    pick = training.checkpoint_of if training else LAST if last else BEST
    entrants = _entrants(players, all_checkpoints, pick)
    asked_for = {entrant.name for entrant in entrants}
    chosen = game_for([entrant.source for entrant in entrants], game)
    given = read_openings(chosen, opening_file) if opening_file else None
    if given is not None and len(given) > MAX_OPENINGS:
        raise InputError(f"{opening_file} has more than {MAX_OPENINGS:,} openings, the limit.")
    if folder := None if out is None else Path(out).expanduser():
        inputs = input_files([one.source for one in entrants], learner, game, opening_file)
        has_runs = any(entrant.run for entrant in entrants)
        make_way_for_report(folder, has_runs=has_runs, force=force, inputs=inputs)
    judge = judge_of(chosen, seed=seed)
    status(f"solving {chosen}")
    built_in = ladder(solved=judge.values["x"] is not None)
    if all_checkpoints and not judge.is_exact and "minimax:hard" not in asked_for:
        built_in.remove("minimax:hard")  # there, it would take most of the time
    entrants = _with_ladder(entrants, built_in)
    how = chosen, seed, learner, actions, illegal_moves
    loaded = [load(entrant.source, *how) for entrant in entrants]

    def about(name: str) -> Status:
        return lambda doing: status(f"auditing {name}: {doing}")

    rng = np.random.default_rng(seed)
    starts = distinct_openings(chosen, openings, opening_moves, rng) if given is None else given
    entered = (
        one for entrant, one in zip(entrants, loaded, strict=True) if entrant.name not in built_in
    )
    with threads_for(entered, threads):  # no other thread asks the built-in ones
        played = round_robin(
            chosen, loaded, starts, rng, lambda x: status(f"round robin: {entrants[x].name} as x")
        )
        audits = [
            judge.audit(
                player,
                budget=budget,
                count=count,
                most_mistakes=0 if entrant.name in built_in else _MISTAKES_KEPT,
                thorough=entrant.name not in built_in,
                status=about(entrant.name),
            )
            for entrant, player in zip(entrants, loaded, strict=True)
        ]
    points = points_of(played, starts)
    ratings = Ratings(points, anchor=len(entrants) - 1)
    standings = _standings(entrants, points, ratings, audits)
    configs = _runs_by_config(entrants, chosen, training)
    comparison = Comparison(
        game=chosen,
        seed=seed,
        openings=[line[line != NO_MOVE].tolist() for line in starts],
        players=standings,
        pairings=_pairings(entrants, played),
        groups=[_group(one, runs, entrants, standings, ratings) for one, runs in configs.items()],
        curves=[
            curve
            for config, runs in configs.items()
            for curve in curves.learning_curves(config, list(runs.values()))
        ],
        match_curves=match_curves(chosen, configs, seed, status),
        last=last,
        at=at and str(training),
        lead=lead_among(_contenders(standings, asked_for, all_checkpoints), points, ratings.elo),
    )
    if folder:
        from inarow.evaluation.report.page import write_report  # matplotlib is slow to import

        status("writing the report")
        with keeping(lambda: comparison):
            write_report(comparison, configs, folder)
    return comparison


def _entrants(
    players: Iterable[PlayerLike] | Mapping[str, PlayerLike], all_checkpoints: bool, pick: Pick
) -> list[Entrant]:
    if all_checkpoints:
        run, *others = players
        entrants = checkpoints_of(run) + gather(others, pick)
    else:
        entrants = gather(players, pick)
    if len(entrants) > MAX_ENTRANTS:
        raise InputError(f"At most {MAX_ENTRANTS} players can be compared, not {len(entrants)}.")
    return entrants


def _with_ladder(entrants: list[Entrant], built_in: list[str]) -> list[Entrant]:
    """The ladder comes last, strongest first, so the list ends with `random`."""
    for entrant in entrants:
        if entrant.name in built_in and entrant.source.given != entrant.name:
            raise InputError(f"The name {entrant.name!r} belongs to a built-in player.")
    others = [entrant for entrant in entrants if entrant.name not in built_in]
    return others + [Entrant(name, resolve(name)) for name in reversed(built_in)]


def _standings(
    entrants: list[Entrant], points: Floats, ratings: Ratings, audits: list[Audit]
) -> list[Standing]:
    taken, given = points.sum(axis=(1, 2)), points.sum(axis=(0, 2))
    scores = (taken / (taken + given)).tolist()
    trainings = [training_of(entrant.source) for entrant in entrants]
    return [
        Standing(
            name=entrant.name,
            source=entrant.source.name,
            config=entrant.config,
            elo=float(ratings.elo[index]),
            elo_interval=ratings.interval_of(index),
            score=scores[index],
            audit=replace(audits[index], **labels_in(trainings[index])),
            training=trainings[index],
        )
        for index, entrant in enumerate(entrants)
    ]


def _contenders(
    standings: list[Standing], asked_for: set[str], all_checkpoints: bool
) -> list[Contender]:
    """A config's seeds stand together. A lone player meets the strongest built-in one."""
    by_name: dict[tuple[str, bool], list[int]] = {}
    for place, player in enumerate(standings):
        config = None if all_checkpoints else player.config
        by_name.setdefault((config or player.name, bool(config)), []).append(place)
    contenders = []
    for (name, is_config), places in by_name.items():
        audits = [standings[place].audit for place in places if standings[place].training]
        knowledge = merged(*(audit.knowledge or () for audit in audits))
        labels = had(knowledge, merged(*(audit.help or () for audit in audits)))
        contenders.append(Contender(name, places, is_config, labels if audits else None))
    entered = [one for one in contenders if standings[one.places[0]].name in asked_for]
    built_in = [one for one in contenders if one not in entered]
    return entered + built_in[: max(0, 2 - len(entered))]


def _pairings(entrants: list[Entrant], played: Results) -> list[Pairing]:
    counts = np.stack([(played == result).sum(axis=2) for result in RESULT_NAMES], axis=2)
    return [
        Pairing(entrants[x].name, entrants[o].name, *counts[x, o].tolist())
        for x, o in permutations(range(len(entrants)), 2)
    ]


def _runs_by_config(entrants: list[Entrant], game: Game, budget: Budget | None) -> RunsByConfig:
    """What a run logged on another game is no result on this one, so its history is empty."""
    configs: RunsByConfig = {}
    for entrant in entrants:
        if entrant.run and entrant.config:
            history = entrant.run.metrics() if game_for([entrant.source]) == game else []
            history = [row for row in history if not budget or budget.covers(row)]
            configs.setdefault(entrant.config, {})[entrant.run] = history
    return configs


def _group(
    config: str,
    runs: dict[Run, History],
    entrants: list[Entrant],
    standings: list[Standing],
    ratings: Ratings,
) -> Group:
    places = [
        [place for place, one in enumerate(entrants) if (one.config, one.run) == (config, run)]
        for run in runs
    ]
    seeds = [[standings[place] for place in checkpoints] for checkpoints in places]
    latest = [checkpoints[-1] for checkpoints in seeds]
    accuracies = [max(player.audit.accuracy or 0 for player in seed) for seed in seeds]
    return Group(
        config,
        len(runs),
        sum(any(player.audit.proven for player in seed) for seed in seeds),
        None if latest[0].audit.accuracy is None else float(interquartile_mean(accuracies)),
        float(interquartile_mean([player.elo for player in latest])),
        ratings.interval_over_seeds([checkpoints[-1] for checkpoints in places]),
        [player.elo for player in latest],
        merged(*(player.audit.knowledge or () for player in latest)),
        merged(*(player.audit.help or () for player in latest)),
        *_proof_times(list(runs.values())),
    )


def _proof_times(histories: list[History]) -> list[Moment | None]:
    """Medians over all seeds, in which one that never got there counts as slowest."""
    moments: list[Moment | None] = []
    for rows in zip(*map(curves.proof_rows, histories), strict=True):
        clocks = [[row[clock] if row else np.inf for row in rows] for clock in curves.COUNTERS]
        step, games, seconds = np.median(clocks, axis=1).tolist()
        bound = any(row and curves.is_bound(h, row) for h, row in zip(histories, rows, strict=True))
        moments.append(Moment(step, games, seconds, bound) if np.isfinite(step) else None)
    return moments
