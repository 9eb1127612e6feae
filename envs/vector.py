"""The native Gymnasium vector environment: many games of `BoardEnv` as arrays."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from inarow.agents.players.protocol import Player
from inarow.envs import contract
from inarow.envs.contract import NO_ACTION, IllegalMoves, Observation, SeatChoice, checked
from inarow.envs.rendering import RENDERING_METADATA, RenderMode, render
from inarow.errors import InputError
from inarow.game import batch
from inarow.game.arrays import LOSS, ONGOING, SEATS, Actions, Positions, Results, for_other_side
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.encoding import grids, masks_of
from inarow.game.rules import Rules, legal_moves, move_result
from inarow.kernels.bits import count_cells, has_cell
from inarow.kernels.jit import kernel, no_alloc_kernel

MAX_ENVS = 2**22

Flags = NDArray[np.bool_]


class _Games:
    """The state of every game, as its agent sees it. A step works on a copy, in case it fails."""

    def __init__(self, count: int) -> None:
        self.marks = batch.empty_positions(count)  # the agent's, then the opponent's
        self.results = np.full(count, LOSS, np.int8)
        self.seats = np.zeros(count, np.int8)
        self.last_moves = np.full(count, NO_ACTION)

    def copy(self) -> "_Games":
        games = _Games(0)
        vars(games).update({name: array.copy() for name, array in vars(self).items()})
        return games


class BoardVectorEnv(VectorEnv):
    """`num_envs` games under the contract of `BoardEnv`, with one call to the opponent a step.

    The step after a game's last ignores its action and starts a game on the empty board.

    >>> from inarow.game.notation import parse_game
    >>> envs = BoardVectorEnv(2, parse_game("3x3"))
    >>> observations, infos = envs.reset(seed=0, options={"position": "xx./oo./..."})
    >>> envs.step([2, 5])[1:3]
    (array([1., 0.], dtype=float32), array([ True, False]))
    """

    metadata = RENDERING_METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    render_mode: RenderMode | None

    def __init__(
        self,
        num_envs: int,
        game: Game,
        opponent: Player | None = None,
        *,
        seat: SeatChoice = "x",
        illegal_moves: IllegalMoves = "lose",
        render_mode: RenderMode | None = None,
    ) -> None:
        if not (isinstance(num_envs, int | np.integer) and 1 <= num_envs <= MAX_ENVS):
            raise InputError(f"num_envs must be from 1 to {MAX_ENVS:,}, not {num_envs!r}.")
        self.num_envs, self.game, self.opponent = int(num_envs), game, opponent
        self.single_observation_space = contract.observation_space(game)
        self.single_action_space = gym.spaces.Discrete(game.cells)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.render_mode = render_mode and checked("render_mode", render_mode, RenderMode)
        self._seat_choice = checked("seat", seat, SeatChoice)
        self._illegal_moves = checked("illegal_moves", illegal_moves, IllegalMoves)
        self._empty = contract.start_board(game, None, seat)
        self._games: _Games | None = None

    @property
    def boards(self) -> list[Board]:
        """The present positions."""
        games, boards = self._started_games(), []
        for marks, seat, last in zip(games.marks, games.seats, games.last_moves, strict=True):
            own, other = marks.tolist()
            if Board(self.game, own, other).seat != SEATS[seat]:
                own, other = other, own
            boards.append(Board(self.game, own, other, None if last == NO_ACTION else int(last)))
        return boards

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Restart all games, or those in `options["reset_mask"]`, at `options["position"]` if set.

        All games share one random stream, so a list of seeds counts as one seed.
        """
        board = contract.start_board(self.game, options, self._seat_choice)
        if options and "reset_mask" in options:
            games, starting = self._started_games().copy(), np.asarray(options["reset_mask"])
            if starting.dtype != bool or starting.shape != (self.num_envs,):
                raise InputError(f"reset_mask must be an array of {self.num_envs} booleans.")
        else:
            games, starting = _Games(self.num_envs), np.ones(self.num_envs, bool)
        if isinstance(seed, Sequence):
            seed = int(np.random.SeedSequence(seed).generate_state(1)[0])
        super().reset(seed=seed)
        replying = np.zeros(self.num_envs, bool)
        self._start(games, starting, board, replying)
        return self._finish_turn(games, replying, illegal=np.zeros(self.num_envs, bool))

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float32], Flags, Flags, dict[str, Any]]:
        games, cells = self._started_games().copy(), batch.as_actions(actions, self.num_envs)
        starting = games.results != ONGOING
        illegal = _agents_move(self.game.rules, games.marks, games.results, games.last_moves, cells)
        if illegal.any():
            self._check_illegal(cells[illegal])
        replying = games.results == ONGOING
        self._start(games, starting, self._empty, replying)
        observations, infos = self._finish_turn(games, replying, illegal)
        terminated = games.results != ONGOING
        rewards = (games.results * terminated).astype(np.float32)
        return observations, rewards, terminated, np.zeros(self.num_envs, bool), infos

    def action_masks(self) -> Flags:
        """(num_envs, cells): the legal moves."""
        return self._masks(self._started_games()).view(bool)

    def render(self) -> Any:
        return self.render_mode and tuple(render(board, self.render_mode) for board in self.boards)

    def _started_games(self) -> _Games:
        if self._games is None:
            raise ResetNeeded("No games are in progress: call reset() first.")
        return self._games

    def _check_illegal(self, actions: Actions) -> None:
        outside = actions[(actions < 0) | (actions >= self.game.cells)]
        if len(outside):
            raise contract.outside_space(int(outside[0]), self.game.cells)
        if self._illegal_moves == "raise":
            raise contract.masked_out(actions[0])

    def _start(self, games: _Games, starting: Flags, board: Board, replying: Flags) -> None:
        """Put the `starting` games at `board`, and add those the opponent opens to `replying`."""
        chosen = np.flatnonzero(starting)
        if self._seat_choice == "random":
            games.seats[chosen] = self.np_random.random(len(chosen)) < 0.5
        else:
            games.seats[chosen] = SEATS.index(self._seat_choice)
        games.results[chosen], games.last_moves[chosen] = ONGOING, NO_ACTION
        _place(games.marks, games.seats, chosen, board.own, board.other, replying)

    def _finish_turn(
        self, games: _Games, replying: Flags, illegal: Flags
    ) -> tuple[Observation, dict[str, Any]]:
        """Let the opponent move where it is `replying`, and make `games` the present state."""
        chosen, replies = np.flatnonzero(replying), np.full(self.num_envs, NO_ACTION)
        if len(chosen):
            positions = _turned_round(games.marks, chosen)
            cells = self._opponent_moves(positions)
            results = batch.play(self.game, positions, cells)
            _put_back(games.marks, games.results, chosen, positions, results)
            replies[chosen] = games.last_moves[chosen] = cells
        self._games = games
        if self.render_mode == "human":
            self.render()
        seats = np.array(SEATS, object).take(games.seats)
        infos = {"seat": seats, "opponent_action": replies, "illegal_move": illegal}
        infos |= {f"_{key}": np.ones(self.num_envs, bool) for key in infos}  # all games have all
        planes = grids(games.marks, *self.game.shape)
        return {"observation": planes, "action_mask": self._masks(games)}, infos

    def _opponent_moves(self, positions: Positions) -> Actions:
        if self.opponent is None:
            return batch.random_moves(self.game, positions, self.np_random)
        return self.opponent.act(*batch.observe(self.game, positions), self.np_random)

    def _masks(self, games: _Games) -> NDArray[np.int8]:
        legal = batch.legal_bitboards(self.game.rules, games.marks) * (games.results == ONGOING)
        return masks_of(legal, self.game.cells)


