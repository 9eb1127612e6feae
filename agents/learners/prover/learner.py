"""DAgger (Ross and others, 2011) over a whole tree, with exact search as the expert.

A pass visits every position that the network meets against any reply, and a lesson then trains on
what it found. They alternate until a pass finds no mistake. The quickest wins are taught, as they
leave a small tree. Games are played at random, and serve only to find the rules. If those change,
it starts again with the weights that it has.

If those rules turn out to be too hard to solve, it goes on as `gumbel`.
"""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, TypeGuard

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor

from inarow import threads
from inarow.agents.episodes import Episodes
from inarow.agents.expert.expert import Expert, OutOfReachError
from inarow.agents.learners.base import Review
from inarow.agents.learners.gumbel.learner import Gumbel
from inarow.agents.learners.gumbel.settings import GumbelSettings
from inarow.agents.learners.neural.learner import GAMES_WITH_NO_SEARCH, Values
from inarow.agents.learners.prover.lesson import Lesson, priorities
from inarow.agents.learners.prover.losses import TEMPERATURE, sample_losses, tree_losses
from inarow.agents.learners.prover.samples import solved_samples
from inarow.agents.learners.prover.tree import SAMPLED, Choices, Nodes, Pass, Tree
from inarow.agents.named_arrays import Arrays
from inarow.agents.networks.layers import Network
from inarow.agents.networks.patterns.network import PatternNet
from inarow.agents.notes import Explored
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.errors import notify
from inarow.game.arrays import Actions, Bitboards, Masks, Observations, Positions, Scores
from inarow.game.encoding import grids, masks_of
from inarow.game.moves import random_legal_moves, softmax
from inarow.solver.limits import UNLIMITED_NODES

#: The rules are solved once they have stood for this many rounds, or after this share of a run.
_SETTLING_ROUNDS, _SETTLING_SHARE = 20, 0.1
#: The value of the game gets this part of the nodes, as the first pass always takes far more.
_VALUE_SHARE = 0.2
_BATCHES_PER_ROUND = 50
#: Scores are kept small, so that their rounding stays well within an audit's tolerance.
_OUTPUT_SCALE = 1 / 8
_SCORED_AT_ONCE = 4096
_GAVE_UP = "rules/out_of_reach"  # among its weights


class ProverSettings(GumbelSettings):
    network: Literal["patterns"] = "patterns"
    #: In a lesson, how often a position is drawn if the network has yet to learn it.
    epochs: int = Field(8, ge=1, le=100)
    #: The most nodes of search for solving the found rules and for the first pass.
    lookahead: int = Field(10**10, ge=1, le=10**15)
    #: For the search's table.
    memory_mb: int = Field(1024, ge=1, le=32_768)
    #: A batch also has up to this many solved positions of random games, which teach the values.
    samples: int = Field(64, ge=0, le=65_536)


