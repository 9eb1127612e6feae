"""The win, tie and loss rates that runs logged against each opponent, beside the opponent's own."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from inarow.errors import InputError
from inarow.evaluation.gauntlet import evaluate
from inarow.evaluation.ratings.curves import Curve, History, RunsByConfig, curve_over_seeds
from inarow.evaluation.wording import Status
from inarow.game.arrays import RESULT_NAMES, SEATS, ResultName, Seat
from inarow.game.definition import Game

_LOGGED = re.compile(r"eval/(.+)/x/win_rate")
# A name from a run's files must load no code and no other file, and must not play by the clock.
_BUILT_IN = re.compile(r"random|perfect|mcts:\d+|minimax:(easy|medium|hard|depth=\d+)", re.I)


@dataclass(frozen=True)
class MatchCurves:
    """One rate in one seat against one opponent, over the steps of each config."""

    opponent: str
    opening_moves: int
    seat: Seat
    result: ResultName
    level: float | None  #: the rate of a built-in opponent against itself
    curves: list[Curve]


def match_curves(game: Game, configs: RunsByConfig, seed: int, status: Status) -> list[MatchCurves]:
    """For each opponent, both seats' three rates."""
    logs: dict[tuple[str, int], dict[str, list[History]]] = {}
    for config, runs in configs.items():
        for run, history in runs.items():
            usual = run.config.get("eval", {}).get("opening_moves", 0)
            for opponent in _opponents_in(history):
                opening_moves = history[-1].get(f"eval/{opponent}/opening_moves", usual)
                by_config = logs.setdefault((opponent, opening_moves), {})
                by_config.setdefault(config, []).append(history)
    found: list[MatchCurves] = []
    for (opponent, opening_moves), by_config in logs.items():
        status(f"playing {opponent} against itself")
        found += _against(game, opponent, opening_moves, by_config, seed)
    return found


def _against(
    game: Game,
    opponent: str,
    opening_moves: int,
    histories: Mapping[str, list[History]],
    seed: int,
) -> Iterator[MatchCurves]:
    levels = {}
    if _BUILT_IN.fullmatch(opponent):
        with suppress(InputError):  # `perfect` may meet a position that is past its budget
            itself = evaluate(
                opponent, game, against=opponent, opening_moves=opening_moves, seed=seed
            )
            levels = {match.seat: vars(match) for match in itself}
    for seat in SEATS:
        for result in RESULT_NAMES.values():
            metric = f"eval/{opponent}/{seat}/{result}_rate"
            curves = (curve_over_seeds(*config, metric, "step") for config in histories.items())
            if drawn := list(filter(None, curves)):
                level = levels.get(seat, {}).get(result)
                yield MatchCurves(opponent, opening_moves, seat, result, level, drawn)


def _opponents_in(history: History) -> list[str]:
    keys = dict.fromkeys(key for row in history for key in row)
    return [logged[1] for key in keys if (logged := _LOGGED.fullmatch(key))]
