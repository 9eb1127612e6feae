"""Minimax with nothing added, on sets of cells: what the engine must agree with."""

from functools import cache

from inarow.solver.scores import GUESS_LIMIT, WON


@cache
def plain_score(board, depth):
    if board.finished:
        return board.result(board.seat) * WON
    if depth == 0:
        lead = _potential(board, board.seat) - _potential(board, "xo"[board.seat == "x"])
        return -lead if board.game.misere else lead
    return max(plain_move_scores(board, depth).values())


def plain_move_scores(board, depth):
    scores = {move: -plain_score(board.play(move), depth - 1) for move in board.legal_moves}
    return {
        move: score - (score > GUESS_LIMIT) + (score < -GUESS_LIMIT)
        for move, score in scores.items()
    }


def _potential(board, seat):
    marks = board.marks
    rows = ([marks[cell] for cell in pattern] for pattern in board.game.patterns)
    return sum(1024 >> row.count(None) for row in rows if set(row) <= {seat, None})
