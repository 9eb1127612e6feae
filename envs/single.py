"""The Gymnasium environment: one agent against an opponent that is part of the environment."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from inarow.agents.players.protocol import ActionKind
from inarow.envs import contract
from inarow.envs.contract import NO_ACTION, Contract, IllegalMoves, Observation, SeatChoice, checked
from inarow.envs.dynamics import LAST_MOVE, LEGAL, OTHER, OWN, RESULT, GameState, forfeited
from inarow.envs.large import dynamics_for
from inarow.envs.opponents import HasOpponents, Opponent, Opponents, ask
from inarow.envs.rendering import RENDERING_METADATA, RenderMode, render
from inarow.game.arrays import LOSS, ONGOING, SEATS
from inarow.game.board import Board
from inarow.game.definition import Game


class BoardEnv(HasOpponents, gym.Env[Observation, Any]):
    """A step is the agent's move and the opponent's reply; the last one's reward is +1, 0 or -1.

    A masked-out action loses the game, or raises if `illegal_moves` is "raise".

    >>> from inarow.game.text.notation import parse_game
    >>> env = BoardEnv(parse_game("3x3"), {"random": 1, "perfect": 3})
    >>> observation, info = env.reset(seed=0, options={"position": "xx./oo./..."})
    >>> observation["action_mask"].tolist()
    [0, 0, 1, 0, 0, 1, 1, 1, 1]
    >>> env.step(2)[1:]
    (1.0, True, False, {'seat': 0, 'opponent_action': -1, 'illegal_move': False, 'opponent': 1})
    """

    metadata = RENDERING_METADATA
    render_mode: RenderMode | None
    # Drawn for each game:
    _opponent: Opponent
    _info: dict[str, Any]
    _reply_seed: int

    def __init__(
        self,
        game: Game,
        opponent: Opponents = "random",
        *,
        seat: SeatChoice = "x",
        actions: ActionKind = "cells",
        illegal_moves: IllegalMoves = "lose",
        render_mode: RenderMode | None = None,
        learner: str | None = None,
    ) -> None:
        self.game, self._learner = game, learner
        self._contract = Contract(game, actions)
        self.observation_space = self._contract.observation_space()
        self.action_space = self._contract.action_space()
        self.render_mode = render_mode and checked("render_mode", render_mode, RenderMode)
        self._seat_choice = checked("seat", seat, SeatChoice)
        self._illegal_moves = checked("illegal_moves", illegal_moves, IllegalMoves)
        self._dynamics = dynamics_for(self._contract)
        self._empty = self._dynamics.state_of(contract.start_board(game, None, seat))
        self._state = forfeited(self._empty)  # no move is legal until `reset`
        self.set_opponent(opponent)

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
        if seed is not None:
            super().reset(seed=seed)
        rng, seat = self.np_random, self._seat_choice
        if seat == "random":
            seat = SEATS[rng.random() < 0.5]
        opponents = self._mix.opponents
        drawn = self._mix.draw(rng, 1).item() if len(opponents) > 1 else 0
        opponent, opening = opponents[drawn], NO_ACTION
        if seat != first:
            state = self._dynamics.play(state, self._reply(opponent, state))
            opening = state[LAST_MOVE] % self._contract.action_count
        self._opponent, self._state = opponent, state
        self._info = {
            "seat": int(seat == "o"),
            "opponent_action": NO_ACTION,
            "illegal_move": False,
            "opponent": drawn,
        }
        self._seed_replies(rng)
        if self.render_mode == "human":
            self.render()
        info = self._info.copy()
        info["opponent_action"] = opening
        return self._observe(state), info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        state = self._state
        if not state[LEGAL]:
            raise ResetNeeded("No game is in progress: call reset() before step().")
        cell = self._dynamics.cell_of(state, action)
        if cell == NO_ACTION:
            return self._forfeit(action)
        if self._opponent is None:
            if self._np_random is not self._seeded_from:  # a copy was given its own generator
                self._seed_replies(self.np_random)
            state, observation = self._dynamics.play_against_random(state, cell, self._reply_seed)
        else:
            state, observation = self._play_against_opponent(state, cell)
        _, _, legal, last_move, result = self._state = state
        info = self._info.copy()
        if last_move != cell:
            info["opponent_action"] = last_move % self._contract.action_count
            result = -result
        if self.render_mode == "human":
            self.render()
        return observation, 0.0 if legal else float(result), not legal, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal moves, under the name that sb3-contrib's MaskablePPO asks for."""
        return self._observe(self._state)["action_mask"].view(bool)

    def render(self) -> Any:
        return render(self.board, self.render_mode)

    def _seed_replies(self, rng: np.random.Generator) -> None:
        """One draw serves all random replies of a game: a draw for each would slow every step."""
        self._seeded_from, self._reply_seed = rng, int(rng.random() * 2**53)

    def _observe(self, state: GameState) -> Observation:
        return self._dynamics.observe(state[OWN], state[OTHER], state[LEGAL])

    def _forfeit(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._illegal_moves == "raise":
            raise contract.masked_out(action)
        self._state = forfeited(self._state)
        if self.render_mode == "human":
            self.render()
        info = self._info | {"illegal_move": True}
        return self._observe(self._state), float(LOSS), True, False, info

    def _play_against_opponent(self, state: GameState, cell: int) -> tuple[GameState, Observation]:
        state = self._dynamics.play(state, cell)
        if state[RESULT] != ONGOING:
            return state, self._dynamics.observe(state[OTHER], state[OWN], 0)
        return self._dynamics.play_and_observe(state, self._reply(self._opponent, state))

    def _reply(self, opponent: Opponent, state: GameState) -> int:
        if opponent is None:
            return self._dynamics.random_cell(state, self.np_random.random())
        cell = ask(opponent, *self._dynamics.observe_as_player(state), self.np_random).item()
        if not (0 <= cell < self.game.cells and state[LEGAL] >> cell & 1):
            raise contract.masked_out(cell, "The opponent")
        return cell
