"""Where commands write: reports to standard output, progress and notices to standard error."""

import dataclasses
import json
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console, ConsoleOptions, RenderableType
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.segment import Segment
from rich.table import Column, Table

from inarow.errors import printable

_SECONDS_TO_FIRST_LOG_LINE, _SECONDS_BETWEEN_LOG_LINES = 2, 10


class _Console(Console):
    """Names come from users, so it reads no markup in them, and passes on no escape code."""

    def __init__(self, stderr: bool = False) -> None:
        super().__init__(markup=False, highlight=False, emoji=False, stderr=stderr)

    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterable[Segment]:
        ascii_only = self.options.ascii_only
        for segment in super().render(renderable, options):
            text = segment.text if segment.control else printable(segment.text)
            if ascii_only:
                text = text.replace("–", "-").replace("≤ ", "<=")
            yield segment._replace(text=text)


stdout, stderr = _Console(), _Console(stderr=True)

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]


def print_json(report: Any) -> None:
    """Print plain data, which may hold dataclasses, as one line."""
    print(json.dumps(report, default=dataclasses.asdict, allow_nan=False), flush=True)


def plain_table(words: list[str], numbers: list[str]) -> Table:
    columns = [Column(word, overflow="fold") for word in words]
    columns += [Column(number, justify="right", no_wrap=True) for number in numbers]
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)


@contextmanager
def status_display(doing: str = "loading and compiling") -> Iterator[Callable[[str], None]]:
    """A spinner in a terminal; in a log, a line now and then. It yields what sets their words."""
    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    # What is printed meanwhile goes above the spinner, unless it is meant for a file.
    spinner = Progress(*columns, console=stderr, transient=True, redirect_stdout=stdout.is_terminal)
    task = spinner.add_task(doing)
    with spinner if stderr.is_terminal else log_lines(lambda: spinner.tasks[0].description):
        yield lambda doing: spinner.update(task, description=doing)


@contextmanager
def log_lines(line: Callable[[], str]) -> Iterator[None]:
    """Print a `line` now and then. A thread does, as compiling reports nothing for a minute."""
    done = threading.Event()

    def log() -> None:
        wait, before = _SECONDS_TO_FIRST_LOG_LINE, ""
        while not done.wait(wait):
            now = line()
            stderr.print(f"still: {now}" if now == before else now, soft_wrap=True)
            wait, before = _SECONDS_BETWEEN_LOG_LINES, now

    thread = threading.Thread(target=log, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
