"""`engine:PATH`: an outside program that speaks the Gomocup protocol, as a player.

One process plays all games of a batch, so each position is sent whole.
"""

import os
import re
import shutil
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from inarow.agents.players.minimax_text import read_settings
from inarow.agents.players.protocol import BasePlayer
from inarow.errors import InputError, check_range, notify
from inarow.game.arrays import FORFEIT, Actions, Masks, Observations
from inarow.game.definition import Game
from inarow.game.notation import cell_name
from inarow.protocols.gomocup import FREESTYLE, OTHER, OWN, coordinates, five_in_a_row
from inarow.protocols.process import Process, ProcessFault

#: It may load large files, or compile, before its first answer.
START_SECONDS = 120
#: It forfeits a game by taking this much longer over a move than it was given.
GRACE_SECONDS = 5
#: After so many faults with no move between them, it forfeits without being asked.
_MOST_FAULTS = 3
_MOST_LINES_KEPT = 20_000
_MOVE = re.compile(r"(-?[0-9]{1,9}) *, *(-?[0-9]{1,9})")
_ABOUT = re.compile(r"\w+ *=")
_TEXT = re.compile(r"engine:(.*?)((?:, *\w+ *=[^,/\\]*)*)", re.IGNORECASE | re.DOTALL)

_Marks = tuple[frozenset[int], frozenset[int]]


def engine_player(text: str, game: Game) -> "EnginePlayer":
    """The player for `engine:PATH`, which may end in `,seconds=S` and `,nodes=N`."""
    path, listed = split_engine_text(text)
    settings = read_settings(text, listed.removeprefix(","), ("seconds", "nodes"))
    return EnginePlayer(path, game, **dict(settings))


def split_engine_text(text: str) -> tuple[str, str]:
    """The path, and the settings that follow it."""
    found = _TEXT.fullmatch(text.strip())
    assert found
    return found[1], found[2]


class EnginePlayer(BasePlayer):
    """A hang, a crash or an illegal move forfeits that game, and the program is started afresh."""

    may_forfeit = answers_singly = True

    def __init__(
        self, path: str, game: Game, seconds: float = 1, nodes: float | None = None
    ) -> None:
        check_range("An engine's seconds for a move", seconds, 0, 3600)
        check_range("An engine's nodes for a move", 1 if nodes is None else nodes, 1, 10**15)
        if max(game.shape) < 5 or game != five_in_a_row(*game.shape):
            raise InputError(
                f"An engine plays five in a row, not {game}. Give a game such as gomoku or 9x9k5."
            )
        if not (found := shutil.which(os.path.expanduser(path))):
            raise InputError(f"The engine {path!r} is not a program that can be run.")
        self._path, self._game = Path(found).absolute(), game
        self._seconds, self._nodes, self._faults = seconds, nodes, 0
        #: The moves that led to the positions after its own latest moves.
        self._lines: dict[_Marks, list[int]] = {}
        try:
            self._process: Process | None = self._start()
        except (ProcessFault, OSError) as fault:
            raise InputError(
                f"The engine {self._path} does not start on {game}: {fault}."
            ) from None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_process": None}  # a copy starts its own

    def close(self) -> None:
        """End the program now, rather than with this object. Another move starts it again."""
        if self._process:
            self._process.close()
        self._process = None

    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        planes = np.reshape(observations, (len(masks), self._game.cells, 2)).swapaxes(1, 2)
        marks = ((frozenset(np.flatnonzero(side).tolist()) for side in sides) for sides in planes)
        return np.array([self._move_or_forfeit(*sides) for sides in marks], np.int64)

    def _move_or_forfeit(self, own: frozenset[int], other: frozenset[int]) -> int:
        if self._faults >= _MOST_FAULTS:
            return FORFEIT
        line = self._line_to(own, other)
        try:
            move = self._move(line, own)
        except (ProcessFault, OSError) as fault:
            self.close()
            self._faults += 1
            rest = ", and all that are left" * (self._faults == _MOST_FAULTS)
            notify(f"The engine {self._path} {fault}, and forfeits that game{rest}.")
            return FORFEIT
        self._faults, self._lines[own | {move}, other] = 0, [*line, move]
        if len(self._lines) > _MOST_LINES_KEPT:
            del self._lines[next(iter(self._lines))]
        return move

    def _line_to(self, own: frozenset[int], other: frozenset[int]) -> list[int]:
        """The order of play. For an opening, which it did not see, the sides just alternate."""
        for last in other:
            if line := self._lines.get((own, other - {last})):
                return [*line, last]
        backwards = chain(*zip_longest(sorted(other), sorted(own)))
        return [cell for cell in backwards if cell is not None][::-1]

    def _start(self) -> Process:
        process, (rows, columns) = Process(self._path, farewell="END"), self._game.shape
        try:
            process.send(f"START {rows}" if rows == columns else f"RECTSTART {columns},{rows}")
            _answer(process, START_SECONDS, re.compile("OK", re.IGNORECASE))
        except BaseException:
            process.close()
            raise
        limits = {
            "rule": FREESTYLE,
            "timeout_match": 0,
            "timeout_turn": round(1000 * self._seconds),
        }
        limits |= {"max_node": int(self._nodes)} if self._nodes else {}
        process.send(*(f"INFO {key} {value}" for key, value in limits.items()), "ABOUT")
        replies = (line for line in process.lines(1) if not line.startswith(("MESSAGE", "DEBUG")))
        self._answers_about = bool(_ABOUT.match(next(replies, "")))
        return process

    def _move(self, line: list[int], own: frozenset[int]) -> int:
        process = self._process = self._process or self._start()
        # Rapfi drops what is sent just after its move, so first have it answer something else.
        for _ in range(10 * GRACE_SECONDS * self._answers_about):
            process.send("ABOUT")
            if any(map(_ABOUT.match, process.lines(0.1))):
                break
        stones = (f"{coordinates(self._game, c)},{OWN if c in own else OTHER}" for c in line)
        process.send("BOARD", *stones, "DONE")
        column, row = map(int, _answer(process, self._seconds + GRACE_SECONDS, _MOVE).groups())
        if not (0 <= row < self._game.rows and 0 <= column < self._game.columns):
            raise ProcessFault(f"played {column},{row}, which is off the board")
        if (move := row * self._game.columns + column) in line:
            raise ProcessFault(f"played on {cell_name(self._game, move)}, which is taken")
        return move


def _answer(process: Process, seconds: float, expected: re.Pattern[str]) -> re.Match[str]:
    """Other lines, such as MESSAGE and DEBUG, are passed over."""
    for line in process.lines(seconds):
        if found := expected.fullmatch(line):
            return found
        if line.upper().startswith(("ERROR", "UNKNOWN")):
            raise ProcessFault(f"answered {line[:200]!r}")
    raise ProcessFault(f"gave no answer in {seconds:g} s")
