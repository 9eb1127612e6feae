"""What the Gymnasium, vector and PettingZoo environments share: spaces, settings and errors."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias, TypeVar, get_args

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from inarow.errors import InputError, suggestion
from inarow.game.arrays import Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.notation import cell_name, parse_position

Choice = TypeVar("Choice")

#: "observation", the grid with the observer's marks in plane 0, and "action_mask".
Observation: TypeAlias = dict[str, NDArray[np.int8]]
SeatChoice: TypeAlias = Seat | Literal["random"]
#: What a move on a masked-out cell does.
IllegalMoves: TypeAlias = Literal["lose", "raise"]

#: In `info["opponent_action"]`, after a step in which the opponent did not move.
NO_ACTION = -1


def observation_space(game: Game) -> spaces.Space[Any]:
    return spaces.Dict(
        observation=spaces.Box(0, 1, (*game.shape, 2), np.int8),
        action_mask=spaces.Box(0, 1, (game.cells,), np.int8),
    )


def checked(name: str, value: Choice, choices: Any) -> Choice:
    """`value`, if the type `choices`, a Literal or a union of them, allows it."""
    allowed = [text for part in get_args(choices) for text in get_args(part) or [part]]
    if value not in allowed:
        raise InputError(f"{name} cannot be {value!r}. {suggestion(str(value), allowed)}")
    return value


def start_board(game: Game, options: Mapping[str, Any] | None, seat: SeatChoice | None) -> Board:
    """Where `reset` starts. An agent in `seat`, if there is one, must be sure to get a move."""
    position = (options or {}).get("position")
    board = Board(game) if position is None else parse_position(game, str(position))
    if board.finished:
        raise InputError(f"Cannot start from {board}: that game is over.")
    if seat not in (None, board.seat):
        for cell in board.legal_moves:
            if board.play(cell).finished:
                raise InputError(
                    f"Cannot start from {board} with seat={seat!r}: {board.seat} could end the "
                    f"game on {cell_name(game, cell)} before the agent moves."
                )
    return board


def outside_space(action: object, cells: int) -> InputError:
    return InputError(f"An action is a whole number from 0 to {cells - 1}, not {action!r}.")


def masked_out(action: object, who: str = "The agent") -> InputError:
    return InputError(f"{who} chose action {action}, which its mask rules out.")
