"""The mix of opponents, which decides who plays each game of a round and from where."""

import difflib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.agents.learners.base import GreedyPlayer, Learner
from inarow.agents.named_arrays import Arrays, nested, unnested
from inarow.agents.notes import Explore, moves_only
from inarow.agents.players.protocol import Player, as_player
from inarow.errors import InputError
from inarow.game import batch
from inarow.game.arrays import Positions
from inarow.game.playout import Policy
from inarow.loading.players import build_player
from inarow.loading.source import resolve
from inarow.storage.checkpoint import Checkpoint, permission_for
from inarow.storage.config import Config
from inarow.storage.labels import help_in, merged
from inarow.storage.player_text import EXPLOITER, SELF, SNAPSHOTS
from inarow.training.exploiter.opponent import Exploiter
from inarow.training.opponents.snapshots import Snapshots
from inarow.training.rounds import LEARNER, RoundPlan


class TrainingOpponents:
    def __init__(self, config: Config, learner: Learner[Any]) -> None:
        self._config, self._learner = config, learner
        weights = config.weights_at(0)
        self._names = list(weights)
        keys = {
            name: "opponents" for name in self._names if name not in (SELF, SNAPSHOTS, EXPLOITER)
        }
        if EXPLOITER in weights and config.exploiter.fallback != SELF:
            keys.setdefault(config.exploiter.fallback, "exploiter.fallback")
        loaded = {name: load_opponent(name, config, key) for name, key in keys.items()}
        self._players = {name: player for name, (player, _) in loaded.items()}
        passed_on = (saved.help for _, saved in loaded.values() if saved)
        #: A checkpoint among the opponents passes on the help that it had.
        self.help = merged(help_in(config.plain(), config.game), *passed_on)
        #: Those whose moves may depend on what they were asked before, or on which thread.
        self.unsafe = [name for name in loaded if not as_player(self._players[name]).is_thread_safe]
        self._snapshots = Snapshots(config)
        self._snapshot_at = -1  # the step of the latest
        self.exploiter = Exploiter(config) if EXPLOITER in weights else None

    def follow_learner(self, step: int) -> dict[str, float]:
        """Take a snapshot and search for new lines, where those are due. Returns metrics."""
        every = self._config.snapshots.every
        if SNAPSHOTS in self._names and step // every > self._snapshot_at // every:
            self._snapshots.check_room(self._learner)
            self._snapshots.add(self._learner.weights())
            self._snapshot_at = step
        return self.exploiter.search(GreedyPlayer(self._learner), step) if self.exploiter else {}

    def plan(self, explore: Explore, rng: np.random.Generator, progress: float = 0) -> RoundPlan:
        """The next round. `explore` makes the learner's moves."""
        config, count = self._config, self._config.parallel_games
        opened = rng.random(count) < config.openings.share
        plies = opened * rng.integers(1, config.openings.plies + 1, count)
        starts = self._openings(plies, rng)
        learner_first = rng.random(count) < 0.5
        weights = [*config.weights_at(progress).values()]
        drawn = rng.choice(len(weights), count, p=np.array(weights) / sum(weights))
        policies, opponents = list[Policy](), np.full(count, LEARNER)
        for number, name in enumerate(self._names):
            exploiter = self.exploiter if name == EXPLOITER else None
            if name == SELF or (exploiter and not exploiter.has_lines):
                continue
            games = np.flatnonzero(drawn == number)
            policies.append(self._policy(name, explore, rng))
            opponents[games] = LEARNER + len(policies)
            if exploiter:
                starts[games], learner_first[games] = exploiter.openings(len(games), rng)
        first = np.where(learner_first, LEARNER, opponents)
        second = np.where(learner_first, opponents, LEARNER)
        return RoundPlan(config.game, starts, explore, policies, np.stack([first, second], axis=1))

    def state(self) -> Arrays:
        state = self._snapshots.state() | {"snapshot_at": np.array(self._snapshot_at)}
        return state | nested(EXPLOITER, self.exploiter.state() if self.exploiter else {})

    def load_state(self, state: Arrays) -> None:
        self._snapshot_at = int(state["snapshot_at"])
        self._snapshots.load_state(state)
        if self.exploiter:
            self.exploiter.load_state(unnested(EXPLOITER, state))

    def _openings(self, plies: NDArray[np.int64], rng: np.random.Generator) -> Positions:
        game, candidates = self._config.game, self._config.openings.candidates
        starts, _ = batch.random_openings(game, plies.repeat(candidates), rng)
        if candidates == 1:
            return starts
        values = self._learner.position_values(*batch.observe(game, starts))
        most_even = abs(values).reshape(-1, candidates).argmin(axis=1)
        return starts[candidates * np.arange(len(plies)) + most_even]

    def _policy(self, name: str, explore: Explore, rng: np.random.Generator) -> Policy:
        if name == SELF:
            return moves_only(explore)
        if name == SNAPSHOTS:
            return self._snapshots.draw(rng).act
        if name == EXPLOITER and self.exploiter:
            fallback = self._policy(self._config.exploiter.fallback, explore, rng)
            return self.exploiter.policy(fallback)
        return self._players[name].act


def load_opponent(name: str, config: Config, key: str) -> tuple[Player, Checkpoint | None]:
    """The player `name` and any checkpoint of it. Errors say under which `key` it stands."""
    if name.lower() == "human":
        raise InputError(f"{key!r} cannot hold 'human'. To play a checkpoint, use `inarow play`.")
    try:
        source, permitted = resolve(name), permission_for(dict(config.learner))
        return build_player(source, config.game, learner=permitted), source.checkpoint
    except InputError as error:
        meant = difflib.get_close_matches(
            name.lower(), (SELF, SNAPSHOTS, EXPLOITER), n=1, cutoff=0.7
        )
        if meant and key == "opponents":
            raise InputError(f"Unknown opponent {name!r}. Did you mean {meant[0]!r}?") from None
        raise InputError(f"In {key!r}: {error}") from None
