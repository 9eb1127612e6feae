"""`inarow train`."""

import os
import shlex
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Column

from inarow.cli.output import JsonFlag, plain_table, print_json, stderr, stdout
from inarow.errors import InputError

if TYPE_CHECKING:
    from inarow.training import loop

_SECONDS_BETWEEN_LINES = 20


def train(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CONFIG] [KEY=VALUE]...",
            help="A YAML file or a preset (3x3 by default), then overrides such as seed=1.",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run's folder; by default under runs/.")
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Continue the run in this folder.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Train a learner from a config."""
    from inarow.training import loop
    from inarow.training.interrupts import Interrupted

    overrides = list(arguments or [])
    names_config = overrides and ("=" not in overrides[0] or os.path.isfile(overrides[0]))
    source = overrides.pop(0) if names_config else None
    if resume and (source or out):
        raise InputError("--resume continues a run as it was set up: give no config and no --out.")
    try:
        with _progress_bar() as progress:
            if resume:
                result = loop.resume(resume, overrides, progress=progress)
            else:
                result = loop.train(source or "3x3", overrides, out=out, progress=progress)
    except Interrupted as stop:
        if stop.saved_in:
            command = _command("inarow", "train", "--resume", stop.saved_in)
            stderr.print(f"Stopped and saved. To continue: {command}", soft_wrap=True)
        raise typer.Exit(128 + stop.signal_number) from None
    if as_json:
        print_json(vars(result) | {"path": str(result.path), "checkpoint": str(result.checkpoint)})
    else:
        _print_summary(result)


@contextmanager
def _progress_bar() -> Iterator["loop.Progress"]:
    """A live bar in a terminal; in a log, a line for each evaluation, and some in between."""
    from inarow.training.result import progress_in_words

    bar = Progress(
        BarColumn(bar_width=20),
        TaskProgressColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
        TextColumn("{task.description}", markup=False, table_column=Column(ratio=1)),
        console=stderr,
        expand=True,
        refresh_per_second=4,
        disable=not stderr.is_terminal,
    )
    task = bar.add_task("loading and compiling", total=None)
    shown: dict[str, Any] = {}
    words, next_line = "", 0.0

    def update(step: int, steps: int, row: dict[str, Any]) -> None:
        nonlocal shown, words, next_line
        if is_new := row is not shown:
            shown, words = row, progress_in_words(row)
        bar.update(task, completed=step, total=steps, description=f"step {step:,}  {words}")
        if bar.disable and (is_new or time.monotonic() > next_line):
            line = f"{min(1, step / steps):4.0%}  step {step:,}  {words * is_new}"
            stderr.print(line.rstrip(), soft_wrap=True)
            next_line = time.monotonic() + _SECONDS_BETWEEN_LINES

    with bar:
        yield update


def _print_summary(result: "loop.TrainingResult") -> None:
    headings, matches, notes = result.table()
    table = plain_table(headings[:2], headings[2:])
    for match in matches:
        table.add_row(*match)
    if matches:
        stdout.print(table)
    tensorboard = _command("tensorboard", "--logdir", result.path)
    stdout.print("\n".join([*notes, f"TensorBoard: {tensorboard}"]), soft_wrap=True)


def _command(program: str, *arguments: object) -> str:
    """A command line that works even if this environment is not activated, as under `make`."""
    installed = Path(sys.executable).with_name(program)
    if installed.exists() and shutil.which(program) != str(installed):
        program = (
            os.path.relpath(installed) if installed.is_relative_to(Path.cwd()) else str(installed)
        )
    return shlex.join([program, *map(str, arguments)])
