"""An outside program that is spoken to in lines, and that never outlives its use."""

import os
import queue
import subprocess
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

_SECONDS_TO_LEAVE = 0.5
_LONGEST_LINE, _MOST_UNREAD = 4096, 10_000


class ProcessFault(Exception):
    """What the program did wrong, in words that follow its name."""


class Process:
    def __init__(self, path: Path, farewell: str) -> None:
        """It starts in its own folder. `farewell` is the line that asks it to end."""
        self._child = subprocess.Popen(
            [path],
            cwd=path.parent,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # so that whatever it starts can be ended with it
        )
        self._lines = queue.Queue[str]()
        threading.Thread(target=_read, args=(self._child.stdout, self._lines), daemon=True).start()
        self.close = weakref.finalize(self, _end, self._child, _guard(self._child), farewell)

    def send(self, *lines: str) -> None:
        with suppress(OSError):  # it has ended, which reading will report
            print(*lines, sep="\n", file=self._child.stdin, flush=True)

    def lines(self, seconds: float) -> Iterator[str]:
        """What it prints within that time. If it ends, this raises."""
        deadline = time.monotonic() + seconds
        with suppress(queue.Empty):
            while (left := deadline - time.monotonic()) > 0:
                if not (line := self._lines.get(timeout=left)):
                    self.close()
                    raise ProcessFault(f"ended, with exit status {self._child.returncode}")
                yield line.strip()


def _read(output: IO[str], lines: queue.Queue[str]) -> None:
    with output:
        while line := output.readline(_LONGEST_LINE):
            while lines.qsize() > _MOST_UNREAD:  # it chatters while nobody listens
                lines.get()
            lines.put(line)
    lines.put("")


def _guard(child: subprocess.Popen[str]) -> subprocess.Popen[bytes] | None:
    """A shell that ends the child's process group once its input closes, as when we are killed."""
    if os.name != "posix":
        return None
    script = f"read _; kill -s KILL -- -{child.pid} 2> /dev/null"
    return subprocess.Popen(
        ["/bin/sh", "-c", script], stdin=subprocess.PIPE, start_new_session=True
    )


def _end(
    child: subprocess.Popen[str], guard: subprocess.Popen[bytes] | None, farewell: str
) -> None:
    assert child.stdin
    with suppress(OSError), child.stdin:
        print(farewell, file=child.stdin, flush=True)
    with suppress(subprocess.TimeoutExpired):
        child.wait(_SECONDS_TO_LEAVE)
    if guard:
        guard.communicate()
    child.kill()
    child.wait()
