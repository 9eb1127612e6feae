"""A learner and its opponents, advanced one round at a time. Touches no file."""

import math
import time
from collections import defaultdict
from typing import Any

import numpy as np

from inarow.agents.catalog import build_learner
from inarow.agents.learners.base import Arrays, GreedyPlayer, nested, unnested
from inarow.agents.learners.episodes import Episodes
from inarow.errors import InputError
from inarow.game.arrays import Actions, Masks, Observations
from inarow.loading import checkpoint_of
from inarow.storage.checkpoint import Checkpoint, Parent
from inarow.storage.config import Config
from inarow.storage.labels import help_in, merged, opponents_in
from inarow.storage.player_text import EXPLOITER, SELF, SNAPSHOTS
from inarow.training.opponents.mix import TrainingOpponents
from inarow.training.rounds import play_round
from inarow.training.streams import Stream, generator
from inarow.training.warm_start import warm_start

_MARKS = "searched_at", "unbeaten_at", "mended_at"


class Trainer:
    def __init__(self, config: Config, resumed: Checkpoint | None = None) -> None:
        """A run that is `resumed` keeps its labels and its parent, and does not read `init`."""
        self.config = config
        self.learner = build_learner(config.game, config.learner, config.seed)
        if config.symmetry:
            self.learner.use_symmetries(config.game.symmetries)
        self.player = GreedyPlayer(self.learner)
        self._opponents = TrainingOpponents(config, self.learner)
        self.knowledge = merged(self.learner.knowledge, ["symmetry"] * config.symmetry)
        self.help = _help(config)
        self.parent: Parent | None = None
        if resumed:
            self._inherit(resumed, resumed.parent)
        elif config.init:
            old = warm_start(self.learner, config.init)
            self._inherit(old, Parent(config.init, str(old.game), old.learner, old.step, old.games))
        self.step = 0
        self.games = 0
        self.seconds = 0.0
        #: The last steps at which the exploiter searched, found nothing, and had its lines mended.
        self._searched_at = self._unbeaten_at = self._mended_at = -1
        #: For each metric, its sum and its count since they were last cleared.
        self._metrics: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0])

    @property
    def finished(self) -> bool:
        return self.step >= self.config.steps

    @property
    def awaits_audit(self) -> bool:
        """Whether the config audits when the exploiter finds nothing, as it has just now."""
        return self.config.eval.audit_when == "unbeaten" and self._unbeaten_at == self.step

    def prepare(self) -> None:
        """Bring the opponents up to date for the next round. It is safe to interrupt."""
        started = time.perf_counter()
        mended = self._searched_at < self._mended_at
        if metrics := self._opponents.follow_learner(self.step, mended):
            self._searched_at = self.step
        if metrics.get("exploiter_unbeaten"):
            self._unbeaten_at = self.step
        self._note(metrics)
        self.seconds += time.perf_counter() - started

    def train_round(self) -> None:
        """Mend the exploiter's new lines if the learner can, and else play and learn."""
        started = time.perf_counter()
        episodes = self._mend() or self._play_and_learn()
        self.step += len(episodes)
        self.games += len(episodes.ends)
        self.seconds += time.perf_counter() - started

    def _mend(self) -> Episodes | None:
        if self._searched_at < self.step or not (found := self._opponents.counterexamples()):
            return None
        rng = generator(self.config.seed, Stream.MENDING, self.step)
        if not self.learner.mend(found, rng):
            return None
        self._mended_at = self.step + len(found.games)
        return found.games

    def _play_and_learn(self) -> Episodes:
        config, progress = self.config, self.step / self.config.steps
        rng = generator(config.seed, Stream.ROUND, self.step)

        def explore(observations: Observations, masks: Masks, rng: np.random.Generator) -> Actions:
            return self.learner.explore(observations, masks, progress, rng)

        plan = self._opponents.plan(explore, rng, progress)
        episodes = play_round(config.game, plan, rng, config.symmetry)
        metrics = self.learner.learn(episodes, progress, rng) or {}
        for name, value in metrics.items():
            if not math.isfinite(value):
                raise self.diverged(f"its {name} is {value}")
        self._note(metrics | {"game_length": len(episodes) / config.parallel_games})
        return episodes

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
        marks = {name: getattr(self, f"_{name}") for name in _MARKS}
        return counters | marks | {"figures": self._metrics}, (
            nested("weights", self.learner.weights())
            | nested("learner", self.learner.training_state())
            | nested("opponents", self._opponents.state())
        )

    def load_state(self, plain: dict[str, Any], arrays: Arrays) -> None:
        self.step, self.games, self.seconds = plain["step"], plain["games"], plain["seconds"]
        self._searched_at, self._unbeaten_at, self._mended_at = (plain.get(m, -1) for m in _MARKS)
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


def _help(config: Config) -> tuple[str, ...]:
    """A checkpoint among the opponents passes on the help that it had."""
    plain = config.plain()
    players = (name for name in opponents_in(plain) if name not in (SELF, SNAPSHOTS, EXPLOITER))
    passed_on = (checkpoint.help for checkpoint in map(checkpoint_of, players) if checkpoint)
    return merged(help_in(plain, config.game), *passed_on)
