"""Ctrl-C and SIGTERM, delivered only where the work is in a state that can be saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class Interrupted(KeyboardInterrupt):
    """A signal stopped the work. If it is a run, `saved_in` a folder, `resume` continues it."""

    def __init__(self, signal_number: int) -> None:
        super().__init__()
        self.signal_number = signal_number
        self.saved_in: Path | None = None


class Interrupts:
    """Raises `Interrupted` at once, or at the end of a `held` block.

    Only a second Ctrl-C never waits. SIGTERM often comes twice, from a scheduler and from a sweep.
    """

    def __init__(self) -> None:
        self._holding = False
        self._received: list[int] = []

    @contextmanager
    def listening(self) -> Iterator[None]:
        can_listen = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGINT, signal.SIGTERM) if can_listen else ()
        before = {number: signal.signal(number, self._receive) for number in numbers}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    @contextmanager
    def held(self) -> Iterator[None]:
        self._holding = True
        try:
            yield
        finally:
            self._holding = False
        if self._received:
            raise Interrupted(self._received[0])

    def _receive(self, number: int, _frame: object) -> None:
        self._received.append(number)
        if number == signal.SIGINT and self._received.count(number) > 1:
            raise KeyboardInterrupt  # perhaps mid-round, so nothing is saved: the last save stands
        if len(self._received) == 1 and not self._holding:
            raise Interrupted(number)
