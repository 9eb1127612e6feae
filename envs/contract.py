"""What the Gymnasium, vector and PettingZoo environments share: spaces, settings and errors."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias, TypeVar, get_args

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from inarow.agents.players.protocol import ActionKind
from inarow.errors import InputError, suggestion
from inarow.game.arrays import Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.notation import cell_name, parse_position

Choice = TypeVar("Choice")

#: "observation", the grid with the observer's marks in plane 0, and "action_mask".
Observation: TypeAlias = dict[str, NDArray[np.int8]]
SeatChoice: TypeAlias = Seat | Literal["random"]
#: What a masked-out action does.
IllegalMoves: TypeAlias = Literal["lose", "raise"]

#: In `info["opponent_action"]`, after a step in which the opponent did not move.
NO_ACTION = -1


class Contract:
    """The form of an environment's actions and observations."""

    def __init__(self, game: Game, actions: ActionKind) -> None:
        self.game = game
        self.by_column = checked("actions", actions, ActionKind) == "columns"
        if self.by_column and not game.gravity:
            raise InputError(f'actions="columns" needs a game with gravity, which {game} lacks.')
        #: A move on `cell` is the action `cell % action_count`.
        self.action_count = game.columns if self.by_column else game.cells
        #: The cells that action 0 stands for. Those of any other lie that many further on.
        self.span = range(0, game.cells, self.action_count)

    def action_space(self) -> spaces.Discrete:
        return spaces.Discrete(self.action_count)

    def observation_space(self) -> spaces.Space[Any]:
        grid = spaces.Box(0, 1, (*self.game.shape, 2), np.int8)
        mask = spaces.Box(0, 1, (self.action_count,), np.int8)
        return spaces.Dict({"action_mask": mask, "observation": grid})

    def outside_space(self, action: object) -> InputError:
        last = self.action_count - 1
        return InputError(f"An action is a whole number from 0 to {last}, not {action!r}.")


def checked(name: str, value: Choice, choices: Any) -> Choice:
    """`value`, if the type `choices`, a Literal or a union of them, allows it."""
    allowed = [text for part in get_args(choices) for text in get_args(part) or [part]]
    if value not in allowed:
        hint = suggestion(str(value), map(str, allowed))
        raise InputError(f"{name} cannot be {value!r}. {hint}")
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


def masked_out(action: object, who: str = "The agent") -> InputError:
    return InputError(f"{who} chose action {action}, which its mask rules out.")
