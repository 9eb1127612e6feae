"""The opponents of the Gymnasium environments: one, or a weighted mix to draw from."""

import math
import multiprocessing
import sys
from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import Player
from inarow.errors import InputError
from inarow.game.arrays import Actions, Masks, Observations
from inarow.game.batch import as_actions
from inarow.game.definition import Game
from inarow.loading.players import build_player
from inarow.loading.source import PlayerLike, Source, resolve

#: One opponent, or several with a weight for each.
Opponents: TypeAlias = PlayerLike | Mapping[Any, float] | list[tuple[Any, float]]
#: None is `random`, whose moves the environments make in their own compiled code.
Opponent: TypeAlias = Player | None


class OpponentMix:
    """Draws the opponent of each game, as its place in `opponents`.

    >>> from inarow.game.text.notation import parse_game
    >>> mix = OpponentMix({"random": 3, "minimax:easy": 0, "perfect": 1}, parse_game("3x3"))
    >>> np.bincount(mix.draw(np.random.default_rng(0), 400)).tolist()
    [283, 0, 117]
    """

    def __init__(self, opponents: Opponents, game: Game, learner: str | None = None) -> None:
        given, weights = zip(*resolved(opponents), strict=True)
        _prevent_hang_after_fork()
        self.opponents = [_load(opponent, game, learner) for opponent in given]
        self._thresholds = np.cumsum(weights)[:-1] / np.cumsum(weights)[-1]

    def draw(self, rng: np.random.Generator, count: int) -> NDArray[np.int64]:
        if len(self.opponents) == 1:
            return np.zeros(count, np.int64)
        return self._thresholds.searchsorted(rng.random(count), "right")


class HasOpponents:
    """The part of a Gymnasium environment that holds its mix."""

    game: Game
    _learner: str | None

    def set_opponent(self, opponent: Opponents) -> None:
        """Play this opponent, or this mix, in the games that start from now on."""
        self._mix = OpponentMix(opponent, self.game, self._learner)

    @property
    def opponent(self) -> Any:
        """The opponent as it was loaded, or a list of those in a mix."""
        opponents = self._mix.opponents
        return opponents[0] if len(opponents) == 1 else opponents.copy()

    @opponent.setter
    def opponent(self, opponent: Opponents | None) -> None:
        self.set_opponent("random" if opponent is None else opponent)


def ask(
    opponent: Player, observations: Observations, masks: Masks, rng: np.random.Generator
) -> Actions:
    """The opponent's moves, which are whole numbers but may not be legal."""
    _prevent_hang_after_fork()
    return as_actions(opponent.act(observations, masks, rng), len(masks))


def resolved(opponents: Opponents) -> list[tuple[Source, float]]:
    if not isinstance(opponents, Mapping | list | tuple):
        return [(resolve(opponents), 1)]
    pairs: list[Any] = list(opponents.items() if isinstance(opponents, Mapping) else opponents)
    for pair in pairs:
        match pair:
            case (_, Real() as weight) if 0 <= float(weight) < math.inf:
                pass
            case _:
                raise InputError(
                    f"In a mix, each opponent has a weight of 0 or more, as in "
                    f"{{'random': 1, 'perfect': 3}}. This has none: {pair!r}."
                )
    if not any(weight for _, weight in pairs):
        raise InputError("A mix needs an opponent whose weight is more than 0.")
    return [(resolve(opponent), weight) for opponent, weight in pairs]


def _load(source: Source, game: Game, learner: str | None) -> Opponent:
    is_random = source.name == source.kind == "random"
    return None if is_random else build_player(source, game, learner=learner)


def _prevent_hang_after_fork() -> None:
    """A forked worker inherits torch's pool of threads but not the threads, and waits for them."""
    if multiprocessing.parent_process() and multiprocessing.get_start_method() == "fork":
        torch = sys.modules.get("torch")
        if torch and torch.get_num_threads() > 1:
            torch.set_num_threads(1)
