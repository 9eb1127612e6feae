"""Ctrl-C and SIGTERM, delivered only where the work is in a state that can be saved."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any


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
        before = {number: signal.signal(number, self._receive) for number in _audible()}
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


@contextmanager
def signals_postponed() -> Iterator[None]:
    """Whoever listens hears of a signal when this block ends, or the next such block inside it."""
    with ExitStack() as at_end:
        for number in _audible():
            handler = signal.getsignal(number)
            if callable(handler):
                stand_in = handler if isinstance(handler, _StandIn) else _StandIn(handler)
                at_end.callback(stand_in.pass_on)
                at_end.callback(signal.signal, number, handler)
                signal.signal(number, stand_in)
        yield


class _StandIn:
    """Takes the calls of a signal's handler."""

    def __init__(self, handler: Callable[..., Any]) -> None:
        self._handler, self._calls = handler, list[tuple[int, object]]()

    def __call__(self, number: int, frame: object) -> None:
        self._calls.append((number, frame))

    def pass_on(self) -> None:
        while self._calls:
            self._handler(*self._calls.pop(0))


def _audible() -> tuple[int, ...]:
    """Only the main thread can listen."""
    is_main = threading.current_thread() is threading.main_thread()
    return (signal.SIGINT, signal.SIGTERM) if is_main else ()
