"""Small players for the tests, and a naive walk to hold the compiled one against."""

from functools import cache

import numpy as np

from inarow.game.board import Board
from inarow.game.encoding import positions_of
from inarow.game.moves import best_moves
from inarow.solver.solver import Solver


class Greedy:
    deterministic = True

    def act(self, observations, masks, rng=None):
        return best_moves(self.scores(observations, masks), masks)


class Arbitrary(Greedy):
    """A fixed policy that has unrelated scores, from 0 to 1, in every position."""

    def __init__(self, seed=0):
        self.seed = seed

    def scores(self, observations, masks):
        # Not a matrix product, whose rounding can depend on the size of the batch.
        keys = (positions_of(observations) * [12.9898, 78.233]).sum(axis=1) + self.seed
        return np.sin(keys[:, None] + np.arange(masks.shape[1]) * 37.719) * 43758.5453 % 1


@cache
def naive_value(board):
    if board.finished:
        return board.result(board.seat)
    return max(-naive_value(board.play(move)) for move in board.legal_moves)


def naive_ends(game, player, seat, tolerance=0, start=None):
    """Every finished board that an opponent can reach, one position at a time."""
    ends, seen, pending = set(), set(), [start or Board(game)]
    while pending:
        board = pending.pop()
        if board.finished:
            ends.add(board)
        elif board not in seen:
            seen.add(board)
            pending += [board.play(move) for move in _moves(board, player, seat, tolerance)]
    return ends


def _moves(board, player, seat, tolerance):
    if board.seat != seat:
        return board.legal_moves
    if not tolerance:
        return player.act(*board.observe()).tolist()
    scores = player.scores(*board.observe())[0].astype(np.float32).astype(float)
    best = max(scores[move] for move in board.legal_moves)
    return [move for move in board.legal_moves if scores[move] >= best - tolerance]


class Flawless(Greedy):
    """Plays the lowest cell that keeps the value. `planted` maps a board to a move made instead."""

    def __init__(self, game, planted=None, margin=9):
        self.solver, self.planted, self.margin = Solver(game), planted or {}, margin

    def scores(self, observations, masks):
        positions = positions_of(observations)
        scores = self.solver.move_values(positions) - np.arange(masks.shape[1]) / 100
        for board, move in self.planted.items():
            here = (positions == board.positions).all(axis=1)
            scores[here, move] = scores[here].max(axis=1) + self.margin
        return scores