class Prover(Gumbel):
    settings_class = ProverSettings
    settings: ProverSettings
    _gave_up = False
    _only_for_learning = (*Gumbel._only_for_learning, "_expert", "_lesson")

    def _games_worth_a_shard(self) -> int:
        return GAMES_WITH_NO_SEARCH if self._proves else super()._games_worth_a_shard()

    @property
    def _proves(self) -> bool:
        return self.found_rules.fits_one_word and not self._gave_up

    def use_rules(self, rules: FoundRules) -> None:
        """The tree rests on the earlier rules, so it goes."""
        super().use_rules(rules)
        vars(self).pop("_expert", None)
        self._round = 0
        self._lesson: Lesson | None = None

    @cached_property
    def _expert(self) -> Expert:
        """Its table is not saved: all that depends on it is done in the first review."""
        return Expert(self.found_rules, self.settings.memory_mb)

    def scores_from(self, cell_scores: Any, grid_scores: Any) -> Any:
        return cell_scores * _OUTPUT_SCALE if self._proves else cell_scores

    def explore(
        self, observations: Observations, masks: Masks, progress: float, rng: np.random.Generator
    ) -> Actions | Explored:
        if not self._proves:
            return super().explore(observations, masks, progress, rng)
        return random_legal_moves(masks, rng)

    def review(self, rng: np.random.Generator) -> Review | None:
        """Make a pass, if the rules have just settled or a lesson has just ended."""
        last = self._lesson
        try:
            if self._proves and not last and self._round >= _SETTLING_ROUNDS:
                self._lesson = self._first_lesson(rng)
            elif last and last.start < last.end == self._round:
                self._lesson = self._next_lesson(last, rng)
        except OutOfReachError as cause:
            notify(
                f"It cannot prove the rules that it found: {cause}. It goes on by self-play. "
                "A larger learner.lookahead would let it search for longer."
            )
            self._gave_up, self._lesson = True, None
            del self._expert
        lesson = self._lesson
        return lesson.review() if lesson and lesson.start == self._round else None

    def _first_lesson(self, rng: np.random.Generator) -> Lesson:
        notify("The rules have settled. Solving them may take some minutes.")
        expert = self._expert
        expert.most_nodes = math.ceil(_VALUE_SHARE * self.settings.lookahead)
        value = expert.game_value()
        expert.most_nodes = self.settings.lookahead
        tree = self._pass(rng).walk(value, None)
        expert.most_nodes = UNLIMITED_NODES
        samples = solved_samples(expert, tree.sizes.sum() if self.settings.samples else 0, rng)
        return Lesson(tree, samples, 0, value, 0, self._round, self._round + self._rounds_for(tree))

    def _next_lesson(self, last: Lesson, rng: np.random.Generator) -> Lesson:
        most_mistakes = last.most_mistakes
        tree = self._pass(rng, choose=self._choose).walk(last.value, last.tree.nodes)
        # Those that are left may all come from its sample of the positions that it trusted.
        if tree.mistakes.sum() <= SAMPLED * most_mistakes:
            tree = self._pass(rng, choose=self._choose, trusting=False).walk(last.value, tree.nodes)
            most_mistakes = 0
        mistakes = tree.mistakes.sum()
        return replace(
            last,
            tree=tree,
            number=last.number + 1,
            most_mistakes=max(most_mistakes, mistakes),
            start=self._round,
            end=self._round + (self._rounds_for(tree) if mistakes else 0),
        )

    def _pass(self, rng: np.random.Generator, **options: Any) -> Pass:
        assert self.equivalence
        return Pass(self._expert, self.equivalence, rng, **options)

    def _rounds_for(self, tree: Tree) -> int:
        batches = self.settings.epochs * priorities(tree.nodes).sum() / self.settings.batch_size
        return max(1, math.ceil(batches / _BATCHES_PER_ROUND))

    def _choose(self, nodes: Nodes) -> Choices:
        def choices_from(start: int) -> Choices:
            some = nodes.select(slice(start, start + _SCORED_AT_ONCE))
            scores = self.scores(*self._seen(some.positions, some.legal))
            return tree_losses(some, self.tensor(scores))[1]

        starts = range(0, len(nodes.positions) or 1, _SCORED_AT_ONCE)
        parts = threads.spread(choices_from, starts, if_safe=self.is_thread_safe)
        return Choices._make(map(np.concatenate, zip(*parts, strict=True)))

    def learn(
        self, episodes: Episodes, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        if not self._proves:
            return super().learn(episodes, progress, rng)
        self._round += 1
        lesson = self._lesson
        if not lesson and progress > _SETTLING_SHARE:
            self._round = max(self._round, _SETTLING_ROUNDS)
        if not lesson or self._round > lesson.end or not len(lesson.tree.nodes.positions):
            return {}
        # Samples would drown the few mistakes that are left, so they fade as the steps do.
        samples = int(self.settings.samples * math.sqrt(lesson.boldness))
        samples = min(samples, len(lesson.samples.losses))
        batches = zip(
            lesson.draw_nodes((_BATCHES_PER_ROUND, self.settings.batch_size), rng),
            lesson.draw_samples((_BATCHES_PER_ROUND, samples), rng),
            lesson.end - self._round + np.linspace(1, 0, _BATCHES_PER_ROUND, endpoint=False),
            strict=True,
        )
        losses = []
        for drawn_nodes, drawn_samples, rounds_left in batches:
            loss = self._loss(lesson, drawn_nodes, drawn_samples, rng)
            step_share = lesson.boldness * rounds_left / (lesson.end - lesson.start)
            losses.append(self.descend(loss, progress=1 - step_share))
        return {"loss": float(np.mean(losses))}

    def _loss(
        self,
        lesson: Lesson,
        drawn_nodes: NDArray[np.int64],
        drawn_samples: NDArray[np.int64],
        rng: np.random.Generator,
    ) -> Tensor:
        """Of one batch. What the network makes of each position is noted in the `lesson`."""
        nodes, samples = lesson.tree.nodes.select(drawn_nodes), lesson.samples.select(drawn_samples)
        positions = np.concatenate([nodes.positions, samples.positions])
        legal, count = np.concatenate([nodes.legal, samples.legal]), len(drawn_nodes)
        cell_scores, grid_scores = self.training_outputs(
            self.planes(*self._seen(positions, legal)), rng
        )
        scores = self.scores_from(cell_scores, grid_scores)

        in_tree, choices = tree_losses(nodes, scores[:count])
        lesson.tree.nodes.followed[drawn_nodes] = choices.followed
        lesson.tree.nodes.losses[drawn_nodes] = choices.losses
        if not self.settings.samples:  # even empty losses take time, which no thread shares
            return in_tree.sum() / count

        of_moves, of_values = sample_losses(samples, scores[count:], grid_scores[count:].tanh())
        in_samples = of_moves + self.settings.value_weight * of_values
        lesson.samples.losses[drawn_samples] = in_samples.detach().cpu().numpy()
        return (in_tree.sum() + in_samples.sum()) / len(positions)

    def _seen(self, positions: Positions, legal: Bitboards) -> tuple[Observations, Masks]:
        return grids(positions, *self.shape), masks_of(legal, self.found_rules.cells)

    def priors_and_values(
        self, cell_scores: Scores, grid_scores: Values, masks: Masks
    ) -> tuple[Scores, Values]:
        if not self._proves:
            return super().priors_and_values(cell_scores, grid_scores, masks)
        priors = softmax(self.scores_from(cell_scores, grid_scores) / TEMPERATURE, masks)
        return priors, np.tanh(grid_scores) if self.settings.samples else np.zeros_like(grid_scores)

    def _compiles(self, network: Network) -> TypeGuard[PatternNet]:
        """The compiled form knows only the outputs of `gumbel`."""
        return not self._proves and super()._compiles(network)

    def weights(self) -> Arrays:
        """What its outputs mean to a search depends on how they were trained."""
        return super().weights() | ({} if self._proves else {_GAVE_UP: np.array(True)})

    def load_weights(self, weights: Arrays) -> None:
        super().load_weights(weights)
        self._gave_up = _GAVE_UP in weights

    def training_state(self) -> Arrays:
        counts = {"round": np.array(self._round)}
        return super().training_state() | counts | (self._lesson.state() if self._lesson else {})

    def load_training_state(self, state: Arrays) -> None:
        super().load_training_state(state)
        self._round = int(state["round"])
        self._lesson = Lesson.from_state(state) if "lesson" in state else None
