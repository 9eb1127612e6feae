"""DAgger (Ross and others, 2011) over a whole tree, with exact search as the expert.

A pass visits every position that the network meets against any reply, and a lesson then trains on
what it found. They alternate until a pass finds no mistake. The quickest wins are taught, as they
leave a small tree. Games are played at random, and serve only to find the rules.
"""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from inarow.agents.episodes import Episodes
from inarow.agents.learners.neural.learner import NeuralLearner, Values
from inarow.agents.learners.neural.settings import NeuralSettings
from inarow.agents.learners.prover.expert import Expert
from inarow.agents.learners.prover.losses import judge
from inarow.agents.learners.prover.tree import SAMPLED, Choices, Nodes, Pass, Tree
from inarow.agents.named_arrays import Arrays, nested, unnested
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.errors import notify
from inarow.game.arrays import Actions, Masks, Observations, Scores
from inarow.game.encoding import grids, masks_of
from inarow.game.moves import random_legal_moves, softmax

#: The rules are solved once they have stood for this many rounds.
_SETTLING_ROUNDS = 20
_BATCHES_PER_ROUND = 100
#: A lesson's step size is the settings' times this, times the root of the share of mistakes.
_BOLDNESS = 4
#: Added to each priority, and to those of earlier mistakes.
_LEAST_PRIORITY, _MISSED_PRIORITY = 0.002, 0.05
_URGENT_SHARE = 0.05
#: Scores are kept small, so that their rounding stays well within an audit's tolerance.
_OUTPUT_SCALE = 1 / 8
_SCORED_AT_ONCE = 4096


class ProverSettings(NeuralSettings):
    network: Literal["patterns"] = "patterns"
    #: In a lesson, how often a position is drawn if the network has yet to learn it.
    epochs: int = Field(8, ge=1, le=100)
    #: The most nodes of search for one position. The run stops if they are too few.
    lookahead: int = Field(10**10, ge=1, le=10**15)
    #: For the search's table.
    memory_mb: int = Field(1024, ge=1, le=32_768)

    @property
    def reviews(self) -> bool:
        return True


class _Lesson(NamedTuple):
    """It follows a pass. Rounds count from the last change of rules."""

    tree: Tree
    number: int
    value: int  #: of the game, by the found rules
    most_mistakes: int  #: in any pass since the last one that trusted nothing, that one included
    start: int
    end: int  #: the same as `start` if nothing is left to learn


