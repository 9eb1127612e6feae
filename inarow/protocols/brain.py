"""Our end of the Gomocup protocol, which calls an engine a brain."""

import math
import re
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from inarow.agents.players.interactive import choose
from inarow.agents.players.protocol import Player, as_player
from inarow.errors import InputError
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.protocols.gomocup import FREESTYLE, OTHER, OWN, coordinates, five_in_a_row

_OTHER_RULES = {1: "exactly five in a row", 2: "a continuous game", 4: "renju", 8: "caro"}
#: A move takes at most this share of the time for a turn, and of what is left of the match.
_SHARE_OF_TURN, _SHARE_OF_MATCH = 0.8, 0.05
_SPARE_SECONDS, _LEAST_SECONDS = 0.03, 0.001


class Brain:
    """Answers a manager. `player_for` gives the player for each board that it starts."""

    def __init__(self, player_for: Callable[[Game], Player], about: str, seconds: float) -> None:
        self._player_for, self._about = player_for, about
        self._info = {"timeout_turn": round(1000 * seconds), "rule": FREESTYLE}
        self._time_left = math.inf  # of the match, in milliseconds
        self._started: tuple[Game, Player] | None = None
        self._own_seconds: float | None = None  # the limit that the player came with
        self._stones: dict[int, int] = {}  # OWN or OTHER, by cell

    def replies(self, lines: Iterable[str]) -> Iterator[str]:
        """One line for each command that gets one, until END."""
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
                for line in [*takewhile(lambda line: line.upper() != "DONE", following)]:
                    stones = self._with(stones, *_numbers(line, 3))
                return self._move(stones)
            case "TAKEBACK":
                if not self._stones.pop(self._cell(*_numbers(argument, 2)), None):
                    raise InputError(f"There is no stone on {argument}.")
                return "OK"
        return f"UNKNOWN {command[:40]}"

    @property
    def _game(self) -> Game:
        if not self._started:
            raise InputError("No game has been started.")
        return self._started[0]

    def _start(self, rows: int, columns: int) -> str:
        earlier, self._started = self._started, None
        if min(rows, columns) < 5:
            raise InputError(f"Five in a row does not fit on {rows}x{columns}.")
        if not (earlier and earlier[0].shape == (rows, columns)):
            game = five_in_a_row(rows, columns)
            earlier = game, self._player_for(game)
            search = as_player(earlier[1]).search
            self._own_seconds = search.seconds if search else None
            self._choose(earlier[1], Board(game), _LEAST_SECONDS)  # compiles, off the clock
        self._started, self._stones = earlier, {}
        self._time_left = math.inf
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

    def _move(self, stones: dict[int, int]) -> str:
        game, info, started = self._game, self._info, time.monotonic()
        if info["rule"] != FREESTYLE:
            named = [name for bit, name in _OTHER_RULES.items() if info["rule"] & bit]
            lacking = " or ".join(named) or f"rule {info['rule']}"
            raise InputError(f"inarow plays five or more in a row (rule 0), not {lacking}.")
        own, other = (frozenset(c for c in stones if stones[c] == side) for side in (OWN, OTHER))
        if Board(game, own, other).finished or Board(game, other, own).finished:
            raise InputError("The game is over.")
        self._update_time_left()
        allowed = min(_SHARE_OF_TURN * info["timeout_turn"], _SHARE_OF_MATCH * self._time_left)
        seconds = allowed / 1000 - _SPARE_SECONDS
        assert self._started
        move = self._choose(self._started[1], Board(game, own, other), seconds)
        self._time_left -= 1000 * (time.monotonic() - started)  # for a manager that does not say
        self._stones = stones | {move: OWN}
        return coordinates(game, move)

    def _update_time_left(self) -> None:
        """A manager may give either key without the other, before START or after it."""
        whole, told = self._info.get("timeout_match"), self._info.pop("time_left", None)
        if whole == 0:  # the match has no limit
            self._time_left = math.inf
        elif told is not None:
            self._time_left = told
        elif whole is not None:
            self._time_left = min(self._time_left, whole)

    def _choose(self, player: Player, board: Board, seconds: float) -> int:
        if search := as_player(player).search:
            search.seconds = max(min(seconds, self._own_seconds or seconds), _LEAST_SECONDS)
        return choose(player, board).move


def _numbers(text: str, count: int) -> list[int]:
    if not re.fullmatch(r"\s*,\s*".join([r"-?[0-9]{1,9}"] * count), text):
        raise InputError(f"Expected {count} whole numbers with commas between, not {text[:40]!r}.")
    return [*map(int, text.split(","))]
