"""The Gymnasium environment: one agent against an opponent that is part of the environment."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from inarow.agents.players.protocol import Player
from inarow.envs import contract
from inarow.envs.contract import NO_ACTION, IllegalMoves, Observation, SeatChoice, checked
from inarow.envs.dynamics import (
    LAST_MOVE,
    LEGAL,
    OTHER,
    OWN,
    RESULT,
    Dynamics,
    GameState,
    forfeited,
)
from inarow.envs.rendering import RENDERING_METADATA, RenderMode, render
from inarow.game import batch
from inarow.game.arrays import LOSS, ONGOING, SEATS, Seat
from inarow.game.board import Board
from inarow.game.definition import Game


class BoardEnv(gym.Env[Observation, Any]):
    """A step is the agent's move and the opponent's reply; the last one's reward is +1, 0 or -1.

    With no `opponent`, the replies are uniformly random. A move on a masked-out cell loses the
    game, or raises if `illegal_moves` is "raise".

    >>> from inarow.game.notation import parse_game
    >>> env = BoardEnv(parse_game("3x3"))
    >>> observation, info = env.reset(seed=0, options={"position": "xx./oo./..."})
    >>> observation["action_mask"].tolist()
    [0, 0, 1, 0, 0, 1, 1, 1, 1]
    >>> env.step(2)[1:]
    (1.0, True, False, {'seat': 'x', 'opponent_action': -1, 'illegal_move': False})
    """

    metadata = RENDERING_METADATA
    render_mode: RenderMode | None

    def __init__(
        self,
        game: Game,
        opponent: Player | None = None,
        *,
        seat: SeatChoice = "x",
        illegal_moves: IllegalMoves = "lose",
        render_mode: RenderMode | None = None,
    ) -> None:
        self.game, self.opponent = game, opponent
        self.observation_space = contract.observation_space(game)
        self.action_space = gym.spaces.Discrete(game.cells)
        self.render_mode = render_mode and checked("render_mode", render_mode, RenderMode)
        self._seat_choice = checked("seat", seat, SeatChoice)
        self._illegal_moves = checked("illegal_moves", illegal_moves, IllegalMoves)
        self._dynamics = Dynamics(game)
        self._empty = self._dynamics.state_of(contract.start_board(game, None, seat))
        self._seat: Seat = "x"
        self._game_seed = 0
        self._state = forfeited(self._empty)  # no move is legal until `reset`

    @property
    def board(self) -> Board:
        """The present position."""
        return self._dynamics.board_of(self._state)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start on the empty board, or at `options["position"]`, and let the opponent open."""
        state, first = self._empty, "x"
        if options:
            board = contract.start_board(self.game, options, self._seat_choice)
            state, first = self._dynamics.state_of(board), board.seat
        super().reset(seed=seed)
        rng, seat = self.np_random, self._seat_choice
        if seat == "random":
            seat = SEATS[rng.random() < 0.5]
        if seat != first:
            state = self._reply(state)
        self._seat, self._state, self._game_seed = seat, state, int(rng.random() * 2**53)
        if self.render_mode == "human":
            self.render()
        info = {"seat": seat, "opponent_action": state[LAST_MOVE], "illegal_move": False}
        return self._observe(state), info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        state = self._state
        if not state[LEGAL]:
            raise ResetNeeded("No game is in progress: call reset() before step().")
        cell = self._dynamics.cell_of(action)
        if not state[LEGAL] >> cell & 1:
            return self._forfeit(cell)
        if self.opponent is None:
            state, observation = self._dynamics.play_against_random(state, cell, self._game_seed)
        else:
            state, observation = self._play_against_opponent(state, cell)
        _, _, legal, last_move, result = self._state = state
        if last_move == cell:
            reply, reward = NO_ACTION, result
        else:
            reply, reward = last_move, 0 if legal else -result
        if self.render_mode == "human":
            self.render()
        info = {"seat": self._seat, "opponent_action": reply, "illegal_move": False}
        return observation, float(reward), not legal, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal moves, under the name that sb3-contrib's MaskablePPO asks for."""
        return self._observe(self._state)["action_mask"].view(bool)

    def render(self) -> Any:
        return render(self.board, self.render_mode)

    def _observe(self, state: GameState) -> Observation:
        return self._dynamics.observe(state[OWN], state[OTHER], state[LEGAL])

    def _forfeit(self, cell: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._illegal_moves == "raise":
            raise contract.masked_out(cell)
        self._state = forfeited(self._state)
        if self.render_mode == "human":
            self.render()
        info = {"seat": self._seat, "opponent_action": NO_ACTION, "illegal_move": True}
        return self._observe(self._state), float(LOSS), True, False, info

    def _play_against_opponent(self, state: GameState, cell: int) -> tuple[GameState, Observation]:
        state = self._dynamics.play(state, cell)
        if state[RESULT] != ONGOING:
            return state, self._dynamics.observe(state[OTHER], state[OWN], 0)
        state = self._reply(state)
        return state, self._observe(state)

    def _reply(self, state: GameState) -> GameState:
        if self.opponent is None:
            return self._dynamics.play_at_random(state, self.np_random)
        grid, mask = self._observe(state).values()
        actions = self.opponent.act(grid[None], mask[None], self.np_random)
        cell = batch.as_actions(actions, 1).item()
        if not (0 <= cell < len(mask) and state[LEGAL] >> cell & 1):
            raise contract.masked_out(cell, "The opponent")
        return self._dynamics.play(state, cell)
