"""What the benchmarks share: Markdown output, a line on the hardware, and pinning to one core."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is ready."""
    _print_row(header)
    _print_row(["---"] * len(header))
    for row in rows:
        _print_row(row)
    print()


def print_hardware(*packages: str) -> None:
    """Print the processor, and the versions of Python, Numba and `packages`."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    versions = ", ".join(f"{package} {version(package)}" for package in ("numba", *packages))
    print(
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores; "
        f"Python {platform.python_version()}, {versions}\n"
    )


def pin_to_one_core() -> None:
    """Keep this process and its children on one core, where the system allows it.

    Call it before importing torch or JAX: threads that have already started are not moved.
    """
    os.environ["OMP_NUM_THREADS"] = "1"
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def _print_row(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
