"""Spreads work over the cores.

Work is cut into parts that do not depend on one another, and their results come back in order. So
nothing but the time depends on how many threads there are, or on which of them took a part.
"""

import os
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from itertools import pairwise
from typing import Any, TypeVar

from inarow.errors import check_range

MAX_THREADS = 256

Part = TypeVar("Part")
Result = TypeVar("Result")


class AbandonedError(Exception):
    """Ends a part whose result nobody awaits any more, as after Ctrl-C."""


class _Pool(ThreadPoolExecutor):
    def __init__(self, size: int) -> None:
        super().__init__(size, "inarow", _hold_torch_to_one_thread)
        self.size, self.unfinished = size, set[Future[Any]]()
        # A thread inherits its maker's floating-point mode, so all are made before any work.
        everyone = threading.Barrier(size)
        try:
            wait([self.submit(everyone.wait) for _ in range(size)])
        finally:
            everyone.abort()

    def start(self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
        future = self.submit(copy_context().run, work, *arguments)
        self.unfinished.add(future)
        future.add_done_callback(self.unfinished.discard)
        return future


_pool: ContextVar[_Pool | None] = ContextVar("pool", default=None)
#: On a thread of the pool: an event for each spreading that the present part belongs to.
_abandoned: ContextVar[tuple[threading.Event, ...]] = ContextVar("abandoned", default=())


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count(wanted: int | None) -> int:
    """By default all cores, or fewer if `OMP_NUM_THREADS` says so, as Ray and sweeps do."""
    if wanted is not None:
        check_range("The number of threads", wanted, 1, MAX_THREADS)
        return wanted
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(usable_cores(), int(limit) if limit.isdecimal() else MAX_THREADS))


@contextmanager
def using_threads(count: int, in_torch: int | None = 1) -> Iterator[None]:
    """Spread work over `count` threads. Torch's own round differently; None leaves them as set."""
    with ExitStack() as undo:
        torch = sys.modules.get("torch")
        if torch and in_torch not in (None, torch.get_num_threads()):
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(in_torch)
        pool = undo.enter_context(_Pool(count)) if count > 1 else None
        undo.callback(_pool.reset, _pool.set(pool))
        yield


def has_idle_thread() -> bool:
    pool = _pool.get()
    return pool is not None and len(pool.unfinished) < pool.size


def shards(count: int, size: int) -> list[slice]:
    """Cuts `count` things into equal parts of about `size`.

    >>> shards(10, 3)
    [slice(0, 3, None), slice(3, 6, None), slice(6, 10, None)]
    """
    parts = max(1, round(count / size))
    return [slice(*ends) for ends in pairwise(count * part // parts for part in range(parts + 1))]


def spread(
    work: Callable[[Part], Result], parts: Sequence[Part], if_safe: bool = True
) -> list[Result]:
    """`work` on each part. It may spread work of its own. If that is not safe, it takes turns."""
    return [*spread_lazily(work, parts, if_safe)]


def spread_lazily(
    work: Callable[[Part], Result], parts: Sequence[Part], if_safe: bool = True
) -> Generator[Result, None, None]:
    """Yields each result once those before it are there. Closing it abandons the rest."""
    pool, enclosing = _pool.get(), _abandoned.get()
    if pool is None or len(parts) < 2 or not if_safe:
        check_abandoned()
        yield from map(work, parts)
        return
    abandoned, futures = threading.Event(), list[Future[Result]]()

    def run(part: Part) -> Result:
        _abandoned.set((*enclosing, abandoned))
        check_abandoned()
        return work(part)

    try:
        futures.extend(pool.start(run, part) for part in parts)
        # A thread of the pool must not wait for parts that no other is free to begin.
        pairs = zip(futures, parts, strict=True) if enclosing else ()
        own = {future: copy_context().run(run, part) for future, part in pairs if future.cancel()}
        for future in futures:
            yield own[future] if future in own else future.result()
    finally:
        abandoned.set()
        wait([future for future in futures if not future.cancel()])


def check_abandoned() -> None:
    """Long work calls this now and then, as Ctrl-C reaches only the main thread."""
    for event in _abandoned.get():
        if event.is_set():
            raise AbandonedError


def _hold_torch_to_one_thread() -> None:
    """It keeps a count for each thread, and sets that up when it is first asked."""
    if torch := sys.modules.get("torch"):
        torch.get_num_threads()
