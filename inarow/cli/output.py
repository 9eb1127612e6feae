"""Where commands write: reports to standard output, progress and notices to standard error."""

import dataclasses
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Column, Table

_SECONDS_BETWEEN_LOG_LINES = 10

# Names come from users, so neither console reads markup.
stdout = Console(markup=False, highlight=False, emoji=False)
stderr = Console(markup=False, highlight=False, emoji=False, stderr=True)

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]


def print_json(report: Any) -> None:
    """Print plain data, which may hold dataclasses, as one line."""
    print(json.dumps(report, default=dataclasses.asdict, allow_nan=False), flush=True)


def plain_table(words: list[str], numbers: list[str]) -> Table:
    columns = [Column(word, overflow="fold") for word in words]
    columns += [Column(number, justify="right", no_wrap=True) for number in numbers]
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)


@contextmanager
def status_display() -> Iterator[Callable[[str], None]]:
    """A spinner in a terminal; in a log, a line now and then."""
    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    spinner = Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal)
    task, logged = spinner.add_task("loading"), time.monotonic()

    def show(doing: str) -> None:
        nonlocal logged
        spinner.update(task, description=doing)
        if spinner.disable and time.monotonic() > logged + _SECONDS_BETWEEN_LOG_LINES:
            logged = time.monotonic()
            stderr.print(doing, soft_wrap=True)

    with spinner:
        yield show
