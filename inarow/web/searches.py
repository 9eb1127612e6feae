"""Slow work runs on threads, reports to the page as it goes, and stops when the page hangs up."""

import asyncio
import dataclasses
import json
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from inarow.agents.players.interactive import depth_reached
from inarow.agents.players.protocol import Player, as_player
from inarow.errors import InputError

MAX_AT_ONCE = 8
_SECONDS_BETWEEN_REPORTS = 0.1


class Job:
    """What a piece of work shares with the response that waits for it."""

    def __init__(self, seconds: float, player: Player | None = None) -> None:
        self.plies = 0  #: how deep the work has gone, for work other than `player`'s to set
        self.found = deque[Any]()  #: results that come before the answer, until they are sent
        self._player = player
        self._deadline = time.monotonic() + seconds

    @property
    def depth(self) -> int:
        return self.plies or depth_reached(self._player)

    @property
    def over(self) -> bool:
        """Whether the work should end, because its time is up or nobody is waiting."""
        return time.monotonic() >= self._deadline

    def stop(self) -> None:
        self._deadline = 0
        if search := self._player and as_player(self._player).search:
            search.stop()


class Workers:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(MAX_AT_ONCE, "search")
        self._closed = False

    async def report(self, search: Job, work: Callable[[], Any]) -> AsyncIterator[str]:
        """Lines of JSON: `depth` now and then, each `found`, and at last `answer` or `error`."""
        future = self._threads.submit(work)
        try:
            waiting = asyncio.wrap_future(future)
            while not self._closed:
                await asyncio.wait([waiting], timeout=_SECONDS_BETWEEN_REPORTS)
                is_done = waiting.done()
                yield _line(depth=search.depth)
                while search.found:
                    yield _line(found=search.found.popleft())
                if is_done:
                    yield _line(answer=waiting.result())
                    break
        except InputError as error:
            yield _line(error=str(error))
        finally:
            waiting.cancel()
            _stop(search, future)

    def close(self) -> None:
        """End every report, and with it its search."""
        self._closed = True


def _stop(search: Job, future: Future[Any]) -> None:
    """Ask until the work has ended: a player that had not begun to search forgets the request."""
    if not future.done():
        search.stop()
        asyncio.get_running_loop().call_later(_SECONDS_BETWEEN_REPORTS, _stop, search, future)


def _line(**message: Any) -> str:
    return json.dumps(message, default=dataclasses.asdict) + "\n"
