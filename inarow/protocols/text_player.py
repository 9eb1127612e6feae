"""`text:module:function`: a function from a prompt to a reply, such as a language model's."""

import re
from collections.abc import Callable

import numpy as np

from inarow.agents.players.protocol import FalliblePlayer, by_cell_or_column
from inarow.errors import InputError, notify
from inarow.game.arrays import FORFEIT, Actions, Masks, Observations
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.encoding import positions_of
from inarow.game.text.drawing import rules_in_words, shapes_in_words
from inarow.game.text.notation import cell_name, column_name, move_name

_LABEL = re.compile(r"\bmove[*_ ]*:", re.IGNORECASE)


class TextPlayer(FalliblePlayer):
    """Counts as deterministic, as any function does, unless it has `deterministic = False`."""

    answers_singly = True

    def __init__(self, reply_to: Callable[[str], str], game: Game) -> None:
        self._reply_to, self._game, self._has_erred = reply_to, game, False
        self.deterministic = getattr(reply_to, "deterministic", True)

    @by_cell_or_column
    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        boards = (Board.at(self._game, one) for one in positions_of(observations))
        return np.array([*map(self._move, boards)], np.int64)

    def _move(self, board: Board) -> int:
        if not isinstance(reply := self._reply_to(prompt_for(board)), str):
            raise InputError(f"A text player must return a string, not {reply!r:.100}.")
        if (move := move_in(reply, board)) is not None:
            return move
        fault = f"In {board}, a text player's reply names no legal move: {reply[-200:]!r}."
        if not self.may_forfeit:
            raise InputError(fault)
        if not self._has_erred:
            notify(f"{fault} Each such reply forfeits its game.")
        self._has_erred = True
        return FORFEIT


def prompt_for(board: Board) -> str:
    game = board.game
    heads = [str(c + 1) if game.gravity else column_name(c) for c in range(game.columns)]
    rows = [
        ["", *heads],
        *([str(number), *row] for number, row in enumerate(str(board).split("/"), start=1)),
    ]
    first = game.gravity and shapes_in_words(game) is not None  # row numbers would pass for moves
    kind = "column" if game.gravity else "cell"
    return "\n".join(
        [
            f"Two players take turns to mark a grid. {rules_in_words(game)} {_details(game)}",
            f"You are {board.seat}, and it is your turn. A dot is a free cell.",
            "",
            *(" ".join(f"{entry:>2}" for entry in row[first:]) for row in rows),
            "",
            f"Legal moves: {', '.join(_legal_moves(board))}",
            f'Choose the best one. End your reply with "Move:" and that {kind}.',
        ]
    )


def move_in(reply: str, board: Board) -> int | None:
    """The first move after the reply's last "Move:", or else the last that it names, if legal.

    >>> from inarow.game.text.notation import parse_game
    >>> move_in("Not a1. **Move:** B2, which beats c3.", Board(parse_game("3x3")))
    4
    """
    *before, last = _LABEL.split(reply.lower())
    on_the_board = {move_name(board.game, cell) for cell in range(board.game.cells)}
    named = [word for word in re.findall(r"[a-z0-9]+", last) if word in on_the_board]
    return _legal_moves(board).get(named[0 if before else -1]) if named else None


def _details(game: Game) -> str:
    if shapes_in_words(game):
        return "A row may run across, down or diagonally."

    def place(cell: int) -> str:
        row, column = divmod(cell, game.columns)
        return f"(row {row + 1}, column {column + 1})" if game.gravity else cell_name(game, cell)

    return f"They are: {'; '.join(' '.join(map(place, one)) for one in game.patterns)}."


def _legal_moves(board: Board) -> dict[str, int]:
    by_column = board.game.columns if board.game.gravity else board.game.cells
    ordered = sorted(board.legal_moves, key=lambda cell: cell % by_column)
    return {move_name(board.game, cell): cell for cell in ordered}
