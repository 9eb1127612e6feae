"""What play in the terminal and in the browser share: programs that answer in time."""

from dataclasses import dataclass

import numpy as np

from inarow.agents.players.protocol import Player, as_player
from inarow.errors import InputError
from inarow.game.board import Board
from inarow.game.playout import moves_of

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
    (move,) = moves_of(board.game, player.act, board.positions, rng).tolist()
    search = as_player(player).search
    return Choice(move, guess=bool(search and search.guessed))


def depth_reached(player: Player | None) -> int:
    """How far `player` has looked, so far, for the move that it is choosing; 0 if it does not."""
    search = player and as_player(player).search
    return search.depth_reached if search else 0