class Prover(NeuralLearner[ProverSettings]):
    settings_class = ProverSettings
    knowledge = ("planning",)
    score_kind = "logit"
    found_rules: FoundRules

    def use_rules(self, rules: FoundRules) -> None:
        """The tree rests on the earlier rules, so it goes."""
        super().use_rules(rules)
        vars(self).pop("_expert", None)
        self._round = 0
        self._lesson: _Lesson | None = None

    @cached_property
    def _expert(self) -> Expert:
        settings = self.settings
        return Expert(self.shape, self.found_rules, settings.lookahead, settings.memory_mb)

    @staticmethod
    def scores_from(cell_scores: Any, grid_scores: Any) -> Any:
        return cell_scores * _OUTPUT_SCALE

    def priors_and_values(
        self, cell_scores: Scores, grid_scores: Values, masks: Masks
    ) -> tuple[Scores, Values]:
        """It is taught no values."""
        priors = softmax(self.scores_from(cell_scores, grid_scores), masks)
        return priors, np.zeros_like(grid_scores)

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions:
        return random_legal_moves(masks, rng)

    def review(self, rng: np.random.Generator) -> None:
        """Make a pass, if the rules have just settled or a lesson has just ended."""
        last = self._lesson
        if not last and self._round >= _SETTLING_ROUNDS:
            notify("The rules have settled. Solving them may take some minutes.")
            value = self._expert.game_value()
            self._begin(self._pass(rng).walk(value, None), 0, value, 0)
        elif last and last.start < last.end == self._round:
            most_mistakes = last.most_mistakes
            tree = self._pass(rng, self._choose).walk(last.value, last.tree.nodes)
            # Those that are left may all come from its sample of the positions that it trusted.
            if tree.mistakes.sum() <= SAMPLED * most_mistakes:
                tree = self._pass(rng, self._choose, trusting=False).walk(last.value, tree.nodes)
                most_mistakes = 0
            self._begin(tree, last.number + 1, last.value, max(most_mistakes, tree.mistakes.sum()))

    @property
    def _pass(self) -> Callable[..., Pass]:
        assert self.equivalence
        return partial(Pass, self._expert, self.equivalence)

    def _begin(self, tree: Tree, number: int, value: int, most_mistakes: int) -> None:
        batches = self.settings.epochs * _priorities(tree.nodes).sum() / self.settings.batch_size
        rounds = math.ceil(batches / _BATCHES_PER_ROUND) * bool(tree.mistakes.any() or not number)
        start = self._round
        self._lesson = _Lesson(tree, number, value, most_mistakes, start, start + rounds)

    @property
    def findings(self) -> dict[str, int]:
        if not (lesson := self._lesson) or lesson.start != self._round:
            return {}
        tree = lesson.tree
        counts = {"positions": tree.sizes} | ({"mistakes": tree.mistakes} if lesson.number else {})
        found = {"tree/passes": lesson.number + 1}
        for name, by_ply in counts.items():
            found[f"tree/{name}"] = int(by_ply.sum())
            found |= {f"tree/{name}/{ply:02}": int(by_ply[ply]) for ply in tree.sizes.nonzero()[0]}
        return found

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        self._round += 1
        if not (lesson := self._lesson) or self._round > lesson.end:
            return {}
        nodes, sizes, mistakes = lesson.tree
        # Large steps reorder the good moves too, which undoes more than a few mistakes are worth.
        peak = min(1, _BOLDNESS * math.sqrt(mistakes.sum() / sizes.sum())) if lesson.number else 1
        totals, losses = _with_urgency(nodes).cumsum(), []
        for rounds_left in lesson.end - self._round + np.linspace(1, 0, _BATCHES_PER_ROUND, False):
            drawn = totals.searchsorted(rng.random(self.settings.batch_size) * totals[-1])
            batch = nodes.select(drawn)
            outputs = self.training_outputs(self.planes(*self._seen(batch)), rng)
            loss, choices = judge(batch, self.scores_from(*outputs))
            nodes.followed[drawn], nodes.losses[drawn] = choices.followed, choices.losses
            step_share = peak * rounds_left / (lesson.end - lesson.start)
            losses.append(self.descend(loss.mean(), progress=1 - step_share))
        return {"loss": float(np.mean(losses))}

    def _choose(self, nodes: Nodes) -> Choices:
        starts = range(0, len(nodes.positions) or 1, _SCORED_AT_ONCE)
        batches = (nodes.select(slice(start, start + _SCORED_AT_ONCE)) for start in starts)
        parts = [judge(some, self.tensor(self.scores(*self._seen(some))))[1] for some in batches]
        return Choices._make(map(np.concatenate, zip(*parts, strict=True)))

    def _seen(self, nodes: Nodes) -> tuple[Observations, Masks]:
        return grids(nodes.positions, *self.shape), masks_of(nodes.legal, math.prod(self.shape))

    def training_state(self) -> Arrays:
        state = super().training_state() | {"round": np.array(self._round)}
        if not self._lesson:
            return state
        (nodes, sizes, mistakes), *counts = self._lesson
        arrays = {"lesson": np.array(counts), "sizes": sizes, "mistakes": mistakes}
        return state | arrays | nested("nodes", nodes._asdict())

    def load_training_state(self, state: Arrays) -> None:
        super().load_training_state(state)
        self._round = int(state["round"])
        if "lesson" in state:
            tree = Tree(Nodes(**unnested("nodes", state)), state["sizes"], state["mistakes"])
            self._lesson = _Lesson(tree, *state["lesson"].tolist())


def _priorities(nodes: Nodes) -> NDArray[np.float64]:
    return np.sqrt(nodes.losses.clip(0, 1)) + _LEAST_PRIORITY + _MISSED_PRIORITY * nodes.missed


def _with_urgency(nodes: Nodes) -> NDArray[np.float64]:
    """However few the mistakes are that still stand, they get their share of each batch."""
    usual, urgent = _priorities(nodes), nodes.missed & (nodes.losses > math.log(2))
    return usual + urgent * (_URGENT_SHARE * usual.sum() / max(1, urgent.sum()))
