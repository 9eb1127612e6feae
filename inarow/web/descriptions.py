"""Games as the page draws them, so that it needs to know no rules."""

import hashlib
from itertools import accumulate
from typing import Any

from inarow.evaluation.judges.choice import judge_of
from inarow.game.arrays import MAX_SIDE
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.drawing import rules_in_words
from inarow.game.text.loading import dump_game
from inarow.game.text.notation import column_name, move_name
from inarow.game.text.titles import title_of
from inarow.protocols.gomocup import is_five_in_a_row
from inarow.protocols.records.piskvork import LEAST_USUAL_SIDE
from inarow.solver.exact.connect_four_book import missing_book_advice
from inarow.web.naming import look_of, place_name, seat_names


def size_of(game: Game) -> str:
    return f"{game.rows}x{game.columns}"


def fingerprint(game: Game) -> str:
    """The same for games with the same rules, whatever their names."""
    rules = game.shape, game.patterns, game.misere, game.gravity
    return hashlib.sha256(repr(rules).encode()).hexdigest()[:8]


def endings_for(game: Game) -> list[str]:
    """Those of the files that can hold it. SGF and psq tell only a size, so they mean Gomoku."""
    if max(game.shape) > MAX_SIDE:
        return []
    endings = [".sgf", ".psq"] if min(game.shape) >= LEAST_USUAL_SIDE else [".sgf"]
    return endings * is_five_in_a_row(game) + [".jsonl"]


def describe_game(game: Game, moves: list[int]) -> dict[str, Any]:
    """The grid, and the position before any move and after each."""
    boards = accumulate(moves, Board.play, initial=Board(game))
    return {
        "title": title_of(game),
        "look": look_of(game),
        "seats": seat_names(game),
        "size": size_of(game),
        "large": game.is_large,
        "exact": judge_of(game).is_exact,
        "fingerprint": fingerprint(game),
        "own_patterns": not isinstance(dump_game(game), str),
        "rules": rules_in_words(game),
        "advice": missing_book_advice(game),
        "endings": endings_for(game),
        "rows": ["" if game.gravity else str(row + 1) for row in range(game.rows)],
        "columns": [str(n + 1) if game.gravity else column_name(n) for n in range(game.columns)],
        "cells": [place_name(game, cell) for cell in range(game.cells)],
        "move_names": [move_name(game, cell) for cell in range(game.cells)],
        "moves": moves,
        "positions": [_describe_position(board) for board in boards],
    }


def _describe_position(board: Board) -> dict[str, Any]:
    return {
        "marks": board.marks,
        "seat": board.seat,
        "result": board.outcome,
        "last_move": board.last_move,
        "line": board.completed_cells,
        "plays": _plays(board),
    }


def _plays(board: Board) -> list[int | None]:
    """The move that a click on each cell makes: under gravity, the mark falls down its column."""
    game, legal = board.game, board.legal_moves
    if not game.gravity:
        return [cell if cell in legal else None for cell in range(game.cells)]
    landings = {move % game.columns: move for move in legal}
    return [landings.get(cell % game.columns) for cell in range(game.cells)]
