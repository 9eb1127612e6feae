"""Plays a round of games in shards, and turns it into what a learner may see."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow import threads
from inarow.agents.episodes import Episodes
from inarow.agents.notes import Explore, Explored, Notebook, Notes
from inarow.agents.search.knowledge import noting_searches
from inarow.errors import InputError
from inarow.game import batch
from inarow.game.arrays import NO_MOVE, Actions, Lines, Masks, Observations, Positions
from inarow.game.definition import Game
from inarow.game.playout import Policy, play_out
from inarow.game.symmetry import images_of

#: The learner's number among the sides. Its opponents follow.
LEARNER = 0


class LostRoundError(InputError):
    """A round could not be played elsewhere. The learner is as it was, so the run can be saved."""


class Shard(NamedTuple):
    """Some games of a round, which are played side by side."""

    games: slice
    rng: np.random.Generator


class PlayedShard(NamedTuple):
    """Without the games that were forfeited, which say nothing true about the rules."""

    starts: Positions
    lines: Lines
    own: NDArray[np.bool_]  #: for each move, whether the learner made it
    notes: Notes
    knowledge: set[str]  #: the labels for what the learner searched
    rng: np.random.Generator  #: as the games left it


@dataclass(frozen=True)
class RoundPlan:
    """Where each game of a round starts, and who plays it."""

    game: Game
    starts: Positions
    explore: Explore
    opponents: Sequence[Policy]
    #: (games, 2): the number of the side that moves first, and of the other.
    sides: NDArray[np.int64]

    def shards(self, size: int | None, rng: np.random.Generator) -> list[Shard]:
        """The first goes on with the round's `rng`, and each other has a child of it."""
        parts = threads.shards(len(self.starts), size or len(self.starts))
        return [*map(Shard, parts, [rng, *rng.spawn(len(parts) - 1)])]

    def play(self, shard: Shard) -> PlayedShard:
        starts, sides, knowledge = self.starts[shard.games], self.sides[shard.games], set[str]()

        def explore(
            observations: Observations, masks: Masks, rng: np.random.Generator
        ) -> Actions | Explored:
            with noting_searches(knowledge):
                return self.explore(observations, masks, rng)

        notebook = Notebook(explore)
        policies: list[Policy] = [notebook, *self.opponents]
        lines, _, forfeited = play_out(self.game, starts, policies, sides, shard.rng)
        own, played = (sides == LEARNER)[:, np.arange(self.game.cells) % 2], lines != NO_MOVE
        asked = own & played
        if forfeited.any():
            games, turns = np.flatnonzero(forfeited), played[forfeited].sum(axis=1)
            asked[games, turns], played[games] = own[games, turns], False
            starts, lines = starts[~forfeited], lines[~forfeited]
        notes = notebook.by_move(asked, played)
        return PlayedShard(starts, lines, own[played], notes, knowledge, shard.rng)


#: Plays the shards of a round, and returns them in order.
Venue: TypeAlias = Callable[[RoundPlan, Sequence[Shard]], list[PlayedShard]]


def play_here(plan: RoundPlan, shards: Sequence[Shard], if_safe: bool = True) -> list[PlayedShard]:
    return threads.spread(plan.play, shards, if_safe)


def episodes_of(
    game: Game, shards: Sequence[PlayedShard], mirroring: np.random.Generator | None = None
) -> Episodes:
    """With `mirroring`, each game is turned or mirrored at random."""
    starts, lines, own = (
        np.concatenate([getattr(shard, name) for shard in shards])
        for name in ("starts", "lines", "own")
    )
    if not len(lines):
        raise InputError("An opponent forfeited every game of a round, so training cannot go on.")
    notes, lengths = Notes.joined([shard.notes for shard in shards]), batch.lengths_of(lines)
    if mirroring:
        moved = game.symmetries[mirroring.integers(len(game.symmetries), size=len(lines))]
        starts = images_of(starts, moved)
        images = np.take_along_axis(moved, lines, 1).astype(lines.dtype)
        lines = np.where(lines != NO_MOVE, images, lines)
        notes = notes.mirrored(moved.repeat(lengths, axis=0)) if notes.by_cell else notes
    positions, moves = batch.replay(starts, lines)
    ends = lengths.cumsum()
    results = batch.play(game, positions[ends - 1], moves[ends - 1])
    seen = batch.observe(game, positions)
    return Episodes(*seen, moves, own, ends, results, notes.by_cell | notes.by_position)