@kernel
def _agents_move(
    rules: Rules, marks: Positions, results: Results, last_moves: Actions, actions: Actions
) -> Flags:
    """Move in each unfinished game, and return which moves were not legal: those lose."""
    illegal = np.zeros(len(marks), np.bool_)
    for index in range(len(marks)):
        if results[index] != ONGOING:
            continue
        own, other, cell = marks[index, 0], marks[index, 1], actions[index]
        if 0 <= cell < rules.cells and has_cell(legal_moves(rules, own | other), cell):
            results[index] = move_result(rules, own, other, cell)
            marks[index, 0], last_moves[index] = own | 1 << cell, cell
        else:
            results[index], illegal[index] = LOSS, True
    return illegal


@no_alloc_kernel
def _place(
    marks: Positions, seats: Any, chosen: Any, own: int, other: int, replying: Flags
) -> None:
    seat_to_move = count_cells(own | other) % 2
    for index in chosen:
        replying[index] = waits = seats[index] != seat_to_move
        marks[index, 0], marks[index, 1] = (other, own) if waits else (own, other)


@kernel
def _turned_round(marks: Positions, chosen: NDArray[np.int64]) -> Positions:
    """The `chosen` games as the opponent sees them."""
    positions = np.empty((len(chosen), 2), np.int64)
    for place, index in enumerate(chosen):
        positions[place, 0], positions[place, 1] = marks[index, 1], marks[index, 0]
    return positions


@no_alloc_kernel
def _put_back(
    marks: Positions, results: Results, chosen: Any, positions: Positions, theirs: Results
) -> None:
    """Record the opponent's moves in the `chosen` games."""
    for place, index in enumerate(chosen):
        marks[index, 1], results[index] = positions[place, 1], for_other_side(theirs[place])
