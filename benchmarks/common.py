"""What the benchmarks share: recording their figures, a stopwatch, and pinning to one core."""

import json
import os
import platform
import re
import time
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

import inarow

#: Every table that the docs show. `make tables` copies them there.
FIGURES = Path(__file__).with_name("figures.json")


class Stopwatch:
    """Adds up the time spent in the functions that it wraps."""

    def __init__(self):
        self.seconds = 0.0

    def around(self, function):
        def timed(*arguments):
            started = time.perf_counter()
            result = function(*arguments)
            self.seconds += time.perf_counter() - started
            return result

        return timed


def record(
    name: str | None,
    command: str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    *peers: str,
) -> None:
    """Print a table, each row as soon as it is ready, and keep it in `FIGURES` under `name`.

    A table from other than the default arguments has no name. `peers` are packages in it.
    """
    print(markdown(header, []))
    cells = []
    for row in rows:
        cells.append([*map(str, row)])
        print(_line(cells[-1]), flush=True)
    print(f"\n{_machine()}; inarow {inarow.__version__}\n")
    if name is None:
        return
    table = {
        "command": f"python -m benchmarks.{command}",
        "machine": _machine(),
        "version": inarow.__version__,
        "peers": [f"{package} {version(package)}" for package in peers],
        "header": header,
        "rows": cells,
    }
    with FileLock(FIGURES.with_suffix(".lock")):
        tables = json.loads(FIGURES.read_text(encoding="utf-8")) | {name: table}
        FIGURES.write_text(json.dumps(dict(sorted(tables.items())), indent=1) + "\n", "utf-8")


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(map(_line, [header, ["---"] * len(header), *rows]))


def pin_to_one_core() -> None:
    """Keep this process and its children on one core, where the system allows it.

    Call it before importing torch or JAX: threads that have already started are not moved.
    """
    os.environ["OMP_NUM_THREADS"] = "1"
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def _line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    found = cpuinfo.exists() and re.search(
        r"cpu family\s*: (\d+).*?model name\s*: ([^\n]*)", cpuinfo.read_text(), re.DOTALL
    )
    processor = f"{found[2]} (family {found[1]})" if found else platform.machine()
    libraries = ", ".join(f"{package} {version(package)}" for package in ("numba", "torch"))
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}, {libraries}"
