"""The PettingZoo environment: two agents take turns. It needs the `pettingzoo` extra."""

from typing import Any

from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv

from inarow.agents.players.protocol import ActionKind
from inarow.envs import contract
from inarow.envs.contract import NO_ACTION, Contract, IllegalMoves, Observation, checked
from inarow.envs.dynamics import LEGAL, OTHER, OWN, RESULT, GameState, forfeited
from inarow.envs.large import dynamics_for
from inarow.envs.rendering import RENDERING_METADATA, RenderMode, render
from inarow.errors import InputError
from inarow.game.arrays import LOSS, ONGOING
from inarow.game.board import Board
from inarow.game.definition import Game

#: x and o, named as in PettingZoo's tictactoe_v3 and in its connect_four_v3.
AGENTS = {"cells": ("player_1", "player_2"), "columns": ("player_0", "player_1")}
MAX_SCREEN_PIXELS = 4096


class BoardAECEnv(AECEnv):
    """Any game with the agents, spaces and rewards of PettingZoo's `tictactoe_v3`, or with
    those of `connect_four_v3` if `actions` is "columns".

    A masked-out action ends the game with -1 for its maker and 0 for the other, as there, or
    raises if `illegal_moves` is "raise".
    """

    metadata = RENDERING_METADATA | {"name": "inarow_v1", "is_parallelizable": False}
    agents: list[str]
    agent_selection: str
    terminations: dict[str, bool]
    infos: dict[str, dict[str, Any]]
    _state: GameState
    _turn: int  # 0 for x, 1 for o

    def __init__(
        self,
        game: Game,
        *,
        actions: ActionKind = "cells",
        illegal_moves: IllegalMoves = "lose",
        render_mode: RenderMode | None = None,
        screen_height: int | None = None,
    ) -> None:
        super().__init__()
        tallest = MAX_SCREEN_PIXELS * game.rows // max(game.shape)
        if screen_height is not None and screen_height not in range(game.rows, tallest + 1):
            raise InputError(f"screen_height must be from {game.rows} to {tallest} pixels.")
        self.game, self.screen_height = game, screen_height
        self.render_mode = render_mode and checked("render_mode", render_mode, RenderMode)
        self._contract = Contract(game, actions)
        self.possible_agents = agents = list(AGENTS[actions])
        self.observation_spaces = {agent: self._contract.observation_space() for agent in agents}
        self.action_spaces = {agent: self._contract.action_space() for agent in agents}
        self._illegal_moves = checked("illegal_moves", illegal_moves, IllegalMoves)
        self._dynamics, self._empty = dynamics_for(self._contract), Board(game)
        self._start(self._empty)

    @property
    def board(self) -> Board:
        """The present position."""
        return self._dynamics.board_of(self._state)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start on the empty board, or at `options["position"]`. Nothing here is random."""
        self._start(contract.start_board(self.game, options, None) if options else self._empty)
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Observation:
        state = self._state
        if self.possible_agents.index(agent) == self._turn:
            return self._dynamics.observe(state[OWN], state[OTHER], state[LEGAL])
        return self._dynamics.observe(state[OTHER], state[OWN], 0)

    def step(self, action: Any) -> None:
        if not self.agents:
            raise ResetNeeded("No game is in progress: call reset() before step().")
        agent, state = self.agent_selection, self._state
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        cell = self._dynamics.cell_of(state, action)
        if cell != NO_ACTION:
            self._state, self._turn = self._dynamics.play(state, cell), 1 - self._turn
            self.agent_selection = self.possible_agents[self._turn]
            if (result := self._state[RESULT]) != ONGOING:
                self._end({agent: result, self.agent_selection: -result})
        elif self._illegal_moves == "raise":
            raise contract.masked_out(action, agent)
        else:
            self._state = forfeited(state)
            self.infos[agent] = self.infos[agent] | {"illegal_move": True}
            self._end({agent: LOSS})
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        return render(self.board, self.render_mode, self.screen_height)

    def close(self) -> None:
        """There is nothing to release."""

    def _start(self, board: Board) -> None:
        self._state, self._turn = self._dynamics.state_of(board), board.ply % 2
        self.agents = agents = self.possible_agents.copy()
        self.agent_selection = agents[self._turn]
        self._skip_agent_selection = None
        self.rewards, self._cumulative_rewards = dict.fromkeys(agents, 0), dict.fromkeys(agents, 0)
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = dict.fromkeys(agents, False)
        self.infos = {
            agents[0]: {"seat": 0, "illegal_move": False},
            agents[1]: {"seat": 1, "illegal_move": False},
        }

    def _end(self, rewards: dict[str, int]) -> None:
        self.rewards = self.rewards | rewards
        self.terminations = dict.fromkeys(self.agents, True)
        self._accumulate_rewards()
