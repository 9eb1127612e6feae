"""`engine:PATH`: an outside program that speaks the Gomocup protocol, as a player."""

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
from inarow.protocols.gomocup import is_five_in_a_row
from inarow.protocols.manager import Manager
from inarow.protocols.process import ProcessFault

#: So many faults with no move between them are an error.
_MOST_FAULTS = 3
_MOST_LINES_KEPT = 20_000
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


def program_at(path: str) -> Path:
    if not (found := shutil.which(os.path.expanduser(path))):
        raise InputError(f"The engine {path!r} is not a program that can be run.")
    return Path(found).absolute()


class EnginePlayer(BasePlayer):
    """A hang, a crash or an illegal move forfeits that game, and the program is started afresh.

    One that has never moved, or no longer does, is an error: its forfeits would measure nothing.
    """

    may_forfeit = answers_singly = ignores_rng = True

    def __init__(
        self, path: str, game: Game, seconds: float = 1, nodes: float | None = None
    ) -> None:
        check_range("An engine's seconds for a move", seconds, 0, 3600)
        check_range("An engine's nodes for a move", 1 if nodes is None else nodes, 1, 10**15)
        if not is_five_in_a_row(game):
            raise InputError(
                f"An engine plays five in a row, not {game}. Give a game such as gomoku or 9x9k5."
            )
        self._path, self._game, self._limits = program_at(path), game, (seconds, nodes)
        self._faults = 0
        #: The moves that led to the positions after its own latest moves.
        self._lines: dict[_Marks, list[int]] = {}
        self._latest = frozenset[int]()  #: the other side's marks when it last moved
        try:
            self._manager: Manager | None = Manager(self._path, game, *self._limits)
        except (ProcessFault, OSError) as fault:
            raise InputError(
                f"The engine {self._path} does not start on {game}: {fault}."
            ) from None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_manager": None}  # a copy starts its own

    def close(self) -> None:
        """End the program now, rather than with this object. Another move starts it again."""
        if self._manager:
            self._manager.close()
        self._manager = None

    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        planes = np.reshape(observations, (len(masks), self._game.cells, 2)).swapaxes(1, 2)
        marks = ((frozenset(np.flatnonzero(side).tolist()) for side in sides) for sides in planes)
        return np.array([self._move_or_forfeit(*sides) for sides in marks], np.int64)

    def _move_or_forfeit(self, own: frozenset[int], other: frozenset[int]) -> int:
        line = self._line_to(own, other)
        try:
            self._manager = self._manager or Manager(self._path, self._game, *self._limits)
            move = self._manager.move_after(line, own)
        except (ProcessFault, OSError) as fault:
            return self._forfeit(fault)
        except BaseException:  # as Ctrl-C: its late answer must not pass for the next move
            self.close()
            raise
        self._faults, self._latest, self._lines[own | {move}, other] = 0, other, [*line, move]
        if len(self._lines) > _MOST_LINES_KEPT:
            del self._lines[next(iter(self._lines))]
        return move

    def _forfeit(self, fault: Exception) -> int:
        self.close()
        self._faults += 1
        said = f"The engine {self._path} {fault}"
        if not self._lines:
            raise InputError(f"{said}, and never made a move.") from None
        if self._faults >= _MOST_FAULTS:
            raise InputError(f"{said}, and has failed {self._faults} times in a row.") from None
        notify(f"{said}, and forfeits that game.")
        return FORFEIT

    def _line_to(self, own: frozenset[int], other: frozenset[int]) -> list[int]:
        """The order of play. For an opening, which it did not see, the sides just alternate."""
        # Another game may have come here too, so the line that it is in the middle of goes first.
        for last in sorted(other, key=self._latest.__contains__):
            if line := self._lines.get((own, other - {last})):
                return [*line, last]
        backwards = chain(*zip_longest(sorted(other), sorted(own)))
        return [cell for cell in backwards if cell is not None][::-1]
