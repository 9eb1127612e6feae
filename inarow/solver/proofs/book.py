"""The hard moves of a proof that x wins the empty board. The search finds the others at once."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np

from inarow.game.arrays import NO_MOVE, Observations
from inarow.game.definition import Game
from inarow.game.text.notation import parse_game
from inarow.solver.proofs.strategies import PASS

BOOKS = Path(__file__).parent / "books"


class Book:
    """Step `s` has the branches from `starts[s]` up to `starts[s + 1]`. The last step has only a
    pass, for x's first move. An easy branch has NO_MOVE. One that is as the pass is left out.
    """

    def __init__(self, game: Game, path: Path) -> None:
        with np.load(path) as file:
            self._starts, self._replies = file["starts"], file["replies"]
            self._moves, self._thens = file["moves"], file["thens"]
        self._symmetries, self._branches = game.symmetries, lru_cache(4096)(self._branches_of)

    def move(self, observation: Observations) -> int | None:
        """None unless the book shows that x wins. NO_MOVE if that is easy, or o is to move.

        The marks may have come in any order, and o may have passed.
        """
        mover, other = (np.flatnonzero(observation[..., plane]) for plane in range(2))
        x_is_to_move = len(mover) >= len(other)
        x, o = (mover, other) if x_is_to_move else (other, mover)
        passes, found = (PASS,) * (len(x) - len(o) - (not x_is_to_move)), None
        first = self._branches(len(self._starts) - 2)[PASS]
        for moved in self._symmetries:
            played, replies = frozenset(moved[x].tolist()), (*moved[o].tolist(), *passes)
            for move in self._follow(*first, played, replies, set()):
                if move != NO_MOVE:
                    return int(np.flatnonzero(moved == move)[0])
                found = NO_MOVE
        return found

    def _follow(
        self,
        move: int,
        step: int,
        played: frozenset[int],
        replies: tuple[int, ...],
        seen: set[object],
    ) -> Iterator[int]:
        """x's next move, after each way in which the book goes through what is left of a game."""
        if not played:
            yield move
        elif move in played and not replies:
            yield NO_MOVE
        elif move in played and (step, played, replies) not in seen:
            seen.add((step, played, replies))
            branches = self._branches(step)
            for index, reply in enumerate(replies):
                if answer := branches.get(reply) or branches.get(PASS):
                    rest = replies[:index] + replies[index + 1 :]
                    yield from self._follow(*answer, played - {move}, rest, seen)

    def _branches_of(self, step: int) -> dict[int, tuple[int, int]]:
        at = slice(self._starts[step], self._starts[step + 1])
        answers = zip(self._moves[at].tolist(), self._thens[at].tolist(), strict=True)
        return dict(zip(self._replies[at].tolist(), answers, strict=True))


@lru_cache
def load_book(game: Game) -> Book | None:
    name = f"{game.rows}x{game.columns}k5"
    path = BOOKS / f"{name}.npz"
    return Book(game, path) if path.exists() and game == parse_game(name) else None
