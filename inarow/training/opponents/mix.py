"""The mix of opponents, which decides who plays each game of a round and from where."""

import difflib
from typing import Any

import numpy as np

from inarow.agents.learners.base import Arrays, GreedyPlayer, Learner, nested, unnested
from inarow.agents.learners.episodes import Counterexamples
from inarow.agents.players.protocol import Player
from inarow.errors import InputError
from inarow.game import batch
from inarow.game.playout import Policy
from inarow.loading import load_player
from inarow.storage.checkpoint import permission_for
from inarow.storage.config import Config
from inarow.storage.player_text import EXPLOITER, SELF, SNAPSHOTS
from inarow.training.opponents.exploiter import Exploiter
from inarow.training.opponents.snapshots import Snapshots
from inarow.training.rounds import LEARNER, RoundPlan
from inarow.training.streams import Stream, generator


class TrainingOpponents:
    def __init__(self, config: Config, learner: Learner[Any]) -> None:
        self._config, self._learner = config, learner
        weights = config.weights_at(0)
        self._names = list(weights)
        self._players = {
            name: load_opponent(name, config, "opponents")
            for name in self._names
            if name not in (SELF, SNAPSHOTS, EXPLOITER)
        }
        if EXPLOITER in weights and (fallback := config.exploiter.fallback) != SELF:
            self._players[fallback] = load_opponent(fallback, config, "exploiter.fallback")
        self._snapshots = Snapshots(config)
        self._exploiter = Exploiter(config) if EXPLOITER in weights else None
        #: For each opponent that follows the learner, the step at which it last did.
        self._updated = {name: -1 for name in (SNAPSHOTS, EXPLOITER) if name in weights}

    def follow_learner(self, step: int, mended: bool = False) -> dict[str, float]:
        """Take a snapshot and search for new lines, if due or just `mended`. Returns metrics."""
        config = self._config
        metrics: dict[str, float] = {}
        if self._exploiter and (mended or self._is_due(EXPLOITER, step, config.exploiter.every)):
            rng = generator(config.seed, Stream.EXPLOITER, step)
            policy, progress = GreedyPlayer(self._learner), step / config.steps
            metrics |= self._exploiter.search(policy, progress, rng, mended)
            self._updated[EXPLOITER] = step
        if self._is_due(SNAPSHOTS, step, config.snapshots.every):
            self._snapshots.check_room(self._learner)
            self._snapshots.add(self._learner.weights())
            self._updated[SNAPSHOTS] = step
        return metrics

    def counterexamples(self) -> Counterexamples | None:
        return self._exploiter.counterexamples() if self._exploiter else None

    def plan(self, explore: Policy, rng: np.random.Generator, progress: float = 0) -> RoundPlan:
        """The next round. `explore` makes the learner's moves."""
        config, count = self._config, self._config.parallel_games
        opened = rng.random(count) < config.openings.share
        plies = opened * rng.integers(1, config.openings.plies + 1, count)
        starts, _ = batch.random_openings(config.game, plies, rng)
        learner_first = rng.random(count) < 0.5
        weights = [*config.weights_at(progress).values()]
        drawn = rng.choice(len(weights), count, p=np.array(weights) / sum(weights))
        policies, opponents = [explore], np.full(count, LEARNER)
        for number, name in enumerate(self._names):
            exploiter = self._exploiter if name == EXPLOITER else None
            if name == SELF or (exploiter and not exploiter.has_lines):
                continue
            games = np.flatnonzero(drawn == number)
            opponents[games] = len(policies)
            policies.append(self._policy(name, explore, rng))
            if exploiter:
                starts[games], learner_first[games] = exploiter.openings(len(games), rng)
        first = np.where(learner_first, LEARNER, opponents)
        second = np.where(learner_first, opponents, LEARNER)
        return RoundPlan(starts, policies, np.stack([first, second], axis=1))

    def state(self) -> Arrays:
        return (
            nested("updated", {name: np.array(step) for name, step in self._updated.items()})
            | self._snapshots.state()
            | nested(EXPLOITER, self._exploiter.state() if self._exploiter else {})
        )

    def load_state(self, state: Arrays) -> None:
        self._updated = {name: int(step) for name, step in unnested("updated", state).items()}
        self._snapshots.load_state(state)
        if self._exploiter:
            self._exploiter.load_state(unnested(EXPLOITER, state))

    def _is_due(self, name: str, step: int, every: int) -> bool:
        return name in self._updated and step // every > self._updated[name] // every

    def _policy(self, name: str, explore: Policy, rng: np.random.Generator) -> Policy:
        if name == SELF:
            return explore
        if name == SNAPSHOTS:
            return self._snapshots.draw(rng).act
        if name == EXPLOITER and self._exploiter:
            return self._exploiter.policy(
                self._policy(self._config.exploiter.fallback, explore, rng)
            )
        return self._players[name].act


def load_opponent(name: str, config: Config, key: str) -> Player:
    """The player `name`, with errors that say under which `key` of the config it stands."""
    if name.lower() == "human":
        raise InputError(f"{key!r} cannot hold 'human'. To play a checkpoint, use `inarow play`.")
    try:
        return load_player(name, config.game, learner=permission_for(dict(config.learner)))
    except InputError as error:
        meant = difflib.get_close_matches(
            name.lower(), (SELF, SNAPSHOTS, EXPLOITER), n=1, cutoff=0.7
        )
        if meant and key == "opponents":
            raise InputError(f"Unknown opponent {name!r}. Did you mean {meant[0]!r}?") from None
        raise InputError(f"In {key!r}: {error}") from None
