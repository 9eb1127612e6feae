"""All that can be said about one position: its value, each move's result and the best line."""

import time
from dataclasses import dataclass

import numpy as np

from inarow.agents.minimax.engine import (
    DEFAULT_MAX_NODES,
    DEFAULT_TABLE_MB,
    FULL_TIMING,
    NO_TIMING,
    UNLIMITED_NODES,
    Engine,
    check_range,
)
from inarow.agents.minimax.players import BRISK_TIMING
from inarow.agents.minimax.root import TO_THE_END
from inarow.agents.minimax.scores import GUESS_LIMIT, UNFINISHED, WON, WON_SOMETIME
from inarow.envs.arrays import RESULT_NAMES, ResultName
from inarow.envs.bits import MAX_CELLS
from inarow.envs.board import Board
from inarow.envs.game import Game
from inarow.envs.notation import parse_game, parse_position


@dataclass(frozen=True)
class Solution:
    """Results are for the side to move. None stands for what was not asked or not established."""

    exact: bool  #: whether `value` is established
    value: ResultName | None
    moves: str | None  #: the board again: W, T or L after playing there, - where not legal
    plies: int | None  #: to the end, with fastest win and longest defence; None for a tie
    nodes: int
    seconds: float
    results: dict[int, ResultName | None]  #: by legal move, so far as established
    line: tuple[int, ...]  #: best play from here; a guess unless `exact`


def solve(
    game: Game | str,
    position: str | Board | None = None,
    *,
    value_only: bool = False,
    distance: bool = False,
    book: bool = True,
    depth: int | None = None,
    max_nodes: int = DEFAULT_MAX_NODES,
    table_mb: float = DEFAULT_TABLE_MB,
    threads: int = 1,
) -> Solution:
    """Solve a position, by default the empty board.

    >>> solution = solve("3x3", "oox/x../x..", distance=True)
    >>> solution.value, solution.moves, solution.plies
    ('win', '---/-WL/-LL', 3)
    """
    game = parse_game(game) if isinstance(game, str) else game
    board = parse_position(game, position) if isinstance(position, str) else position or Board(game)
    check_range("The node budget", max_nodes, 1, UNLIMITED_NODES)
    if depth is not None:
        check_range("The depth", depth, 1, MAX_CELLS)
    engine = Engine(game, book=book, table_mb=table_mb, threads=threads)
    engine.search(board.positions[:0])
    started = time.perf_counter()
    reach = TO_THE_END if depth is None or depth >= game.cells - board.ply else depth

    def score_of(board: Board, reach: int, timing: np.ndarray) -> int | None:
        if board.finished:
            return board.result(board.seat) * WON
        budget = max(max_nodes - engine.nodes, 0)
        score = int(engine.search(board.positions, reach, timing=timing, max_nodes=budget)[0][0])
        known = reach == TO_THE_END or abs(score) > GUESS_LIMIT
        return score if known and score != UNFINISHED else None

    score = score_of(board, reach, FULL_TIMING if distance else NO_TIMING)
    results: dict[int, ResultName | None] = {}
    line: list[int] = []
    moves = None
    if not value_only:
        for cell in board.legal_moves:
            reply = score_of(board.play(cell), reach - (reach != TO_THE_END), NO_TIMING)
            results[cell] = None if reply is None else RESULT_NAMES[-int(np.sign(reply))]
        if None not in results.values():
            letters = [(results.get(cell) or "-")[0].upper() for cell in range(game.cells)]
            moves = "/".join(map("".join, np.reshape(letters, game.shape)))
        ahead, timing = board, FULL_TIMING if distance else BRISK_TIMING
        while not ahead.finished and len(line) < reach:
            found, actions = engine.search(
                ahead.positions,
                reach if reach == TO_THE_END else reach - len(line),
                timing=timing,
                max_nodes=max(max_nodes - engine.nodes, 0),
                seeds=np.zeros(1, np.int64),
            )
            if found[0] == UNFINISHED:
                break
            line.append(int(actions[0]))
            ahead = ahead.play(line[-1])
    return Solution(
        exact=score is not None,
        value=None if score is None else RESULT_NAMES[int(np.sign(score))],
        moves=moves,
        plies=WON - abs(score) if distance and score and abs(score) > WON_SOMETIME else None,
        nodes=engine.nodes,
        seconds=time.perf_counter() - started,
        results=results,
        line=tuple(line),
    )
