"""A file of a costly player's answers, a line of JSON for each.

The first line says whose they are. Where it stands again, the player had changed, and only what
follows counts.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from inarow.errors import InputError

Question: TypeAlias = tuple[str, str]  #: what is asked, and the position


class AnswerFile:
    def __init__(self, path: Path, whose: dict[str, Any]) -> None:
        """Read it, or begin it. Nothing in it is ever overwritten."""
        self.path, self._header = path, json.dumps(whose)
        self.stored: dict[Question, Any] = {}
        if not (path.exists() and path.stat().st_size):
            self.begin_anew()
            return
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            if (line := file.readline(len(self._header) + 200)).strip() != self._header:
                raise InputError(
                    f"{path} does not hold answers of {whose['player']} on this game, as it "
                    f"begins with {line.strip()!r:.200}. Name another file."
                )
            for line in file:
                self._read(line.strip())
        self._append("" if line.endswith("\n") else "\n")

    def add(self, answers: Mapping[Question, Any]) -> None:
        entries = (
            {"position": position, "asked": asked, "answer": answer}
            for (asked, position), answer in answers.items()
        )
        self._append("".join(json.dumps(entry) + "\n" for entry in entries))

    def begin_anew(self) -> None:
        self.stored.clear()
        self._append(self._header + "\n")

    def _read(self, line: str) -> None:
        if line == self._header:
            self.stored.clear()
        with suppress(ValueError, KeyError, TypeError):  # cut short by a crash: asked again
            entry = json.loads(line)
            self.stored[entry["asked"], entry["position"]] = entry["answer"]

    def _append(self, text: str) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(text)
