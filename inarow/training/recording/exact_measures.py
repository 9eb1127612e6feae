"""A run's audit and accuracy, each taken as soon and as often as its training pays for.

Costs are counted in positions and nodes, so that what is measured does not depend on the machine.
"""

from typing import Any

from inarow.agents.learners.base import GreedyPlayer, Learner
from inarow.agents.players.sampling import SamplingPlayer
from inarow.errors import notify
from inarow.evaluation.audit.accuracy import AccuracyReport
from inarow.evaluation.audit.odds import policy_tree
from inarow.evaluation.audit.result import odds_metrics, verdict_metrics
from inarow.evaluation.audit.samplers import exploitability
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.judges.judge import Judge
from inarow.evaluation.metrics import Row
from inarow.game.arrays import LOSS, Masks, Observations, Scores
from inarow.solver.solver import Solver
from inarow.storage.config import Config

# The solver's budget starts at about a second's work. It grows fourfold, so that all the tries
# that fell short cost less than the latest.
_FIRST_NODES, _GROWTH, _NODES_PER_STEP = 1_250_000, 4, 2
# A run of this many steps ends with the solver's whole budget, if its game's value is known.
_LONG_RUN = 100_000
# What an audit may score at no charge covers 3x3. Each position beyond it delays the next audit.
_FREE_POSITIONS, _STEPS_PER_POSITION = 10_000, 8


class ExactMeasures:
    def __init__(self, config: Config) -> None:
        self._game, self._settings = config.game, config.eval
        self._judges: dict[int, Judge] = {}  # by their solver's budget
        self._knows_value: Judge | None = None
        self._solved_sample: Judge | None = None
        self._told: set[str] = set()
        self._too_large = False  # for `_sampled`

    @property
    def knows_value(self) -> bool:
        return self._knows_value is not None

    @property
    def solver(self) -> Solver:
        """One that answers quickly: for a game that is not solved, mostly with UNKNOWN."""
        return self._knows_value.solver if self._knows_value else Solver(self._game, max_nodes=1000)

    def audit(
        self, learner: Learner[Any], step: int, history: list[Row], *, last: bool, unbeaten: bool
    ) -> Row:
        """The verdicts and the odds against random, if they are due."""
        settings, player = self._settings, _CountingPlayer(learner)
        nodes = settings.solver_nodes if unbeaten else self._nodes_at(step)
        judge = self._knows_value or self._judge(nodes)
        if judge.values["x"] is None:
            self.leave_out("the audit", f"until the solver has found the value of {self._game}")
            return dict.fromkeys(["audit/proven", "audit/x/proven", "audit/o/proven"], 0)
        self._knows_value, budget = judge, settings.audit_positions
        if not (last or unbeaten or self._spares_nothing(step)):
            if settings.audit_when == "unbeaten" or not self._audit_is_paid_for(step, history):
                return {}
            budget = min(budget, max(step, _FREE_POSITIONS))
        count = settings.count_failures
        seats = judge.verdicts(player, budget=budget, count=count, mistakes=False)
        refuted = any(seat.verdict == "refuted" for seat in seats.values())
        row = verdict_metrics(seats) | odds_metrics(judge.odds(player, budget))
        row |= {"audit/refuted": int(refuted), "audit/positions": player.scored}
        return row | self._sampled(learner, judge)

    def _sampled(self, learner: Learner[Any], judge: Judge) -> Row:
        """The exploitability of a policy as it samples, where its whole tree is at no charge."""
        row: Row = {}
        player = SamplingPlayer(GreedyPlayer(learner), temperature=1)
        for seat, value in judge.values.items():
            if value is None or value == LOSS or learner.score_kind != "logit" or self._too_large:
                continue
            if tree := policy_tree(judge.start, player, seat, _FREE_POSITIONS):
                odds = tree.against_best_response(value)
                row[f"audit/{seat}/sampled_exploitability"] = exploitability(value, odds)
            self._too_large = not row
        return row

    def accuracy(
        self, learner: Learner[Any], step: int, history: list[Row], *, last: bool
    ) -> AccuracyReport | None:
        """What `inarow audit` would report, or None while a smaller budget leaves less solved."""
        whole = self._settings.solver_nodes
        paid = (last and step >= _LONG_RUN and self.knows_value) or any(
            "accuracy/overall" in row for row in history[-1:]
        )
        nodes = whole if paid else self._nodes_at(step)
        if self.knows_value or nodes == whole:
            judge = self._solved_sample or self._judge(nodes)
            report = judge.accuracy(GreedyPlayer(learner))
            if not report.unsolved:
                self._solved_sample = judge
            if not report.unsolved or nodes == whole:
                return report
        self.leave_out("accuracy", "until the run is long enough to pay for solving its positions")
        return None

    def leave_out(self, what: str, why: str) -> None:
        """Tell the user, once."""
        if what not in self._told and self._settings.audit_when != "always":
            self._told.add(what)
            notify(f"Evaluation leaves out {what} {why}.")

    def _spares_nothing(self, step: int) -> bool:
        return self._settings.audit_when == "always" and step > 0

    def _nodes_at(self, step: int) -> int:
        nodes, whole = _FIRST_NODES, self._settings.solver_nodes
        while nodes * _GROWTH <= step * _NODES_PER_STEP:
            nodes *= _GROWTH
        return whole if self._spares_nothing(step) else min(nodes, whole)

    def _audit_is_paid_for(self, step: int, history: list[Row]) -> bool:
        latest = next((row for row in reversed(history) if "audit/positions" in row), None)
        if not latest:
            return True
        owed = (latest["audit/positions"] - _FREE_POSITIONS) * _STEPS_PER_POSITION
        if step < latest["step"] + owed:
            self.leave_out("some audits", "to save time; eval.audit_when=always keeps them all")
            return False
        return True

    def _judge(self, nodes: int) -> Judge:
        # The sample's seed is fixed, so that runs with other seeds are measured alike.
        if nodes not in self._judges:
            sample = self._settings.accuracy_positions
            self._judges[nodes] = judge_of(self._game, sample=sample, max_nodes=nodes)
        return self._judges[nodes]


class _CountingPlayer(GreedyPlayer):
    scored = 0

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        self.scored += len(masks)
        return super().scores(observations, masks)
