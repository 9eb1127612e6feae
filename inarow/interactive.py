"""What play in the terminal and in the browser share: programs that answer in time, and words."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from inarow.agents.players.protocol import Player, as_player
from inarow.errors import InputError
from inarow.game.arrays import Seat
from inarow.game.board import Board
from inarow.game.definition import Game, lines, squares

#: The longest that a program thinks about a move or a hint, unless the user says otherwise.
SECONDS = 5.0
MAX_SECONDS = 3600


@dataclass(frozen=True)
class Choice:
    move: int
    guess: bool  #: whether `perfect` ran out of time before it had an exact answer


def check_seconds(seconds: float) -> None:
    if not 0.01 <= seconds <= MAX_SECONDS:
        raise InputError(
            f"Thinking time must be from 0.01 to {MAX_SECONDS} seconds, not {seconds}."
        )


def within(seconds: float, player: Player) -> Player:
    """`player`, with a limit on its thinking time if it searches and has none of its own."""
    if (search := as_player(player).search) and search.seconds is None:
        search.seconds = seconds
    return player


def choose(player: Player, board: Board, rng: np.random.Generator | None = None) -> Choice:
    move = int(player.act(*board.observe(), rng)[0])
    search = as_player(player).search
    return Choice(move, guess=bool(search and search.guessed))


def depth_reached(player: Player | None) -> int:
    """How far `player` has looked, so far, for the move that it is choosing; 0 if it does not."""
    search = player and as_player(player).search
    return search.depth_reached if search else 0


def outcome(board: Board) -> Seat | Literal["tie"] | None:
    """Whose score a game adds to; None while it goes on."""
    return (board.winner or "tie") if board.finished else None


def rules_in_words(game: Game) -> str:
    """A sentence or two for someone about to play.

    >>> from inarow.game.notation import parse_game
    >>> rules_in_words(parse_game("5x5+squares"))
    'Get 4 in a row or a 2x2 square to win.'
    >>> rules_in_words(parse_game("3x3+misere+gravity"))
    'Get 3 in a row and you lose. Marks fall to the bottom of their column.'
    """
    ending = "and you lose" if game.misere else "to win"
    falling = " Marks fall to the bottom of their column." if game.gravity else ""
    return f"Get {_goal(game)} {ending}.{falling}"


def _goal(game: Game) -> str:
    for length in {len(pattern) for pattern in game.patterns}:
        runs = [*lines(*game.shape, length)]
        for extra, words in ([], ""), ([*squares(*game.shape)], " or a 2x2 square"):
            with suppress(InputError):  # no run of this length fits
                if Game(*game.shape, runs + extra).patterns == game.patterns:
                    return f"{length} in a row{words}"
    return f"one of the game's own {len(game.patterns)} patterns"
