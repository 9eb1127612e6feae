"""Measures the learner during a run, and judges which of its checkpoints is the best."""

import math
from typing import Any, TypeAlias

from inarow.agents.players.protocol import Player
from inarow.evaluation.audit.auditor import Auditor
from inarow.evaluation.matches import play_match
from inarow.evaluation.ratings.curves import proof_rows
from inarow.game.arrays import RESULT_NAMES, SEATS
from inarow.storage.config import Config
from inarow.training.opponents.mix import load_opponent
from inarow.training.streams import Stream, generator

#: One line of `metrics.jsonl`.
Row: TypeAlias = dict[str, Any]


class Monitor:
    def __init__(self, config: Config) -> None:
        self._config = config
        settings = config.eval
        self._opponents = {
            name: load_opponent(name, config, "eval.against") for name in settings.against
        }
        # The sample's seed is fixed, so that runs with other seeds are measured alike.
        self.auditor = (
            Auditor(
                config.game, sample=settings.accuracy_positions, max_nodes=settings.solver_nodes
            )
            if settings.audit_positions
            else None
        )

    def measure(self, player: Player, step: int) -> Row:
        config, row = self._config, {}
        rng = generator(config.seed, Stream.EVALUATION, step)
        for name, opponent in self._opponents.items():
            for match in play_match(
                config.game, player, opponent, name=name, games=config.eval.games, rng=rng
            ):
                for result in RESULT_NAMES.values():
                    row[f"eval/{name}/{match.seat}/{result}_rate"] = getattr(match, result)
        if self.auditor:
            budget, count = config.eval.audit_positions, config.eval.count_failures
            row |= self.auditor.audit(player, budget=budget, count=count).metrics()
        return row


def proof_times(history: list[Row]) -> Row:
    """When the run was first proven, and from when it has stayed so."""
    return {
        f"proof/{moment}/{clock}": row[clock]
        for moment, row in zip(("first", "since"), proof_rows(history), strict=True)
        for clock in ("step", "games", "seconds")
        if row
    }


def best_row(history: list[Row]) -> Row:
    """Most seats proven, then fewest ways to fail, accuracy, match results, and the latest."""
    return max(history, key=_merit)


def _merit(row: Row) -> tuple[float, ...]:
    audited = [seat for seat in SEATS if f"audit/{seat}/proven" in row]
    rates = {key: rate for key, rate in row.items() if key.startswith("eval/")}
    return (
        sum(row[f"audit/{seat}/proven"] for seat in audited),
        -sum(row.get(f"audit/{seat}/failures", math.inf) for seat in audited),
        row.get("accuracy/overall", 0),
        sum(rate for key, rate in rates.items() if key.endswith("/win_rate"))
        - sum(rate for key, rate in rates.items() if key.endswith("/loss_rate")),
        row["step"],
    )
