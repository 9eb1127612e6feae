"""All that can be said about one position: its value, each move's result and the best line."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inarow.game.arrays import RESULT_NAMES, ResultName
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.kernels.clock import working_seconds
from inarow.solver.engine import BRISK_TIMING, FULL_TIMING, NO_TIMING, Engine
from inarow.solver.exact.search import DEEPENING_STEP
from inarow.solver.limits import TO_THE_END
from inarow.solver.scores import GUESS_LIMIT, UNFINISHED, WON, WON_SOMETIME


@dataclass(frozen=True)
class Solution:
    """Results are for the side to move. None stands for what was not asked or not established."""

    exact: bool  #: whether `value` is established
    value: ResultName | None
    moves: str | None  #: the board again: W, T or L after playing there, - where not legal
    plies: int | None  #: to the end, with fastest win and longest defence; None for a tie
    nodes: int
    seconds: float
    results: dict[int, ResultName | None]  #: by legal move, for when only some are established
    line: tuple[int, ...]  #: best play from here, as far as it was found; a guess unless `exact`


def search_solution(
    engine: Engine,
    board: Board,
    *,
    value_only: bool,
    distance: bool,
    depth: int | None,
    max_nodes: int,
) -> Solution:
    """By the exact search, or on a large board by forcing moves. See `inarow.solve`."""
    game = board.game
    search = BudgetedSearch(engine, max_nodes, board.ply + (depth or game.cells))
    engine.compile()
    started = working_seconds()
    score = search.score(board)
    timed = search.score(board, timing=FULL_TIMING) if distance and score else None
    may_win_quietly = not (engine.is_exact or score)
    results = search.results(board) if may_win_quietly or not value_only else {}
    first: list[int] = []
    if score is None and "win" in results.values():  # by a move that is not forcing itself
        score, first = WON_SOMETIME, [move for move in results if results[move] == "win"][:1]
    timing = FULL_TIMING if distance else BRISK_TIMING
    line = () if value_only else (*first, *search.line(board.play_all(first), timing))
    results = {} if value_only else results | implied_results(board, _name(score), line)
    return Solution(
        exact=score is not None,
        value=_name(score),
        moves=draw_results(game, results) if not value_only else None,
        plies=WON - abs(timed) if timed and abs(timed) > WON_SOMETIME else None,
        nodes=engine.nodes,
        seconds=working_seconds() - started,
        results=results,
        line=line,
    )


@dataclass
class BudgetedSearch:
    """Searches that share one budget, and that all look as far as the same ply."""

    engine: Engine
    max_nodes: int
    last_ply: int

    def score(
        self, board: Board, timing: NDArray[np.int64] = NO_TIMING, share: int = 1
    ) -> int | None:
        """The score if it can be proven with one `share` of the nodes that are left."""
        if board.finished:
            return board.result(board.seat) * WON
        score, _ = self._search(board, timing, share, choose=False)
        proven = self._depth(board) == TO_THE_END or abs(score) > GUESS_LIMIT
        return score if proven and score != UNFINISHED else None

    def results(self, board: Board) -> dict[int, ResultName | None]:
        results: dict[int, ResultName | None] = dict.fromkeys(board.legal_moves)
        # At first, no hard move may starve the easy ones. Only an exact search gains by more.
        shares = [len(results), 1] if self.engine.is_exact else [len(results)]
        for share in shares:
            for move in [move for move, result in results.items() if result is None]:
                reply = self.score(board.play(move), share=share)
                results[move] = _name(reply and -reply)
        return results

    def line(self, board: Board, timing: NDArray[np.int64]) -> tuple[int, ...]:
        line = []
        while not board.finished and board.ply < self.last_ply:
            score, actions = self._search(board, timing, share=1, choose=True)
            if score == UNFINISHED:
                break
            line.append(int(actions[0]))
            board = board.play(line[-1])
        return tuple(line)

    def _depth(self, board: Board) -> int:
        return TO_THE_END if self.last_ply >= board.game.cells else self.last_ply - board.ply

    def _search(
        self, board: Board, timing: NDArray[np.int64], share: int, choose: bool
    ) -> tuple[int, NDArray[np.int64]]:
        depth, seeds = self._depth(board), np.zeros(int(choose), np.int64)
        for step in [depth] if depth == TO_THE_END else range(depth, -1, -DEEPENING_STEP)[::-1]:
            nodes = (self.max_nodes - self.engine.nodes) // share
            scores, actions = self.engine.search(
                board.positions, step, timing=timing, max_nodes=nodes, seeds=seeds
            )
            if abs(scores[0]) > GUESS_LIMIT:
                break
        return int(scores[0]), actions


def implied_results(
    board: Board, value: ResultName | None, line: tuple[int, ...]
) -> dict[int, ResultName | None]:
    """The results that follow from the position's, though a move's share of nodes fell short."""
    moves = board.legal_moves if value == "loss" else line[:1]
    return dict.fromkeys(moves, value) if value else {}


def _name(score: int | None) -> ResultName | None:
    return None if score is None else RESULT_NAMES[int(np.sign(score))]


def draw_results(game: Game, results: dict[int, ResultName | None]) -> str | None:
    """None unless all are established."""
    if None in results.values():
        return None
    letters = [(results.get(cell) or "-")[0].upper() for cell in range(game.cells)]
    return "/".join(map("".join, np.reshape(letters, game.shape)))
