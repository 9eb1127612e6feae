"""`inarow train`."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table

from inarow.cli.output import JsonFlag, print_json, stderr, stdout
from inarow.errors import InputError

if TYPE_CHECKING:
    from inarow.training import loop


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
        command = _command("inarow", "train", "--resume", stop.saved_in)
        stderr.print(f"Stopped and saved. To continue: {command}", soft_wrap=True)
        raise typer.Exit(128 + stop.signal_number) from None
    if as_json:
        print_json(vars(result) | {"path": str(result.path), "checkpoint": str(result.checkpoint)})
    else:
        _print_summary(result)


@contextmanager
def _progress_bar() -> Iterator["loop.Progress"]:
    """A live bar in a terminal; in a log, a line for each evaluation."""
    bar = Progress(
        BarColumn(bar_width=20),
        TaskProgressColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
        TextColumn("{task.description}", markup=False),
        console=stderr,
        refresh_per_second=4,
        disable=not stderr.is_terminal,
    )
    task = bar.add_task("loading and compiling", total=None)
    shown: dict[str, Any] = {}

    def update(step: int, steps: int, row: dict[str, Any]) -> None:
        nonlocal shown
        if row is not shown:
            shown = row
            bar.update(task, description=_standing(row))
            if bar.disable:
                stderr.print(f"{min(1, step / steps):4.0%}  step {step:,}  {_standing(row)}")
        bar.update(task, completed=step, total=steps)

    with bar:
        yield update


def _standing(row: dict[str, Any]) -> str:
    from inarow.evaluation.wording import percent

    parts = []
    if "accuracy/overall" in row:
        parts.append(f"accuracy {percent(row['accuracy/overall'])}")
    for seat in "xo":
        if row.get(f"audit/{seat}/proven"):
            parts.append(f"{seat} proven")
        elif failures := row.get(f"audit/{seat}/failures"):
            parts.append(f"{seat} fails {failures:,} {'way' if failures == 1 else 'ways'}")
        elif f"audit/{seat}/proven" in row:
            parts.append(f"{seat} not proven")
    return ", ".join(parts)


def _print_summary(result: "loop.TrainingResult") -> None:
    from inarow.evaluation.wording import percent

    best, last = result.best, result.last
    stdout.print(
        f"Trained for {last['step']:,} steps, {last['games']:,} games, in {last['seconds']:.1f} s."
    )
    standing = _standing(best)
    stdout.print(f"Best checkpoint, at step {best['step']:,}{': ' * bool(standing)}{standing}.")
    if "proof/first/step" in last:
        first, since = last["proof/first/step"], last.get("proof/since/step")
        lasting = f"proven ever since step {since:,}" if since is not None else "but not at the end"
        stdout.print(
            f"First proven at step {first:,} ({last['proof/first/seconds']:.2f} s); {lasting}."
        )
    table = Table("opponent", "seat", box=box.SIMPLE_HEAD)
    for name in "win", "tie", "loss":
        table.add_column(name, justify="right")
    for key in best:
        if key.startswith("eval/") and key.endswith("/win_rate"):
            match = key.removesuffix("/win_rate")
            rates = (percent(best[f"{match}/{name}_rate"]) for name in ("win", "tie", "loss"))
            table.add_row(*match.removeprefix("eval/").rsplit("/", 1), *rates)
    if table.rows:
        stdout.print(table)
    tensorboard = _command("tensorboard", "--logdir", result.path)
    stdout.print(f"Checkpoint:  {result.checkpoint}\nTensorBoard: {tensorboard}", soft_wrap=True)


def _command(program: str, *arguments: object) -> str:
    """A command line that works even if this environment is not activated, as under `make`."""
    installed = Path(sys.executable).with_name(program)
    if installed.exists() and shutil.which(program) != str(installed):
        program = (
            os.path.relpath(installed) if installed.is_relative_to(Path.cwd()) else str(installed)
        )
    return shlex.join([program, *map(str, arguments)])
