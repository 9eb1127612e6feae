"""The value of a position, as far as a book or a proof by threats can tell."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import LOSS, NO_MOVE, WIN, Masks, Model, Observations, Scores
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.tally import completing_moves, make_tally, set_position
from inarow.solver.engine import DEFAULT_TABLE_MB
from inarow.solver.proofs.book import Book, load_book
from inarow.solver.proofs.search import Attempt, ProofSearch
from inarow.solver.proofs.strategies import END, branches_of

#: For the search of forcing moves that a player or an analyst makes before a proof.
NODES_BEFORE_A_PROOF = 20_000
#: The nodes of the first try at a win and at a loss, which double with each round up to the most.
_FIRST_ROUND, _MOST_IN_A_ROUND = 4000, 20_000_000


def is_solved_by_threats(game: Game) -> bool:
    """Whether it is past the exact solver, and of a kind that these proofs take."""
    return game.marks_never_hurt and not game.fits_one_word


class Settled(NamedTuple):
    value: int | None  #: for the side to move, WIN or LOSS; None if neither is proven
    #: The attack, against the replies that take most to prove. From a book, at most the attacker's
    #: move. With no value, the move that looks best.
    line: tuple[int, ...] = ()
    proof: Attempt | None = None  #: unless the value is a book's


class ProofSolver:
    """For a game without misere and gravity. It takes its memory on first use, as does a copy."""

    def __init__(
        self,
        game: Game,
        guide: Model | None = None,
        *,
        book: bool = True,
        table_mb: float = DEFAULT_TABLE_MB,
        threads: int = 1,
    ) -> None:
        self.game, self.guide, self._settings = game, guide, (table_mb, threads)
        self._has_book = book

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "search"}

    @property
    def _book(self) -> Book | None:
        return load_book(self.game) if self._has_book else None

    @cached_property
    def search(self) -> ProofSearch:
        return ProofSearch(self.game, self.guide, *self._settings)

    @property
    def nodes(self) -> int:
        return self.search.nodes if "search" in vars(self) else 0

    def compile(self) -> None:
        """Have the kernels and the guide ready, so that a clock measures only the search."""
        if not self.nodes:
            self.search.prove(Board(self.game).positions[0], True, 1)

    def settle(
        self,
        board: Board,
        max_nodes: int,
        go_on: Callable[[], bool] = lambda: True,
        *,
        whole: bool = False,
        after_round: Callable[[Attempt], None] | None = None,
    ) -> Settled:
        """Of an unfinished position. For the `whole` proof, a book only guides the search."""
        in_book = self._book.move(board.observe()[0]) if self._book else None
        if in_book is not None and not whole and (board.seat == "o" or in_book != NO_MOVE):
            return Settled(WIN, (in_book,)) if board.seat == "x" else Settled(LOSS)
        if self.search.is_full:  # of an earlier position's strategies
            del self.search
        search, guess = self.search, NO_MOVE
        search.guide = self._by_the_book if in_book is not None and whole else self.guide
        hopes = (
            {WIN: 1.0, LOSS: 1.0} if in_book is None else {WIN if board.seat == "x" else LOSS: 1.0}
        )
        limit, nodes = search.nodes + max_nodes, _FIRST_ROUND
        while hopes and search.nodes < limit and go_on():
            for value in [*hopes]:
                share = int(nodes * hopes[value] / max(hopes.values()))
                allowed = min(share, limit - search.nodes)
                attempt = search.prove(board.positions[0], value == WIN, allowed, go_on)
                if attempt.is_proven:
                    return Settled(value, self._line(board, attempt), attempt)
                if after_round and hopes[value] == max(hopes.values()):
                    after_round(attempt)
                hopes[value] = max(1 - attempt.doubt, 0.05) ** 2
                guess = attempt.move if value == WIN else guess
                if attempt.has_failed:
                    del hopes[value]
            nodes = min(2 * nodes, _MOST_IN_A_ROUND)
        return Settled(None, (guess,) * (guess != NO_MOVE))

    def _by_the_book(
        self, observations: Observations, masks: Masks
    ) -> tuple[Scores, NDArray[np.float32]]:
        assert self._book
        assert self.guide  # as books are for five in a row
        move = self._book.move(observations)
        if move is None or move == NO_MOVE:
            return self.guide(observations, masks)
        # In a symmetric position, the search has only one of the move's mirror images.
        marks, priors = observations.reshape(-1, 2), np.zeros((1, self.game.cells), np.float32)
        for moved in self.game.symmetries:
            if np.array_equal(marks[moved], marks):
                priors[0, moved[move]] = 1
        return priors, np.ones(1, np.float32)

    def _line(self, board: Board, proof: Attempt) -> tuple[int, ...]:
        branches, line = self.search.strategies.branches, [proof.move] * (proof.move != NO_MOVE)
        step = proof.step
        while step != END:
            listed = (branch for branch in branches_of(branches, step) if branch.replies)
            replies, move, step = max(listed, key=lambda branch: branches[branch.then]["size"])
            line += [replies[0], move]
        if not (after := board.play_all(line)).finished:
            rules, tally = self.game.compiled, make_tally()
            set_position(rules, tally, after.positions[0])
            line += completing_moves(rules, tally, 1 - int(tally["turn"]))  # a block, and the win
        return tuple(line)
