"""Trains a sweep's trials in processes on this machine.

These are not a `ProcessPoolExecutor`, which gives up every trial when one process dies.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from typing import Any
from unittest.mock import patch

from inarow.errors import plain_notices
from inarow.sweeps.plan import Trial, attempt, gpus_hidden
from inarow.threads import thread_count, usable_cores


def run_locally(trials: list[Trial], workers: int | None) -> Generator[Trial, None, None]:
    """Yield each trial as it ends. By default, the workers' threads just fill the cores."""
    threads = max(trial.config["threads"] or 1 for trial in trials)
    most = min(workers or max(1, usable_cores() // threads), len(trials))
    # A run with no `threads` takes its worker's share. NumPy's threads would change its rounding.
    environment = {"OMP_NUM_THREADS": str(max(threads, thread_count(None) // most))}
    environment |= dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), str(threads))
    if most > 1:  # or all workers would crowd onto the first GPU
        environment |= gpus_hidden(trials)
    waiting, idle = trials[::-1], list[_Worker]()
    busy: dict[Any, tuple[_Worker, Trial]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < most:
                worker, trial = idle.pop() if idle else _Worker(environment), waiting.pop()
                busy[worker.connection] = worker, trial
                with suppress(OSError):  # it has died, as receiving will tell
                    worker.connection.send(trial)
            worker, trial = busy.pop(wait(busy)[0])
            error = worker.receive()
            idle += [worker] * worker.process.is_alive()
            yield replace(trial, error=error)
    finally:
        started = [*idle, *(worker for worker, _ in busy.values())]
        for worker in started:
            worker.lifeline.close()
        for worker in started:
            worker.process.join()


class _Worker:
    """A process that trains one trial after another, so that it loads torch only once."""

    def __init__(self, environment: dict[str, str]) -> None:
        context = multiprocessing.get_context("spawn")  # torch hangs in a forked child
        self.connection, theirs = context.Pipe()
        #: Once this is closed, or the sweep has died, the worker saves its run and ends.
        watched, self.lifeline = context.Pipe(duplex=False)
        self.process = context.Process(target=_serve, args=(theirs, watched))
        with theirs, watched, patch.dict(os.environ, environment):
            self.process.start()

    def receive(self) -> str | None:
        """Why the trial failed, if it did."""
        try:
            return self.connection.recv()
        except (EOFError, OSError):
            self.process.join()
            return f"Its process ended early, with status {self.process.exitcode}."


def _serve(connection: Connection, lifeline: Connection) -> None:
    if hasattr(os, "setpgrp"):
        os.setpgrp()  # Ctrl-C comes only by way of the sweep, so a second one skips no save
    os.dup2(2, 1)  # a learner's prints must not mix with the sweep's JSON
    threading.Thread(target=_stop_with_the_sweep, args=[lifeline], daemon=True).start()
    with plain_notices(), suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            connection.send(attempt(connection.recv()))


def _stop_with_the_sweep(lifeline: Connection) -> None:
    wait([lifeline])
    signal.raise_signal(signal.SIGTERM)  # on Windows, `terminate` and `os.kill` run no handler
