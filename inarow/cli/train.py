"""`inarow train`."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.table import Column

from inarow.cli.output import JsonFlag, log_lines, plain_table, print_json, stderr, stdout
from inarow.configs import preset_names
from inarow.errors import InputError
from inarow.interrupts import Interrupted

if TYPE_CHECKING:
    from inarow.training import loop


def train(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CONFIG] [KEY=VALUE]...",
            help="A YAML file or a preset (3x3 by default), then overrides such as seed=1. "
            f"The presets are {', '.join(preset_names())}.",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run's folder; by default under runs/.")
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Continue the run in this folder.")
    ] = None,
    address: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Play the games on this Ray cluster; or auto."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Train a learner from a config."""
    overrides = list(arguments or [])
    names_config = overrides and ("=" not in overrides[0] or os.path.isfile(overrides[0]))
    source = overrides.pop(0) if names_config else None
    if resume and (source or out):
        raise InputError("--resume continues a run as it was set up: give no config and no --out.")

    def may_end_early() -> bool:
        from inarow.storage.config_loading import load_config
        from inarow.storage.run import Run

        config = Run(resume).config if resume else source or "3x3"
        return load_config(config, overrides).eval.stop_when_proven

    try:
        with _progress_bar(cache(may_end_early)) as progress:
            from inarow.training import loop

            if resume:
                result = loop.resume(resume, overrides, address=address, progress=progress)
            else:
                result = loop.train(
                    source or "3x3", overrides, out=out, address=address, progress=progress
                )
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
def _progress_bar(may_end_early: Callable[[], bool]) -> Iterator["loop.Progress"]:
    """A live bar in a terminal; in a log, a line for each evaluation, and some in between.

    Where a proof ends the run, its steps are only a limit, and their share would say nothing.
    """
    bar = Progress(
        BarColumn(bar_width=20),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False, table_column=Column(ratio=1)),
        console=stderr,
        expand=True,
        refresh_per_second=4,
    )
    doing, words, shown = "loading and compiling", "", dict[str, Any]()
    task = bar.add_task(doing, total=None)

    def update(step: int, steps: int, row: dict[str, Any]) -> None:
        from inarow.training.result import progress_in_words

        nonlocal doing, words, shown
        if may_end_early():
            doing = f"step {step:,} of at most {steps:,}"
        else:
            doing = f"{min(1, step / steps):4.0%}  step {step:,}"
            bar.update(task, completed=step, total=steps)
        if row is not shown:
            shown, words = row, progress_in_words(row)
            if not stderr.is_terminal:
                stderr.print(f"{doing}  {words}".rstrip(), soft_wrap=True)
        bar.update(task, description=f"{doing}  {words}")

    with bar if stderr.is_terminal else log_lines(lambda: doing):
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
    from inarow.evaluation.wording import command_line

    installed = shutil.which(program, path=Path(sys.executable).parent)
    if installed and shutil.which(program) != installed:
        is_near = Path(installed).is_relative_to(Path.cwd())
        program = os.path.relpath(installed) if is_near else installed
    return command_line(program, *arguments)
