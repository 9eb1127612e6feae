"""A learner and its opponents, advanced one round at a time. Touches no file."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from inarow.agents.catalog import LEARNERS, build_learner
from inarow.agents.learners.base import GreedyPlayer, Learner, Review
from inarow.agents.named_arrays import Arrays, nested, unnested
from inarow.agents.notes import Explored
from inarow.agents.search.knowledge import noting_searches
from inarow.errors import InputError
from inarow.game import batch
from inarow.game.arrays import Actions, Masks, Observations
from inarow.kernels.clock import working_seconds
from inarow.storage.checkpoint import Checkpoint, Parent
from inarow.storage.config import Config
from inarow.storage.labels import merged
from inarow.training.opponents.mix import TrainingOpponents
from inarow.training.rounds import PlayedShard, Venue, episodes_of, play_here
from inarow.training.streams import Stream, generator
from inarow.training.warm_start import OUTSIDE_WEIGHTS, warm_start


class Trainer:
    def __init__(self, config: Config, resumed: Checkpoint | None = None) -> None:
        """A run that is `resumed` keeps its labels and its parent, and does not read `init`."""
        self.config = config
        self.learner = build_learner(config.game, config.learner, config.seed)
        if config.symmetry:
            self.learner.use_symmetries(config.game.symmetries)
        self.player = GreedyPlayer(self.learner)
        self._opponents = TrainingOpponents(config, self.learner)
        self.exploiter = self._opponents.exploiter
        self.unsafe_opponents = self._opponents.unsafe
        safe = self.learner.is_thread_safe and not self.unsafe_opponents
        #: Where the shards of a round are played.
        self.venue: Venue = partial(play_here, if_safe=safe)
        self.threads = 1  #: on this machine
        self.knowledge = merged(self.learner.knowledge, ["symmetry"] * config.symmetry)
        self.help = self._opponents.help
        self.parent: Parent | None = None
        if resumed:
            self._inherit(resumed, resumed.parent)
        elif config.init and (old := warm_start(self.learner, config.init)):
            self._inherit(old, Parent(config.init, str(old.game), old.learner, old.step, old.games))
        elif config.init:
            self.knowledge, self.parent = (*self.knowledge, OUTSIDE_WEIGHTS), Parent(config.init)
        #: What the learner found in the weights that it has now, if it looked.
        self.review: Review | None = None
        self.step = 0
        self.games = 0
        self.seconds = 0.0
        #: For each metric, its sum and its count since they were last cleared.
        self._metrics: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0])

    @property
    def finished(self) -> bool:
        return self.step >= self.config.steps

    def let_learner_review(self) -> None:
        """It is safe to interrupt."""
        with self._timed(), self._labelling_searches():
            self.review = self.learner.review(generator(self.config.seed, Stream.REVIEW, self.step))

    def update_opponents(self) -> None:
        """For the next round. It is safe to interrupt."""
        with self._timed():
            self._note(self._opponents.follow_learner(self.step))

    def play_round(self) -> list[PlayedShard]:
        config, progress = self.config, self.step / self.config.steps
        with self._timed():
            rng = generator(config.seed, Stream.ROUND, self.step)
            plan = self._opponents.plan(partial(_explore, self.learner, progress), rng, progress)
            return self.venue(plan, plan.shards(self.learner.games_per_shard, rng))

    def learn_from(self, shards: list[PlayedShard]) -> None:
        config, progress = self.config, self.step / self.config.steps
        rng = shards[0].rng  # the round's own, which may have been on another machine
        with self._timed(), self._labelling_searches(*(shard.knowledge for shard in shards)):
            episodes = episodes_of(config.game, shards, rng if config.symmetry else None)
            metrics = self.learner.learn(episodes, progress, rng) or {}
        for name, value in metrics.items():
            if not math.isfinite(value):
                raise self.diverged(f"its {name} is {value}")
        self._note(metrics | {"game_length": len(episodes) / config.parallel_games})
        self.step += len(episodes)
        self.games += len(episodes.ends)
        self.review = None

    def train_round(self) -> None:
        self.learn_from(self.play_round())

    def label_its_play(self) -> None:
        """A user's learner may search for its `scores`, which training need never ask for."""
        if self.config.learner.name not in LEARNERS:
            game = self.config.game
            with self._labelling_searches():
                self.learner.scores(*batch.observe(game, batch.empty_positions(1, game)))

    def advance(self) -> None:
        """All that a run does from one round to the next, but for its evaluations."""
        self.let_learner_review()
        self.update_opponents()
        self.train_round()

    @contextmanager
    def _timed(self) -> Iterator[None]:
        started = working_seconds()
        yield
        self.seconds += working_seconds() - started

    @contextmanager
    def _labelling_searches(self, *earlier: set[str]) -> Iterator[None]:
        """Add the labels for what the learner searches within this block, and did `earlier`."""
        labels = set[str]().union(*earlier)
        with noting_searches(labels):
            yield
        if labels and not self.learner.finds_rules:  # so whatever it searched, it was given
            labels = {"simulator"}
        self.knowledge = merged(self.knowledge, sorted(labels))

    def diverged(self, symptom: str) -> InputError:
        return InputError(
            f"Training diverged at step {self.step:,}: {symptom}. Earlier checkpoints are "
            "untouched. Try a lower learner.learning_rate."
        )

    def mean_metrics(self) -> dict[str, float]:
        return {name: total / count for name, (total, count) in self._metrics.items()}

    def clear_metrics(self) -> None:
        self._metrics.clear()

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """All that resuming needs, as plain data and arrays. No game outlasts its round."""
        counters = {name: getattr(self, name) for name in ("step", "games", "seconds")}
        return counters | {"figures": self._metrics}, (
            nested("weights", self.learner.weights())
            | nested("learner", self.learner.training_state())
            | nested("opponents", self._opponents.state())
        )

    def load_state(self, plain: dict[str, Any], arrays: Arrays) -> None:
        self.step, self.games, self.seconds = plain["step"], plain["games"], plain["seconds"]
        self._metrics.update(plain["figures"])
        self.learner.load_weights(unnested("weights", arrays))
        self.learner.load_training_state(unnested("learner", arrays))
        self._opponents.load_state(unnested("opponents", arrays))

    def _inherit(self, earlier: Checkpoint, parent: Parent | None) -> None:
        self.knowledge = merged(self.knowledge, earlier.knowledge)
        self.help, self.parent = merged(self.help, earlier.help), parent

    def _note(self, metrics: dict[str, float]) -> None:
        for name, value in metrics.items():
            self._metrics[name][0] += float(value)
            self._metrics[name][1] += 1


def _explore(
    learner: Learner[Any],
    progress: float,
    observations: Observations,
    masks: Masks,
    rng: np.random.Generator,
) -> Actions | Explored:
    """No closure, so that nothing but the learner goes with it to a cluster."""
    return learner.explore(observations, masks, progress, rng)
