"""Our end of the Gomocup protocol, which calls an engine a brain."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, takewhile
from typing import NamedTuple

import numpy as np

from inarow.agents.players.clocked import ClockedPlayer
from inarow.agents.players.interactive import choose
from inarow.agents.players.protocol import Player
from inarow.agents.search.lasting import Thought
from inarow.errors import InputError
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.notation import cell_name
from inarow.protocols import swap2
from inarow.protocols.allowance import Allowance
from inarow.protocols.gomocup import FREESTYLE, OTHER, OWN, coordinates, five_in_a_row

_OTHER_RULES = {1: "exactly five in a row", 2: "a continuous game", 4: "renju", 8: "caro"}


class _Started(NamedTuple):
    game: Game
    player: Player
    allowance: Allowance


class Brain:
    """Answers a manager. `player_for` gives the player for each board that it starts."""

    def __init__(
        self,
        player_for: Callable[[Game], Player],
        about: str,
        seconds: float,
        seed: int | None = None,
    ) -> None:
        self._player_for, self._about, self._rng = player_for, about, np.random.default_rng(seed)
        self._info = {"timeout_turn": round(1000 * seconds), "rule": FREESTYLE}
        self._started: _Started | None = None
        self._stones: dict[int, int] = {}  # OWN or OTHER, by cell

    def replies(self, lines: Iterable[str]) -> Iterator[str]:
        """One line for each command that gets one, until END. What it thought is printed."""
        lines = filter(None, map(str.strip, lines))
        for line in lines:
            command, argument = [*line.split(maxsplit=1), ""][:2]
            if (command := command.upper()) == "END":
                return
            try:
                if reply := self._obey(command, argument, lines):
                    yield reply
            except InputError as error:
                yield f"ERROR {' '.join(str(error).split())}"

    def _obey(self, command: str, argument: str, following: Iterator[str]) -> str | None:
        match command:
            case "START":
                return self._start(*2 * _numbers(argument, 1))
            case "RECTSTART":
                return self._start(*reversed(_numbers(argument, 2)))
            case "RESTART":
                return self._start(*self._game.shape)
            case "ABOUT":
                return self._about
            case "INFO":
                if found := re.fullmatch(r"(\w+)\s+(-?[0-9]{1,18})", argument):
                    self._info[found[1].lower()] = int(found[2])
                return None
            case "BEGIN":
                return self._move(self._stones)
            case "TURN":
                return self._move(self._with(self._stones, *[*_numbers(argument, 2), OTHER]))
            case "BOARD":
                stones: dict[int, int] = {}
                for line in _until_done(following):
                    stones = self._with(stones, *_numbers(line, 3))
                return self._move(stones)
            case "SWAP2BOARD":
                stones = {}
                for line, owner in zip(_until_done(following), cycle((OTHER, OWN))):
                    stones = self._with(stones, *[*_numbers(line, 2), owner])
                return self._choose_colour(stones) if stones else self._offer_opening()
            case "TAKEBACK":
                if not self._stones.pop(self._cell(*_numbers(argument, 2)), None):
                    raise InputError(f"There is no stone on {argument}.")
                return "OK"
        return f"UNKNOWN {command[:40]}"

    @property
    def _match(self) -> _Started:
        if not self._started:
            raise InputError("No game has been started.")
        return self._started

    @property
    def _game(self) -> Game:
        return self._match.game

    def _start(self, rows: int, columns: int) -> str:
        started, self._started = self._started, None
        if min(rows, columns) < 5:
            raise InputError(f"Five in a row does not fit on {rows}x{columns}.")
        if not (started and started.game.shape == (rows, columns)):
            player = self._player_for(game := five_in_a_row(rows, columns))
            started = _Started(game, player, Allowance(player, self._info))
            started.allowance.give_least()
            choose(player, Board(game))  # compiles, off the clock
        started.allowance.begin_game()
        self._started, self._stones = started, {}
        return "OK"

    def _cell(self, column: int, row: int) -> int:
        if not (0 <= row < self._game.rows and 0 <= column < self._game.columns):
            raise InputError(f"{column},{row} is off the board.")
        return row * self._game.columns + column

    def _with(self, stones: dict[int, int], column: int, row: int, owner: int) -> dict[int, int]:
        if (cell := self._cell(column, row)) in stones:
            raise InputError(f"{column},{row} is taken.")
        if owner not in (OWN, OTHER):
            raise InputError(f"A stone is {OWN} or {OTHER}, not {owner}.")
        return stones | {cell: owner}

    def _board(self, stones: dict[int, int]) -> Board:
        """With our side to move, if it can."""
        game, rule = self._game, self._info["rule"]
        if rule != FREESTYLE:
            named = [name for bit, name in _OTHER_RULES.items() if rule & bit]
            lacking = " or ".join(named) or f"rule {rule}"
            raise InputError(f"inarow plays five or more in a row (rule 0), not {lacking}.")
        own, other = (frozenset(c for c in stones if stones[c] == side) for side in (OWN, OTHER))
        if Board(game, own, other).finished or Board(game, other, own).finished:
            raise InputError("The game is over.")
        return Board(game, own, other)

    def _move(self, stones: dict[int, int]) -> str:
        board, (game, player, allowance) = self._board(stones), self._match
        with allowance.turn():
            move = choose(player, board).move
        if isinstance(player, ClockedPlayer) and player.thought:
            print(_in_words(game, player.thought))
        self._stones = stones | {move: OWN}
        return coordinates(game, move)

    def _offer_opening(self) -> str:
        game, (_, player, allowance) = self._board({}).game, self._match
        with allowance.turn() as seconds:
            opening = swap2.evenest_opening(player, game, allowance, seconds, self._rng)
        self._stones = dict(zip(opening, (OWN, OTHER, OWN), strict=True))
        return " ".join(coordinates(game, cell) for cell in opening)

    def _choose_colour(self, stones: dict[int, int]) -> str:
        """It moves as white, unless black stands better."""
        if len(stones) not in (3, 5):
            raise InputError(f"SWAP2BOARD takes 0, 3 or 5 stones, not {len(stones)}.")
        board, (game, player, allowance) = self._board(stones), self._match
        with allowance.turn():
            move, value = swap2.weighed(player, board, self._rng)
        if value < 0:
            self._stones = {cell: OWN + OTHER - owner for cell, owner in stones.items()}
            return "SWAP"
        board.play(move)  # which raises if it is not legal
        self._stones = stones | {move: OWN}
        return coordinates(game, move)


def _in_words(game: Game, thought: Thought) -> str:
    value, line = thought.found.values[0], " ".join(cell_name(game, cell) for cell in thought.line)
    valued = "" if math.isnan(value) else f" value {value:+.2f}"
    return f"depth {len(thought.line)}{valued} simulations {thought.simulations} line {line}"


def _until_done(lines: Iterator[str]) -> list[str]:
    return [*takewhile(lambda line: line.upper() != "DONE", lines)]


def _numbers(text: str, count: int) -> list[int]:
    if not re.fullmatch(r"\s*,\s*".join([r"-?[0-9]{1,9}"] * count), text):
        raise InputError(f"Expected {count} whole numbers with commas between, not {text[:40]!r}.")
    return [*map(int, text.split(","))]
