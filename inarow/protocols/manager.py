"""The manager's end of the Gomocup protocol: it starts an engine, and asks it for moves."""

import re
from pathlib import Path

from inarow.game.definition import Game
from inarow.game.text.notation import cell_name
from inarow.protocols.gomocup import FREESTYLE, OTHER, OWN, coordinates
from inarow.protocols.process import Process, ProcessFault

#: An engine may load large files, or compile, before its first answer.
START_SECONDS = 120
#: It is at fault if it takes this much longer over a move than it was given.
GRACE_SECONDS = 5
#: The `time_left` of a match that has no limit.
_UNLIMITED = 2**31 - 1
_OK = re.compile("OK", re.IGNORECASE)
_MOVE = re.compile(r"(-?[0-9]{1,9}) *, *(-?[0-9]{1,9})")
_MOVE_OR_SUGGESTION = re.compile(rf"(?:SUGGEST +)?{_MOVE.pattern}", re.IGNORECASE)
_ABOUT = re.compile(r"\w+ *=")


class Manager:
    """Whatever the engine does wrong raises a `ProcessFault`."""

    def __init__(self, program: Path, game: Game, seconds: float, nodes: float | None) -> None:
        self._program, self._game, self._seconds = program, game, seconds
        info = {"rule": FREESTYLE, "timeout_match": 0, "timeout_turn": round(1000 * seconds)}
        info |= {"max_node": int(nodes)} if nodes else {}
        self._info = [f"INFO {key} {value}" for key, value in info.items()]
        self._played = list[int]()  #: the moves on the engine's board
        self._knows_restart = True
        self._start()
        self._process.send("ABOUT")
        lines = self._process.lines(1)
        replies = (line for line in lines if not line.startswith(("MESSAGE", "DEBUG")))
        self._answers_about = bool(_ABOUT.match(next(replies, "")))

    def close(self) -> None:
        self._process.close()

    def move_after(self, line: list[int], own: frozenset[int]) -> int:
        """The engine's move after those of `line`, of which its `own` are these."""
        self._await_attention()
        if self._played and line[:-1] == self._played:
            question = [f"TURN {coordinates(self._game, line[-1])}"]
        else:
            self._clear_board()
            stones = (f"{coordinates(self._game, c)},{OWN if c in own else OTHER}" for c in line)
            question = ["BOARD", *stones, "DONE"] if line else ["BEGIN"]
        self._process.send(f"INFO time_left {_UNLIMITED}", *question)
        if (move := self._move()) in line:
            raise ProcessFault(f"played on {cell_name(self._game, move)}, which is taken")
        self._played = [*line, move]
        return move

    def _start(self) -> None:
        self._process, (rows, columns) = Process(self._program, farewell="END"), self._game.shape
        self._process.send(f"START {rows}" if rows == columns else f"RECTSTART {columns},{rows}")
        try:
            self._answer(_OK, START_SECONDS)
        except BaseException:
            self.close()
            raise
        self._process.send(*self._info)

    def _clear_board(self) -> None:
        """Most engines add BOARD to the stones that they have. RESTART is optional for them."""
        if self._played and not self._restarts():
            self.close()
            self._start()

    def _restarts(self) -> bool:
        if self._knows_restart:
            self._process.send("RESTART")
            try:
                self._answer(_OK, GRACE_SECONDS)
                self._process.send(*self._info)
            except ProcessFault:
                self._knows_restart = False
        return self._knows_restart

    def _await_attention(self) -> None:
        """Rapfi drops what is sent just after its move, so first have it answer something else."""
        for _ in range(10 * GRACE_SECONDS * self._answers_about):
            self._process.send("ABOUT")
            if any(map(_ABOUT.match, self._process.lines(0.1))):
                return

    def _move(self) -> int:
        answer = self._answer(_MOVE_OR_SUGGESTION, self._seconds + GRACE_SECONDS)
        if answer[0].upper().startswith("SUGGEST"):
            self._process.send(f"PLAY {answer[1]},{answer[2]}")
            answer = self._answer(_MOVE, GRACE_SECONDS)
        column, row = map(int, answer.groups())
        if not (0 <= row < self._game.rows and 0 <= column < self._game.columns):
            raise ProcessFault(f"played {column},{row}, which is off the board")
        return row * self._game.columns + column

    def _answer(self, expected: re.Pattern[str], seconds: float) -> re.Match[str]:
        """Other lines, such as MESSAGE and DEBUG, are passed over."""
        for line in self._process.lines(seconds):
            if found := expected.fullmatch(line):
                return found
            if line.upper().startswith(("ERROR", "UNKNOWN")):
                raise ProcessFault(f"answered {line[:200]!r}")
        raise ProcessFault(f"gave no answer in {seconds:g} s")
