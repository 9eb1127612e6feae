"""Measures the learner during a run."""

from typing import Any

from inarow.agents.learners.base import GreedyPlayer, Learner
from inarow.agents.players.protocol import as_player
from inarow.errors import notify
from inarow.evaluation.audit.accuracy import AccuracyReport
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.matches import play_match
from inarow.evaluation.metrics import ELO, Row
from inarow.evaluation.openings import default_opening_moves, random_openings
from inarow.game.arrays import RESULT_NAMES
from inarow.storage.config import Config
from inarow.storage.run import Run
from inarow.training.opponents.mix import load_opponent
from inarow.training.opponents.snapshots import frozen_copy
from inarow.training.recording.exact_measures import ExactMeasures
from inarow.training.recording.rating import rating
from inarow.training.streams import Stream, generator
from inarow.training.trainer import Trainer

# With more of accuracy's positions unsolved, a match would take `perfect` minutes, or fail.
_MOST_UNSOLVED_FOR_PERFECT = 0.05


class Monitor:
    def __init__(self, config: Config) -> None:
        self._config = config
        settings = config.eval
        self.judge = judge_of(
            config.game, sample=settings.accuracy_positions, max_nodes=settings.solver_nodes
        )
        audits = self.judge.is_exact and settings.audit_positions
        self.exact = ExactMeasures(config) if audits else None
        self._opponents = {
            name: load_opponent(name, config, "eval.against")[0] for name in settings.against
        }
        if not self.judge.is_exact and "perfect" in self._opponents:
            del self._opponents["perfect"]
            notify(f"Evaluation leaves out matches against perfect, as {config.game} is too large.")

    def measure(self, trainer: Trainer, run: Run, history: list[Row]) -> Row:
        learner, step, exact = self._as_its_checkpoint(trainer.learner), trainer.step, self.exact
        row, opponents = self._found_rules(learner), list(self._opponents)
        if exact:
            last = trainer.finished
            flawless = trainer.review is not None and trainer.review.flawless
            unbeaten = flawless and self._config.eval.audit_when == "unbeaten"
            row |= exact.audit(learner, step, history, last=last, unbeaten=unbeaten)
            last |= self._config.eval.stop_when_proven and bool(row.get("audit/proven"))
            accuracy = exact.accuracy(learner, step, history, last=last)
            row |= accuracy.metrics() if accuracy else {}
            if "perfect" in opponents and not (exact.knows_value and _mostly_solved(accuracy)):
                exact.leave_out("matches against perfect", "while they would take it too long")
                opponents.remove("perfect")
        elif self._config.eval.audit_positions:  # threats settle their positions at little cost
            row |= self.judge.accuracy(GreedyPlayer(learner)).metrics()
        if not self.judge.is_exact:
            row[ELO] = rating(GreedyPlayer(learner), self._config, run, step, history)
        return self._matches(learner, opponents, step) | row

    def _as_its_checkpoint(self, learner: Learner[Any]) -> Learner[Any]:
        """A GPU rounds differently, by more than the audit's tolerance. Checkpoints use the CPU."""
        if not hasattr(learner.settings, "device"):
            return learner
        return frozen_copy(self._config, learner.weights(), device="cpu")

    def _matches(self, learner: Learner[Any], opponents: list[str], step: int) -> Row:
        config, row = self._config, Row()
        rng = generator(config.seed, Stream.EVALUATION, step)
        for name in opponents:
            players = GreedyPlayer(learner), as_player(self._opponents[name])
            plies = config.eval.opening_moves or default_opening_moves(config.game, *players)
            if plies != config.eval.opening_moves:
                row[f"eval/{name}/opening_moves"] = plies
            openings = random_openings(config.game, config.eval.games, plies, rng)
            for match in play_match(config.game, *players, name, openings, rng):
                for result in RESULT_NAMES.values():
                    row[f"eval/{name}/{match.seat}/{result}_rate"] = getattr(match, result)
                row[f"eval/{name}/{match.seat}/distinct_games"] = match.distinct_games
        return row

    def _found_rules(self, learner: Learner[Any]) -> Row:
        if not (rules := learner.found_rules):
            return {}
        found, true = set(rules.patterns), set(self._config.game.patterns)
        counts = {"found": found, "missing": true - found, "wrong": found - true}
        return {f"patterns/{name}": len(patterns) for name, patterns in counts.items()}


def _mostly_solved(accuracy: AccuracyReport | None) -> bool:
    return accuracy is not None and (
        accuracy.unsolved <= _MOST_UNSOLVED_FOR_PERFECT * (accuracy.solved + accuracy.unsolved)
    )
