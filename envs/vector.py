"""The native Gymnasium vector environment: many games of `BoardEnv` as arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from inarow.agents.players.protocol import ActionKind
from inarow.envs import contract
from inarow.envs.autoreset import FinalObservations, as_autoreset_mode
from inarow.envs.contract import NO_ACTION, Contract, IllegalMoves, Observation, SeatChoice, checked
from inarow.envs.games import AGENT, OPPONENT, Cells, Flags, Games
from inarow.envs.large import games_for
from inarow.envs.opponents import HasOpponents, Opponent, Opponents, ask
from inarow.envs.rendering import RENDERING_METADATA, RenderMode, render
from inarow.errors import InputError
from inarow.game import batch
from inarow.game.arrays import LOSS, ONGOING, Actions
from inarow.game.board import Board
from inarow.game.definition import Game

MAX_ENVS = 2**22


class BoardVectorEnv(HasOpponents, VectorEnv):
    """`num_envs` games under the contract of `BoardEnv`, with one call to each opponent a turn.

    `autoreset_mode` is any of Gymnasium's. By default, the step after a game's last ignores its
    action and starts a game on the empty board.

    >>> from inarow.game.text.notation import parse_game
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
        opponent: Opponents = "random",
        *,
        seat: SeatChoice = "x",
        actions: ActionKind = "cells",
        illegal_moves: IllegalMoves = "lose",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: RenderMode | None = None,
        learner: str | None = None,
    ) -> None:
        if not (isinstance(num_envs, int | np.integer) and 1 <= num_envs <= MAX_ENVS):
            raise InputError(f"num_envs must be from 1 to {MAX_ENVS:,}, not {num_envs!r}.")
        self.num_envs, self.game, self._learner = int(num_envs), game, learner
        self._contract = Contract(game, actions)
        self.single_observation_space = self._contract.observation_space()
        self.single_action_space = self._contract.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.autoreset_mode = as_autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = render_mode and checked("render_mode", render_mode, RenderMode)
        self._seat_choice = checked("seat", seat, SeatChoice)
        self._illegal_moves = checked("illegal_moves", illegal_moves, IllegalMoves)
        self._empty = contract.start_board(game, None, seat)
        self._unstarted = games_for(self._contract, self.num_envs, as_o=seat == "o")
        self._everywhere = np.ones(self.num_envs, bool)
        self._games: Games | None = None
        #: Those of the mix, and then earlier ones that had games to finish.
        self._opponents: list[Opponent] = []
        self.set_opponent(opponent)

    @property
    def boards(self) -> list[Board]:
        """The present positions."""
        return [self._started_games().board(index) for index in range(self.num_envs)]

    def set_opponent(self, opponent: Opponents) -> None:
        super().set_opponent(opponent)
        opponents = self._mix.opponents.copy()
        if (games := self._games) is not None:
            playing = games.results == ONGOING
            kept, places = np.unique(games.opponents[playing], return_inverse=True)
            games.drawn = games.drawn * playing
            games.opponents = _replaced(games.drawn, playing, len(opponents) + places)
            opponents += [self._opponents[place] for place in kept]
        self._opponents = opponents

    def reset(
        self,
        *,
        seed: int | Iterable[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """Restart all games, or those in `options["reset_mask"]`, at `options["position"]` if set.

        All games share one random stream, so a list of seeds counts as one seed.
        """
        board = contract.start_board(self.game, options, self._seat_choice)
        starting = self._everywhere
        if options and "reset_mask" in options:
            starting = np.array(options["reset_mask"])
            if starting.dtype != bool or starting.shape != (self.num_envs,):
                raise InputError(f"reset_mask must be an array of {self.num_envs} booleans.")
        games = (self._unstarted if starting.all() else self._started_games()).copy()
        if isinstance(seed, Iterable):
            given = [one for one in seed if one is not None]
            seed = int(np.random.SeedSequence(given).generate_state(1)[0]) if given else None
        super().reset(seed=seed)
        self._start(games, starting, board, opening := self._nowhere())
        replies = self._reply(games, opening)
        self._keep(games)
        return games.observe(), self._infos(games, replies, illegal=self._nowhere())

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float32], Flags, Flags, dict[str, Any]]:
        games = self._started_games().copy()  # so that a step that raises changes nothing
        ended_before = games.results != ONGOING
        if self.autoreset_mode is AutoresetMode.DISABLED and ended_before.any():
            raise ResetNeeded(
                f"Game {ended_before.argmax()} is over, and autoreset is disabled: "
                "call reset(options={'reset_mask': terminated}) before step()."
            )
        illegal = self._move(games, batch.as_actions(actions, self.num_envs))
        replying = games.results == ONGOING
        if self.autoreset_mode is AutoresetMode.NEXT_STEP:
            self._start(games, ended_before, self._empty, replying)
        replies = self._reply(games, replying)
        rewards, terminated = games.outcomes()
        if self.autoreset_mode is AutoresetMode.SAME_STEP and terminated.any():
            infos = self._restart_at_once(games, terminated, replies, illegal)
        else:
            infos = self._infos(games, replies, illegal)
        self._keep(games)
        return games.observe(), rewards, terminated, self._nowhere(), infos

    def action_masks(self) -> Flags:
        """(num_envs, actions): the legal moves."""
        return self._started_games().masks().view(bool)

    def render(self) -> Any:
        return self.render_mode and tuple(render(board, self.render_mode) for board in self.boards)

    def _started_games(self) -> Games:
        if self._games is None:
            raise ResetNeeded("No games are in progress: call reset() first.")
        return self._games

    def _keep(self, games: Games) -> None:
        self._games = games
        if self.render_mode == "human":
            self.render()

    def _start(self, games: Games, starting: Flags, board: Board, replying: Flags) -> None:
        """As `Games.start`, after drawing seats and opponents."""
        if self._seat_choice == "random":
            chosen = starting.nonzero()[0]
            games.as_o = _replaced(games.as_o, chosen, self.np_random.random(len(chosen)) < 0.5)
        if len(self._opponents) > 1:
            chosen = starting.nonzero()[0]
            drawn = self._mix.draw(self.np_random, len(chosen))
            games.drawn = _replaced(games.drawn, chosen, drawn)
            games.opponents = _replaced(games.opponents, chosen, drawn)
        games.start(starting, board, replying)

    def _restart_at_once(
        self, games: Games, ended: Flags, replies: Cells, illegal: Flags
    ) -> dict[str, Any]:
        """Start the `ended` games anew, and return infos that also say how they ended."""
        final = {
            "final_obs": FinalObservations(games.observe()),
            "final_info": self._infos(games, replies, illegal, held_for=ended),
        }
        self._start(games, ended, self._empty, opening := self._nowhere())
        replies = np.where(ended, self._reply(games, opening), replies)
        return self._infos(games, replies, self._nowhere()) | self._paired(final, ended)

    def _move(self, games: Games, actions: Actions) -> Flags:
        """Make the agents' moves, and return which of them forfeit."""
        cells, illegal = games.agents_cells(actions)
        games.play(AGENT, cells)
        if np.count_nonzero(illegal):  # quicker than `any`
            refused = actions[illegal]
            if len(outside := refused[(refused < 0) | (refused >= self._contract.action_count)]):
                raise self._contract.outside_space(int(outside[0]))
            if self._illegal_moves == "raise":
                raise contract.masked_out(refused[0])
            games.results[illegal] = LOSS
        return illegal

    def _reply(self, games: Games, replying: Flags) -> Cells:
        """Let the opponents move where they are `replying`."""
        cells = np.full_like(games.last_moves, NO_ACTION)
        for place, opponent in enumerate(self._opponents):
            theirs = replying & (games.opponents == place) if len(self._opponents) > 1 else replying
            chosen = theirs.nonzero()[0]
            if opponent is None:
                games.pick_at_random(chosen, self.np_random, cells)
            elif len(chosen):
                positions = games.positions(OPPONENT, chosen)
                moves = ask(opponent, *batch.observe(self.game, positions), self.np_random)
                cells[chosen] = batch.legal_actions(self.game, positions, moves)
        games.play(OPPONENT, cells)
        return cells

    def _infos(
        self, games: Games, replies: Cells, illegal: Flags, held_for: Flags | None = None
    ) -> dict[str, Any]:
        if self._contract.by_column:
            replies = np.fmod(replies, self.game.columns)  # unlike %, it keeps NO_ACTION
        infos = {
            "seat": games.as_o.view(np.int8).copy(),
            "opponent_action": replies,
            "illegal_move": illegal,
            "opponent": games.drawn.copy(),
        }
        return self._paired(infos, self._everywhere if held_for is None else held_for)

    def _paired(self, infos: dict[str, Any], held_for: Flags) -> dict[str, Any]:
        """Gymnasium pairs each key with a `_key`, which marks the games that it holds for."""
        return infos | {f"_{key}": held_for.copy() for key in infos}

    def _nowhere(self) -> Flags:
        return np.zeros(self.num_envs, bool)


def _replaced(array: NDArray[Any], chosen: NDArray[Any], values: ArrayLike) -> NDArray[Any]:
    array = array.copy()
    array[chosen] = values
    return array
